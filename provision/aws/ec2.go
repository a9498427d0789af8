package aws

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ID is the output of an EC2 kind.
type ID struct {
	ID string `json:"id"`
}

type (
	ec2Op   = provision.Op[ID]
	ec2Seen = provision.Observation[ID]
)

// Label is the part of an EC2 kind's inputs that becomes its tags. Until its id is
// journalled, the Name tag and the run's tag are how a resource is found again.
type Label struct {
	Name        string            `json:"name"`
	Tags        map[string]string `json:"tags,omitempty"`
	ServiceTags map[string]string `json:"serviceTags,omitempty"`
}

func (l Label) specification(op ec2Op, resource types.ResourceType) []types.TagSpecification {
	tags := op.Tags(l.ServiceTags, l.Tags, map[string]string{"Name": l.Name})
	return []types.TagSpecification{{ResourceType: resource,
		Tags: tagList(tags, func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })}}
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func ec2TagMap(tags []types.Tag) map[string]string {
	return tagMap(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
}

// described is what all EC2 resources have. State is empty for those that have none.
type described struct {
	id             *string
	tags           []types.Tag
	state, failure string
}

func (d described) seen() ec2Seen {
	id := aws.ToString(d.id)
	seen := ec2Seen{Status: provision.Ready, Owner: provision.Us, Out: ID{id}, CloudID: id, Detail: strings.ToLower(d.state)}
	switch seen.Detail {
	case "pending":
		seen.Status = provision.Pending
	case "deleting":
		seen.Status = provision.Leaving
	case "deleted":
		seen.Status = provision.Absent
	case "failed":
		seen.Status, seen.Detail = provision.Failed, "failed: "+d.failure
	}
	return seen
}

// find looks a resource up by its known id, or else by its tags. It compares those itself
// rather than trust the filter, because a wrong match here ends in a wrong delete.
func find[T any](ctx context.Context, op ec2Op, l Label,
	list func(ctx context.Context, ids []string, filters []types.Filter) ([]T, error), describe func(T) described,
) (ec2Seen, error) {
	key, value := op.OwnerTag()
	ids, filters := []string(nil), append(filter("tag:"+key, value), filter("tag:Name", l.Name)...)
	if op.Known != nil {
		ids, filters = []string{op.Known.ID}, nil
	}
	items, err := list(ctx, ids, filters)
	if err != nil {
		return ec2Seen{}, err
	}
	var found ec2Seen
	for _, item := range items {
		d := describe(item)
		seen, tags := d.seen(), ec2TagMap(d.tags)
		matches := op.Whose(tags) == provision.Us && tags["Name"] == l.Name
		if op.Known != nil {
			matches = seen.Out == *op.Known
		}
		switch {
		case !matches || seen.Status == provision.Absent:
		case found.Status != provision.Absent:
			return ec2Seen{}, &provision.Refusal{Fix: "delete the one that is not in use",
				Reason: fmt.Sprintf("both %s and %s bear its tags", found.CloudID, seen.CloudID)}
		default:
			found = seen
		}
	}
	return found, nil
}
