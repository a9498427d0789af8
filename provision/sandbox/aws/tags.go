package aws

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

type tag struct{ Key, Value string }

type tags map[string]string

// tagRules contains the tag rules that differ between services.
type tagRules struct {
	code          string
	limit         int
	anyCharacters bool
	ignoreCase    bool
}

var (
	// Users and roles use iamTags. All other IAM resources use policyTags.
	iamTags    = tagRules{code: "InvalidInput", limit: 50, ignoreCase: true}
	policyTags = tagRules{code: "InvalidInput", limit: 50}
	ec2Tags    = tagRules{code: "InvalidParameterValue", limit: 50, anyCharacters: true}
	bucketTags = tagRules{code: "InvalidTag", limit: 50}
	objectTags = tagRules{code: "InvalidTag", limit: 10}
	keyTags    = tagRules{code: "TagException", limit: 50}
	secretTags = tagRules{code: "InvalidRequestException", limit: 50}

	tagText = regexp.MustCompile(`^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$`)
)

// CheckTag applies the rules that every service has for a tag.
func CheckTag(key, value string) error { return tagRules{}.check(tag{key, value}) }

func (r tagRules) check(t tag) error {
	switch {
	case t.Key == "" || utf8.RuneCountInString(t.Key) > 128:
		return errors.New("a tag key must have 1 to 128 characters")
	case utf8.RuneCountInString(t.Value) > 256:
		return fmt.Errorf("the value of tag '%s' is longer than 256 characters", t.Key)
	case strings.HasPrefix(strings.ToLower(t.Key), "aws:"):
		return fmt.Errorf("tag key '%s' begins with 'aws:', which is reserved for internal use", t.Key)
	case !r.anyCharacters && !tagText.MatchString(t.Key+t.Value):
		return fmt.Errorf("tag '%s' must satisfy regular expression pattern: %s", t.Key, tagText)
	}
	return nil
}

func (r tagRules) sameKey(a, b string) bool { return a == b || r.ignoreCase && strings.EqualFold(a, b) }

// merge returns the old tags with the added ones. An added tag replaces an old tag with the same key.
func (r tagRules) merge(old tags, added []tag) (tags, error) {
	merged := tags{}
	maps.Copy(merged, old)
	for i, t := range added {
		if err := r.check(t); err != nil {
			return nil, invalid(r.code, "%v", err)
		}
		if slices.ContainsFunc(added[:i], func(other tag) bool { return r.sameKey(other.Key, t.Key) }) {
			return nil, invalid(r.code, "Duplicate tag keys found: %s", t.Key)
		}
		maps.DeleteFunc(merged, func(key, _ string) bool { return r.sameKey(key, t.Key) })
		merged[t.Key] = t.Value
	}
	if len(merged) > r.limit {
		return nil, invalid(r.code, "The number of tags has reached the maximum limit of %d.", r.limit)
	}
	return merged, nil
}

// remove deletes tags, and ignores a key that does not exist.
func (r tagRules) remove(from tags, keys []string) error {
	for _, gone := range keys {
		if err := r.check(tag{Key: gone}); err != nil {
			return invalid(r.code, "%v", err)
		}
		maps.DeleteFunc(from, func(key, _ string) bool { return r.sameKey(key, gone) })
	}
	return nil
}

func (t tags) sorted() []tag {
	var list []tag
	for _, key := range slices.Sorted(maps.Keys(t)) {
		list = append(list, tag{key, t[key]})
	}
	return list
}

func (t tags) xml(name, member, key, value string) node {
	list := element(name)
	for _, each := range t.sorted() {
		list.children = append(list.children, element(member, text(key, each.Key), text(value, each.Value)))
	}
	return list
}
