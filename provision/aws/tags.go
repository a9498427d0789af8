package aws

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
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
