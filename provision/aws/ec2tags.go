package aws

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

func (l Label) Fixed() Label { return Label{Name: l.Name, ServiceTags: l.ServiceTags} }

// userTags returns the tags to set and the keys to remove. If the user stops overriding a service tag, its original value
// is restored. The Name tag never changes, because it is used to find the resource.
func (l Label) userTags() tagChanges {
	changes := tagChanges{set: map[string]string{}}
	maps.Copy(changes.set, l.Tags)
	for _, key := range l.Untag {
		if value, isServiceTag := l.ServiceTags[key]; isServiceTag {
			changes.set[key] = value
		} else if key != "Name" {
			changes.remove = append(changes.remove, key)
		}
	}
	delete(changes.set, "Name")
	return changes
}

// seenWith is like seen, but also compares the user's tags.
func (resource ec2Resource) seenWith(op ec2Op, l Label) ec2Seen {
	seen := resource.seen()
	if seen.Status != provision.Ready || op.Removing {
		return seen
	}
	wanted := l.userTags()
	changes := diffTags(ec2TagMap(resource.tags), wanted.set, wanted.remove, caseSensitive)
	if len(changes.fields) > 0 {
		// Detail contains the resource's state, which would hide the reason for the drift.
		seen.Detail = ""
	}
	return withTagDrift(seen, changes)
}

func ec2Tags(tags map[string]string) []types.Tag {
	return tagList(tags, func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })
}

// Update does not read the tags first, because both calls are idempotent.
func (k ec2Kind[In]) Update(ctx context.Context, op ec2Op, in In) error {
	return in.label().userTags().send(ctx, k, op.Known.ID)
}

func (k ec2Kind[In]) tag(ctx context.Context, id string, tags map[string]string) error {
	_, err := k.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{id}, Tags: ec2Tags(tags)})
	return err
}

func (k ec2Kind[In]) untag(ctx context.Context, id string, keys ...string) error {
	tags := slice.Map(keys, func(key string) types.Tag { return types.Tag{Key: &key} })
	_, err := k.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: tags})
	return err
}

// Unmanaged is only for recovered runs. It omits the tags that a cluster sets on its network.
func (k ec2Kind[In]) Unmanaged(ctx context.Context, op ec2Op, in In) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	l := in.label()
	found, err := k.find(ctx, op, l)
	if found == nil {
		return nil, err
	}
	live := ec2TagMap(found.tags)
	maps.DeleteFunc(live, func(key, _ string) bool {
		return key == "Name" || strings.Contains(key, "kubernetes.io/") || l.ServiceTags[key] != ""
	})
	return unmanagedTags(op, live, l.Tags, func(ctx context.Context, key string) error { return k.untag(ctx, op.Known.ID, key) }), nil
}

func ec2TagMap(tags []types.Tag) map[string]string {
	return tagMap(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
}

func (l Label) specification(op ec2Op, resource types.ResourceType) []types.TagSpecification {
	tags := op.Tags(l.ManualTags())
	return []types.TagSpecification{{ResourceType: resource, Tags: ec2Tags(tags)}}
}

// onEC2 returns the resource with the id, or any of the type if the id is not known yet.
func onEC2(resource types.ResourceType, id string) target {
	return on(string(resource) + "/" + cmp.Or(id, "*"))
}

// requires returns the permissions of a tagged EC2 kind. Its updates change only tags.
func (l Label) requires(w provision.Write, op ec2Op, resource types.ResourceType, create, remove string) []provision.Permission {
	tags := ec2TagMap(l.specification(op, resource)[0].Tags)
	switch it := onEC2(resource, cmp.Or(op.Known, &ID{}).ID); w.Action {
	case provision.Create:
		it = it.sending(tags)
		return append(it.needs(create), it.with("ec2:CreateAction", strings.TrimPrefix(create, "ec2:")).needs("ec2:CreateTags")...)
	case provision.Delete:
		return it.tagged(tags).needs(remove)
	default:
		return it.tagged(tags).with("ec2:CreateAction", "").retagging(w, "ec2:CreateTags", "ec2:DeleteTags")
	}
}
