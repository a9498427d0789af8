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

// tagList turns tags into a service's list, in a stable order.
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

// noSuchTag is a key that nothing has. Removing it changes nothing, and only an existing resource allows that.
const noSuchTag = "shiftwiz-probe"

// redHatManaged is the tag by which ROSA's managed policies let the service read a resource.
func redHatManaged() map[string]string { return map[string]string{"red-hat-managed": "true"} }

// VersionTag holds the newest X.Y of OpenShift that a role or policy of ROSA classic serves.
const VersionTag = "rosa_openshift_version"

// outdated says why the value of that tag rules out a cluster of the version, or is empty.
func outdated(tagged, version string) string {
	needed, err := semver.NewVersion(version)
	if err != nil {
		return ""
	}
	switch has, err := semver.NewVersion(tagged); {
	case err != nil:
		return "has no " + VersionTag + " tag that tells which clusters it serves"
	case has.LessThan(needed):
		return fmt.Sprintf("serves OpenShift up to %s, and not %s", tagged, version)
	default:
		return ""
	}
}

// tagsKey is the key of the user's tags in a kind's inputs.
const tagsKey = "tags"

// retagging is what brings a resource's tags in line with the spec. It names nobody else's.
type retagging struct {
	remove []string
	set    map[string]string
	fields []provision.Field
}

func exactly(a, b string) bool { return a == b }

// retag has nothing to do for a resource that is not the run's own. The tags by which the
// service knows a role are left out, since rosa's upgrades rewrite those.
func retag[Out any](op provision.Op[Out], live, users map[string]string, untag []string, sameKey func(a, b string) bool) retagging {
	if op.Whose(live) != provision.Us {
		return retagging{}
	}
	wanted := op.Tags(users, redHatManaged())
	if op.MustSend(tagsKey) {
		return retagging{set: wanted, remove: untag}
	}
	return retagTo(live, wanted, untag, sameKey)
}

func retagTo(live, wanted map[string]string, untag []string, sameKey func(a, b string) bool) retagging {
	r, staying := retagging{set: map[string]string{}}, maps.Clone(live)
	for _, key := range untag {
		if value, has := live[key]; has {
			delete(staying, key)
			r.remove, r.fields = append(r.remove, key), append(r.fields, tagField(key, shownTag(value), ""))
		}
	}
	for key, value := range wanted {
		from := ""
		for other, had := range staying {
			if sameKey(key, other) {
				from = shownTag(had)
			}
		}
		if from != shownTag(value) {
			r.set[key], r.fields = value, append(r.fields, tagField(key, from, shownTag(value)))
		}
	}
	slices.SortFunc(r.fields, func(a, b provision.Field) int { return strings.Compare(a.Path, b.Path) })
	return r
}

// shownTag tells an empty value from a tag that is not set.
func shownTag(value string) string { return cmp.Or(value, `""`) }

func tagField(key, from, to string) provision.Field {
	return provision.Field{Path: "tags." + key, From: from, To: to}
}

// retagged adds the tags that differ to an observation.
func retagged[Out any](seen provision.Observation[Out], r retagging) provision.Observation[Out] {
	if len(r.fields) > 0 {
		seen.Status, seen.Detail, seen.Fields = provision.Drifted, cmp.Or(seen.Detail, "has other tags"), append(seen.Fields, r.fields...)
	}
	return seen
}

// send removes first. That makes room, and on a role a key that has only changed its letter case would go with the old one.
func (r retagging) send(untag func(keys []string) error, tag func(tags map[string]string) error) error {
	if len(r.remove) > 0 {
		if err := untag(r.remove); err != nil {
			return err
		}
	}
	if len(r.set) == 0 {
		return nil
	}
	return tag(r.set)
}

// unmanagedTags lists, for a recovered run, the tags that neither the spec nor a service has set.
func unmanagedTags[Out any](op provision.Op[Out], live, users map[string]string,
	untag func(ctx context.Context, key string) error,
) (all []provision.Unmanaged) {
	wanted := op.Tags(users, redHatManaged())
	for key, value := range live {
		if _, stays := wanted[key]; op.Undecided && !stays && !serviceTag.MatchString(key) {
			all = append(all, provision.Unmanaged{Resource: "tag/" + key, Detail: fmt.Sprintf("tag with the value %q", value),
				Delete: func(ctx context.Context) error { return untag(ctx, key) }})
		}
	}
	return all
}

var serviceTag = regexp.MustCompile(`^(aws:|rosa_|operator_name|shiftwiz-)`)
