package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	awsTagFormat = newFormat(`^[\pL\pN\pZ_.:/=+\-@]*$`, "text that AWS accepts in a tag", "use only letters, digits, spaces and _.:/=+-@")

	hostedTagFormat = newFormat(`^[0-9A-Za-z_.:/=+@-]+$`, "text that ROSA HCP accepts in a tag",
		"use only ASCII letters, digits and @_.:/=+-, with no spaces")
	installerTagFormat = newFormat(`^[0-9A-Za-z_.:/=+@\pZ-]+$`, "text that the OpenShift installer accepts in a tag",
		"use only ASCII letters, digits, spaces and @_.:/=+-")
	platformTag = regexp.MustCompile(`^([^/]*\.)?(kubernetes|openshift)\.io/`)
)

// tagLimits are a cloud's limits on tags. Both clouds allow 50 tags, some of which the service and shiftwiz need.
type tagLimits struct {
	cloud          string
	tags, keyChars int
	reserved       func(lowerKey string) bool
}

func (l tagLimits) check(ps *Problems, tags map[string]string) {
	checkTagCount(ps, tags, l.tags)
	folded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		path, lower := child("tags", key), strings.ToLower(key)
		switch {
		case key == "" || utf8.RuneCountInString(key) > l.keyChars || utf8.RuneCountInString(tags[key]) > 256:
			ps.Add(path, "the tag's key or value has a length that "+l.cloud+" does not allow",
				fmt.Sprintf("use 1 to %d characters for a key, and up to 256 for a value", l.keyChars))
		case strings.HasPrefix(lower, "shiftwiz-") || l.reserved != nil && l.reserved(lower):
			ps.Add(path, "this key is reserved for "+l.cloud+", Red Hat or shiftwiz", "choose another key")
		case folded[lower] != "":
			ps.Add(path, fmt.Sprintf("%s treats this as the same key as %q", l.cloud, folded[lower]), "remove one of them")
		}
		folded[lower] = key
	}
}

func checkTagCount(ps *Problems, tags map[string]string, most int) {
	if len(tags) > most {
		ps.Add("tags", fmt.Sprintf("%d tags leave no room for those that the service and shiftwiz add", len(tags)),
			fmt.Sprintf("keep at most %d", most))
	}
}

func checkAWSTags(ps *Problems, tags map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		ps.allow(child("tags", key), key, awsTagFormat)
		ps.allow(child("tags", key), tags[key], awsTagFormat)
	}
	tagLimits{cloud: "AWS", tags: 25, keyChars: 128, reserved: func(key string) bool {
		prefixes := []string{"aws:", "red-hat-", "rosa_", "kubernetes.io/", "api.openshift.com/"}
		return slices.Contains([]string{"name", "operator_name", "operator_namespace"}, key) ||
			slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	}}.check(ps, tags)
}

func checkAzureTags(ps *Problems, s Spec) {
	tags, most := s.Tags, 48
	if s.ExpiresAfter != "" {
		most -= 2
	}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if strings.ContainsAny(key, `<>%&\?/`) || strings.ContainsFunc(key, unicode.IsControl) {
			ps.Add(child("tags", key), "the key has a character that Azure does not allow", `remove <>%&\?/ and control characters`)
		}
	}
	tagLimits{cloud: "Azure", tags: most, keyChars: 512}.check(ps, tags)
}

// checkClusterTags applies OpenShift's rules for the tags of a new cluster on AWS, which are stricter than the rules of AWS.
func checkClusterTags(ps *Problems, s Spec) {
	text := installerTagFormat
	if s.Offering().Hosted {
		// A hosted cluster can have 25 tags, of which the service uses 8.
		checkTagCount(ps, s.Tags, 17)
		text = hostedTagFormat
	}
	for _, key := range slices.Sorted(maps.Keys(s.Tags)) {
		switch path := child("tags", key); {
		case s.Tags[key] == "":
			ps.Add(path, "has no value, and every tag of a cluster needs one", "set a value, or remove the tag")
		case s.Offering().MachinePools && platformTag.MatchString(key):
			ps.Add(path, "keys under kubernetes.io and openshift.io are reserved", "choose another key")
		default:
			ps.allow(path, key, text)
			ps.allow(path, s.Tags[key], text)
		}
	}
}
