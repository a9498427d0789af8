package aws

import (
	"context"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

func (l Label) Fixed() Label { return Label{Name: l.Name, ServiceTags: l.ServiceTags} }

// userTags returns the tags to set and the keys to remove. If the user stops overriding a service tag, its original value
// is restored. The Name tag never changes, because it is used to find the resource.
func (l Label) userTags() (set map[string]string, remove []string) {
	set = map[string]string{}
	maps.Copy(set, l.Tags)
	for _, key := range l.Untag {
		if value, isServiceTag := l.ServiceTags[key]; isServiceTag {
			set[key] = value
		} else if key != "Name" {
			remove = append(remove, key)
		}
	}
	delete(set, "Name")
	return set, remove
}

// seenWith is like seen, but also compares the user's tags.
func (d ec2Resource) seenWith(op ec2Op, l Label) ec2Seen {
	seen := d.seen()
	if seen.Status != provision.Ready || op.Removing {
		return seen
	}
	set, remove := l.userTags()
	r := diffTags(ec2TagMap(d.tags), set, remove, caseSensitive)
	if len(r.fields) > 0 {
		// Detail contains the resource's state, which would hide the reason for the drift.
		seen.Detail = ""
	}
	return withTagDrift(seen, r)
}

func ec2Tags(tags map[string]string) []types.Tag {
	return tagList(tags, func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })
}

// retagEC2 does not read the tags first, because both calls are idempotent.
func retagEC2(ctx context.Context, api *ec2.Client, op ec2Op, l Label) error {
	set, remove := l.userTags()
	return tagChanges{set: set, remove: remove}.send(
		func(keys []string) error { return untagEC2(ctx, api, op, keys...) },
		func(tags map[string]string) error { return tagEC2(ctx, api, op, tags) })
}

func tagEC2(ctx context.Context, api *ec2.Client, op ec2Op, tags map[string]string) error {
	_, err := api.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{op.Known.ID}, Tags: ec2Tags(tags)})
	return err
}

func untagEC2(ctx context.Context, api *ec2.Client, op ec2Op, keys ...string) error {
	tags := mapSlice(keys, func(key string) types.Tag { return types.Tag{Key: &key} })
	_, err := api.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{op.Known.ID}, Tags: tags})
	return err
}

// unmanagedTags is only for recovered runs. It omits the tags that a cluster sets on its network.
func (t ec2Type[T]) unmanagedTags(ctx context.Context, api *ec2.Client, op ec2Op, l Label) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	items, err := t.list(ctx, api, []string{op.Known.ID}, nil)
	if err != nil || len(items) == 0 {
		return nil, err
	}
	live := ec2TagMap(t.describe(items[0]).tags)
	maps.DeleteFunc(live, func(key, _ string) bool {
		return key == "Name" || strings.Contains(key, "kubernetes.io/") || l.ServiceTags[key] != ""
	})
	return unmanagedTags(op, live, l.Tags, func(ctx context.Context, key string) error { return untagEC2(ctx, api, op, key) }), nil
}

func ec2TagMap(tags []types.Tag) map[string]string {
	return tagMap(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
}

func (l Label) specification(op ec2Op, resource types.ResourceType) []types.TagSpecification {
	tags := op.Tags(l.ServiceTags, l.Tags, map[string]string{"Name": l.Name})
	return []types.TagSpecification{{ResourceType: resource, Tags: ec2Tags(tags)}}
}
