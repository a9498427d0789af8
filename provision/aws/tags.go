package aws

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/shiftwiz/shiftwiz/provision"
)

// tagList converts tags to a service's list type, sorted by key.
func tagList[Tag any](tags map[string]string, tag func(key, value *string) Tag) []Tag {
	var list []Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, tag(&key, new(tags[key])))
	}
	return list
}

func tagMap[Tag any](list []Tag, pair func(Tag) (key, value *string)) map[string]string {
	tags := map[string]string{}
	for _, tag := range list {
		key, value := pair(tag)
		tags[aws.ToString(key)] = aws.ToString(value)
	}
	return tags
}

// noSuchTag is a key that no resource has. Removing it changes nothing, and only succeeds if the resource exists.
const noSuchTag = "shiftwiz-probe"

// redHatManaged returns the tag that ROSA's managed policies require before the service may read a resource.
func redHatManaged() map[string]string { return map[string]string{"red-hat-managed": "true"} }

// VersionTag contains the newest OpenShift version (X.Y) that a ROSA classic role or policy supports.
const VersionTag = "rosa_openshift_version"

// outdated explains why the value of VersionTag is too old for a cluster of the given version, or returns "".
func outdated(tagged, version string) string {
	needed, err := semver.NewVersion(version)
	if err != nil {
		return ""
	}
	switch has, err := semver.NewVersion(tagged); {
	case err != nil:
		return "has no " + VersionTag + " tag, so its supported OpenShift versions are unknown"
	case has.LessThan(needed):
		return fmt.Sprintf("supports OpenShift up to %s, but not %s", tagged, version)
	default:
		return ""
	}
}

// tagsKey is the key of the user's tags in a kind's inputs.
const tagsKey = "tags"

// tagChanges makes a resource's tags match the spec. It never includes tags that others have added.
type tagChanges struct {
	remove []string
	set    map[string]string
	fields []provision.Field
}

func caseSensitive(a, b string) bool { return a == b }

// retag returns no changes for a resource that the run does not own. It ignores the service's own role tags, because
// upgrades with the rosa CLI rewrite them.
func retag[Out any](op provision.Op[Out], live, userTags map[string]string, untag []string, sameKey func(a, b string) bool) tagChanges {
	if op.OwnerOf(live) != provision.Us {
		return tagChanges{}
	}
	wanted := op.Tags(userTags, redHatManaged())
	if op.MustSend(tagsKey) {
		return tagChanges{set: wanted, remove: untag}
	}
	return diffTags(live, wanted, untag, sameKey)
}

func diffTags(live, wanted map[string]string, untag []string, sameKey func(a, b string) bool) tagChanges {
	changes, kept := tagChanges{set: map[string]string{}}, maps.Clone(live)
	for _, key := range untag {
		if value, has := live[key]; has {
			delete(kept, key)
			changes.remove, changes.fields = append(changes.remove, key), append(changes.fields, tagField(key, displayValue(value), ""))
		}
	}
	for key, value := range wanted {
		from := ""
		for other, had := range kept {
			if sameKey(key, other) {
				from = displayValue(had)
			}
		}
		if from != displayValue(value) {
			changes.set[key], changes.fields = value, append(changes.fields, tagField(key, from, displayValue(value)))
		}
	}
	slices.SortFunc(changes.fields, func(a, b provision.Field) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// displayValue distinguishes an empty value from a missing tag.
func displayValue(value string) string { return cmp.Or(value, `""`) }

func tagField(key, from, to string) provision.Field {
	return provision.Field{Path: "tags." + key, From: from, To: to}
}

// withTagDrift adds the tag differences to an observation.
func withTagDrift[Out any](seen provision.Observation[Out], changes tagChanges) provision.Observation[Out] {
	if len(changes.fields) > 0 {
		addDrift(&seen, "has different tags", changes.fields...)
	}
	return seen
}

// tagger is a kind that can add and remove individual tags.
type tagger interface {
	tag(ctx context.Context, id string, tags map[string]string) error
	untag(ctx context.Context, id string, keys ...string) error
}

// send removes tags before it adds any, to stay within the tag limit. Also, on a role, removing a key afterwards would
// remove a new key that differs only in case.
func (changes tagChanges) send(ctx context.Context, kind tagger, id string) error {
	if len(changes.remove) > 0 {
		if err := kind.untag(ctx, id, changes.remove...); err != nil {
			return err
		}
	}
	if len(changes.set) == 0 {
		return nil
	}
	return kind.tag(ctx, id, changes.set)
}

// unmanagedTags lists, for a recovered run, the tags that neither the spec nor a service has set.
func unmanagedTags[Out any](op provision.Op[Out], live, userTags map[string]string,
	untag func(ctx context.Context, key string) error,
) (all []provision.Unmanaged) {
	wanted := op.Tags(userTags, redHatManaged())
	for key, value := range live {
		if _, stays := wanted[key]; op.Undecided && !stays && !isManagedElsewhere(key) {
			all = append(all, provision.Unmanaged{Resource: TagItem + key, Detail: fmt.Sprintf("tag with the value %q", value), Target: key,
				Delete: func(ctx context.Context) error { return untag(ctx, key) }})
		}
	}
	return all
}

var serviceTag = regexp.MustCompile(`^(aws:|rosa_|operator_name|shiftwiz-)`)

// isManagedElsewhere reports whether a tag cannot have come from a spec. The tags of an expiry can.
func isManagedElsewhere(key string) bool {
	return serviceTag.MatchString(key) && key != provision.ExpiresKey && key != provision.CreatedKey
}
