package azure

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ResourceIn describes a resource that has tags.
type ResourceIn struct {
	ID     ID                `json:"id"`
	Region string            `json:"region"`
	CIDR   string            `json:"cidr,omitzero"`
	Tags   map[string]string `json:"tags,omitempty"`
}

// Fixed omits the tags and a vnet's range, which change in place.
func (in ResourceIn) Fixed() ResourceIn {
	in.ID, in.CIDR, in.Tags = in.ID.folded(), "", nil
	return in
}

// ResourceOut is the output of a resource group or a network resource. Each kind sets only the fields that apply to it.
type ResourceOut struct {
	// Write is the URL of the last write, until it is seen to have succeeded. Only that URL says why the write failed.
	Write string `json:"write,omitzero"`
	// Name is set if the inputs do not determine it.
	Name string `json:"name,omitzero"`
	// CreationMark is a value that Azure assigned at creation. It distinguishes the resource from a later one of the same name.
	CreationMark string `json:"birth,omitzero"`
	// TagKeys are the keys that the spec has set. A key that is removed from the spec is deleted, and other keys are left unchanged.
	TagKeys []string `json:"tagKeys,omitempty"`
}

type (
	resourceOp   = provision.Op[ResourceOut]
	resourceSeen = provision.Observation[ResourceOut]
	plainOp      = provision.Op[provision.None]
	plainSeen    = provision.Observation[provision.None]
)

var (
	taggedTraits = provision.Traits{Overwrites: true, LaggingWrites: true, Rewrites: []string{"tags"}}
	childTraits  = provision.Traits{Overwrites: true, LaggingWrites: true}
)

// byState converts a provisioning state to an observation.
func byState(op resourceOp, id ID, state string) (resourceSeen, error) {
	seen := resourceSeen{CloudID: id.Key(), Status: provision.Busy, Detail: strings.ToLower(state)}
	switch seen.Detail {
	case "succeeded":
		seen.Status = provision.Ready
	case "deleting":
		seen.Status = provision.Leaving
		return seen, nil
	case "failed", "canceled":
		seen.Status, seen.Detail = provision.Failed, "is in the state "+state
	}
	if op.Removing && op.Acted && seen.Status != provision.Busy {
		// Either the read is stale, which a later read will show, or the delete has failed.
		return seen, &provision.Fault{Class: provision.Lagging, Message: "Azure accepted the delete request, but the resource still exists"}
	}
	return seen, nil
}

func seenResource(op resourceOp, in ResourceIn, state, creationMark string, live tags) (resourceSeen, error) {
	seen, err := byState(op, in.ID, state)
	known := val(op.Known)
	seen.Out.CreationMark, seen.TaggedFor = creationMark, live.folded()[provision.OwnerKey]
	seen.Owner = ownerOf(op, live, known.CreationMark != "" && known.CreationMark == creationMark)
	if seen.Owner == provision.Untagged && known.TagKeys == nil {
		// The resource existed before the run, so shiftwiz does not manage its tags.
		return seen, err
	}
	if seen.Owner != provision.Other {
		seen.Fields, seen.Out.TagKeys = live.drift(op.Tags(in.Tags), known.TagKeys)
	}
	if seen.Status == provision.Ready && len(seen.Fields) > 0 {
		seen.Status, seen.Detail = provision.Drifted, "has different tags"
	}
	return seen, err
}

// inUse returns the error of a Delete that finds someone else's resources in or attached to its resource, or nil if there are none.
func inUse(relation string, users []reference) error {
	if len(users) == 0 {
		return nil
	}
	names, keys := make([]string, len(users)), make([]string, len(users))
	for i, user := range users {
		names[i], keys[i] = strings.TrimPrefix(string(user.ID), string(user.ID.Parent())+"/"), user.ID.Key()
	}
	const shown = 5
	if len(names) > shown {
		names = append(names[:shown], "more")
	}
	return &provision.InUse{Reason: relation + " " + strings.Join(names, ", "), By: keys}
}

func inNetwork(traits provision.Traits) provision.Traits {
	traits.Area = provision.Network
	return traits
}
