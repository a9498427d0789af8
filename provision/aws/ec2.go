package aws

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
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
	placement      placement
	// tables are the route tables of an endpoint.
	tables []string
}

func (resource ec2Resource) seen() ec2Seen {
	id := aws.ToString(resource.id)
	seen := ec2Seen{Status: provision.Ready, Owner: provision.Us, Out: ID{id}, CloudID: id, Detail: strings.ToLower(resource.state)}
	switch seen.Detail {
	case "pending":
		seen.Status = provision.Pending
	case "deleting":
		seen.Status = provision.Leaving
	case "deleted":
		seen.Status, seen.Certain = provision.Absent, true
	case "failed":
		seen.Status, seen.Detail = provision.Failed, "failed: "+resource.failure
	}
	return seen
}

// labelled is the inputs of a tagged EC2 kind.
type labelled interface {
	label() Label
	placement() placement
}

func (l Label) label() Label { return l }

// ec2Kind implements the methods that all tagged EC2 kinds share. Each kind adds its own Name, Create and Delete.
type ec2Kind[In labelled] struct {
	*Client
	list ec2List[ec2Resource]
}

// ec2List lists the resources of one type that have the ids, or that match the filters.
type ec2List[T any] func(ctx context.Context, ids []string, filters []types.Filter) ([]T, error)

func newEC2Kind[In labelled, T any](c *Client, list ec2List[T], describe func(T) ec2Resource) ec2Kind[In] {
	return ec2Kind[In]{c, func(ctx context.Context, ids []string, filters []types.Filter) ([]ec2Resource, error) {
		items, err := list(ctx, ids, filters)
		return slice.Map(items, describe), err
	}}
}

// Traits are those of a resource inside a VPC, whose create has a client token.
func (ec2Kind[In]) Traits() provision.Traits {
	return provision.Traits{Area: provision.Network, UniqueID: true, Enclosed: true, Rewrites: []string{tagsKey}}
}

// tagged lists the resources that have the label's name and the run's tag. It checks the tags instead of trusting the
// filter, because a wrong match would delete the wrong resource.
func (k ec2Kind[In]) tagged(ctx context.Context, op ec2Op, l Label) ([]ec2Resource, error) {
	key, value := op.OwnerTag()
	all, err := k.list(ctx, nil, append(filter("tag:"+key, value), filter("tag:Name", l.Name)...))
	return slices.DeleteFunc(all, func(resource ec2Resource) bool {
		tags := ec2TagMap(resource.tags)
		return op.OwnerOf(tags) != provision.Us || tags["Name"] != l.Name || resource.seen().Status == provision.Absent
	}), err
}

// find looks up a resource by its id if that is known, and otherwise by its tags. It returns nil if there is none.
func (k ec2Kind[In]) find(ctx context.Context, op ec2Op, l Label) (*ec2Resource, error) {
	if op.Known != nil {
		all, err := k.list(ctx, []string{op.Known.ID}, nil)
		for _, resource := range all {
			if aws.ToString(resource.id) == op.Known.ID {
				return &resource, nil
			}
		}
		return nil, err
	}
	all, err := k.tagged(ctx, op, l)
	// A script replaces a failed NAT gateway, which EC2 still lists for an hour.
	if working := slice.Filter(all, func(r ec2Resource) bool { return r.seen().Status != provision.Failed }); len(working) > 0 {
		all = working
	}
	switch {
	case err != nil || len(all) == 0:
		return nil, err
	// Duplicates from the run's own repeated create are still unused, so any one will do. The engine deletes the others.
	case len(all) > 1 && !op.Repeated:
		return nil, &provision.Refusal{Fix: "delete the duplicate that is not in use",
			Reason: fmt.Sprintf("matches two resources with the same tags, %s and %s", aws.ToString(all[0].id), aws.ToString(all[1].id))}
	default:
		return &all[0], nil
	}
}

func (k ec2Kind[In]) Observe(ctx context.Context, op ec2Op, in In) (ec2Seen, error) {
	_, seen, err := k.inspect(ctx, op, in)
	return seen, err
}

// inspect is Observe for a kind that compares more. It also returns the resource, or nil if there is none.
func (k ec2Kind[In]) inspect(ctx context.Context, op ec2Op, in In) (*ec2Resource, ec2Seen, error) {
	if op.Unaccepted() && !op.Removing {
		return k.inspectRequested(ctx, op, in)
	}
	found, err := k.find(ctx, op, in.label())
	if found == nil {
		return nil, ec2Seen{}, err
	}
	return found, found.seenWith(op, in.label()), nil
}

// Probe sets the run's tag. That changes nothing, because the run's resources already have it.
func (k ec2Kind[In]) Probe(ctx context.Context, op ec2Op, _ In) (provision.Evidence, error) {
	if op.Known == nil {
		return provision.NoEvidence, nil
	}
	key, value := op.OwnerTag()
	return provision.Exists, k.tag(ctx, op.Known.ID, map[string]string{key: value})
}

// standaloneKind is an EC2 kind that is not inside a VPC, and whose create has no client token, so it can produce duplicates.
type standaloneKind[In labelled] struct{ ec2Kind[In] }

func (standaloneKind[In]) Traits() provision.Traits {
	return provision.Traits{Area: provision.Network, NonIdempotent: true, UniqueID: true, Rewrites: []string{tagsKey}}
}

func (k standaloneKind[In]) Duplicates(ctx context.Context, op ec2Op, in In) (others []ID, current bool, err error) {
	all, err := k.tagged(ctx, op, in.label())
	for _, resource := range all {
		if id := resource.seen().Out; id == *op.Known {
			current = true
		} else {
			others = append(others, id)
		}
	}
	return others, current, err
}
