package aws

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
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

// Label is the part of an EC2 kind's inputs that becomes its tags. Until a resource's id is in the journal, the resource
// is looked up by its Name tag and the run's tag.
type Label struct {
	Name        string            `json:"name"`
	Tags        map[string]string `json:"tags,omitempty"`
	ServiceTags map[string]string `json:"serviceTags,omitempty"`
	// Untag lists the keys of tags that were removed from the spec.
	Untag []string `json:"untag,omitempty" format:"2"`
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

// ec2Resource has the fields that EC2 resources share. state is empty for types that have no state.
type ec2Resource struct {
	id             *string
	tags           []types.Tag
	state, failure string
}

func (d ec2Resource) seen() ec2Seen {
	id := aws.ToString(d.id)
	seen := ec2Seen{Status: provision.Ready, Owner: provision.Us, Out: ID{id}, CloudID: id, Detail: strings.ToLower(d.state)}
	switch seen.Detail {
	case "pending":
		seen.Status = provision.Pending
	case "deleting":
		seen.Status = provision.Leaving
	case "deleted":
		seen.Status, seen.Certain = provision.Absent, true
	case "failed":
		seen.Status, seen.Detail = provision.Failed, "failed: "+d.failure
	}
	return seen
}

// ec2Type reads the resources of one EC2 type. It implements the methods that the tagged EC2 kinds share.
type ec2Type[T any] struct {
	list     func(ctx context.Context, api *ec2.Client, ids []string, filters []types.Filter) ([]T, error)
	describe func(T) ec2Resource
}

// tagged lists the resources that have the label's name and the run's tag. It checks the tags instead of trusting the
// filter, because a wrong match would delete the wrong resource.
func (t ec2Type[T]) tagged(ctx context.Context, api *ec2.Client, op ec2Op, l Label) (all []ec2Seen, err error) {
	key, value := op.OwnerTag()
	items, err := t.list(ctx, api, nil, append(filter("tag:"+key, value), filter("tag:Name", l.Name)...))
	for _, item := range items {
		d := t.describe(item)
		if tags := ec2TagMap(d.tags); op.OwnerOf(tags) == provision.Us && tags["Name"] == l.Name && d.seen().Status != provision.Absent {
			all = append(all, d.seenWith(op, l))
		}
	}
	return all, err
}

// find looks up a resource by its id if that is known, and otherwise by its tags.
func (t ec2Type[T]) find(ctx context.Context, api *ec2.Client, op ec2Op, l Label) (ec2Seen, error) {
	if op.Known != nil {
		items, err := t.list(ctx, api, []string{op.Known.ID}, nil)
		for _, item := range items {
			if seen := t.describe(item).seenWith(op, l); seen.Out == *op.Known {
				return seen, err
			}
		}
		return ec2Seen{}, err
	}
	switch all, err := t.tagged(ctx, api, op, l); {
	case err != nil || len(all) == 0:
		return ec2Seen{}, err
	// Duplicates from the run's own repeated create are still unused, so any one will do. The engine deletes the others.
	case len(all) > 1 && !op.Repeated:
		return ec2Seen{}, &provision.Refusal{Fix: "delete the duplicate that is not in use",
			Reason: fmt.Sprintf("matches two resources with the same tags, %s and %s", all[0].CloudID, all[1].CloudID)}
	default:
		return all[0], nil
	}
}

func (t ec2Type[T]) duplicates(ctx context.Context, api *ec2.Client, op ec2Op, l Label) (others []ID, current bool, err error) {
	all, err := t.tagged(ctx, api, op, l)
	for _, seen := range all {
		if seen.Out == *op.Known {
			current = true
		} else {
			others = append(others, seen.Out)
		}
	}
	return others, current, err
}

// probeEC2 sets the run's tag. That changes nothing, because the run's resources already have it.
func probeEC2(ctx context.Context, api *ec2.Client, op ec2Op) (provision.Evidence, error) {
	if op.Known == nil {
		return provision.NoEvidence, nil
	}
	key, value := op.OwnerTag()
	return provision.Exists, tagEC2(ctx, api, op, map[string]string{key: value})
}
