package azure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ResourceIn places a resource that has tags.
type ResourceIn struct {
	ID     ID                `json:"id"`
	Region string            `json:"region"`
	CIDR   string            `json:"cidr,omitzero"`
	Tags   map[string]string `json:"tags,omitempty"`
}

// Fixed leaves out the tags and a vnet's range, which change in place.
func (in ResourceIn) Fixed() ResourceIn {
	in.ID, in.CIDR, in.Tags = in.ID.folded(), "", nil
	return in
}

// ResourceOut tells the resource from a later one of its name.
type ResourceOut struct {
	LastWrite
	// Birth is a value that Azure gave it at creation, if it has one.
	Birth string `json:"birth,omitzero"`
	// TagKeys are those that the spec has set. One that leaves the spec is cleared, and others' are left alone.
	TagKeys []string `json:"tagKeys,omitempty"`
}

type (
	resourceOp   = provision.Op[ResourceOut]
	resourceSeen = provision.Observation[ResourceOut]
	plainOp      = provision.Op[provision.None]
	plainSeen    = provision.Observation[provision.None]
)

// tags are as the SDK has them. Azure ignores the letter case of their keys.
type tags map[string]*string

func toTags(from map[string]string) tags {
	t := tags{}
	for key, value := range from {
		t[key] = &value
	}
	return t
}

func (t tags) folded() map[string]string {
	plain := map[string]string{}
	for key, value := range t {
		plain[strings.ToLower(key)] = val(value)
	}
	return plain
}

// with is what a write that replaces all tags must send.
func (t tags) with(want map[string]string, set []string) tags {
	merged, wanted := toTags(want), toTags(want).folded()
	for key, value := range t {
		if _, ours := wanted[strings.ToLower(key)]; !ours && !slices.Contains(set, strings.ToLower(key)) {
			merged[key] = value
		}
	}
	return merged
}

// drift lists the tags that a write would change, and the keys that are the spec's until it has.
func (t tags) drift(want map[string]string, set []string) (fields []provision.Field, keys []string) {
	live, wanted := t.folded(), toTags(want).folded()
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(set), maps.Keys(wanted))))) {
		from, has := live[key]
		to, wants := wanted[key]
		if has || wants {
			keys = append(keys, key)
		}
		if has != wants || from != to {
			fields = append(fields, provision.Field{Path: "tags." + key, From: from, To: to})
		}
	}
	return fields, keys
}

// whose goes by the owner tag. Azure's tools replace tags whole, so a resource that has lost
// that tag is left to the journal to judge, if it is the very one that was seen before.
func whose[Out any](op provision.Op[Out], t tags, same bool) provision.Owner {
	live := t.folded()
	if key, _ := op.OwnerTag(); live[key] == "" && same {
		return provision.Untagged
	}
	return op.Whose(live)
}

// byState reads a provisioning state.
func byState[Out any, State ~string](op provision.Op[Out], id ID, state *State) (provision.Observation[Out], error) {
	seen := provision.Observation[Out]{CloudID: id.Key(), Status: provision.Busy, Detail: strings.ToLower(string(val(state)))}
	switch seen.Detail {
	case "succeeded":
		seen.Status = provision.Ready
	case "deleting":
		seen.Status = provision.Leaving
		return seen, nil
	case "failed", "canceled":
		seen.Status, seen.Detail = provision.Failed, "Azure has it in the state "+string(val(state))
	}
	if op.Removing && op.Acted && seen.Status != provision.Busy {
		// Either the read is stale, and another will tell, or the delete has failed.
		return seen, &provision.Fault{Class: provision.Lagging, Message: "Azure took the delete, but still has it"}
	}
	return seen, nil
}

func seenResource[State ~string](op resourceOp, in ResourceIn, state *State, birth *string, live tags) (resourceSeen, error) {
	seen, err := byState(op, in.ID, state)
	known := *cmp.Or(op.Known, &ResourceOut{})
	seen.Out.Birth = val(birth)
	if seen.Owner = whose(op, live, known.Birth != "" && known.Birth == seen.Out.Birth); seen.Owner == provision.Untagged && known.TagKeys == nil {
		// It has been borrowed all along, and its tags are not ours to set.
		return seen, err
	}
	if seen.Owner != provision.Other {
		seen.Fields, seen.Out.TagKeys = live.drift(op.Tags(in.Tags), known.TagKeys)
	}
	if seen.Status == provision.Ready && len(seen.Fields) > 0 {
		seen.Status, seen.Detail = provision.Drifted, "has other tags"
	}
	return seen, err
}

// holding is the answer of a Delete that finds something of someone else's in its resource.
func holding(what string, ids []ID) error {
	if len(ids) == 0 {
		return nil
	}
	names, keys := make([]string, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		names[i], keys[i] = strings.TrimPrefix(string(id), string(id.Parent())+"/"), id.Key()
	}
	const shown = 5
	if len(names) > shown {
		names = append(names[:shown], "more")
	}
	return &provision.InUse{Reason: what + " " + strings.Join(names, ", "), By: keys}
}

func ids[Item any](items []*Item, id func(Item) *string) []ID {
	all := make([]ID, len(items))
	for i, item := range items {
		all[i] = ID(val(id(val(item))))
	}
	return all
}

// inListing reports whether ARM's own listing of a subscription has a resource.
func (c *Client) inListing(ctx context.Context, id ID) (bool, error) {
	all, err := list[tracked](ctx, c.arm, c.armURL(SubscriptionID(id.subscription()), "/resources", "2021-04-01"))
	return slices.ContainsFunc(all, func(r tracked) bool { return r.ID.Is(id) }), err
}

// unlessThere has Azure refuse a PUT if something has the name by now.
func unlessThere(ctx context.Context) context.Context {
	return policy.WithHTTPHeader(ctx, http.Header{"If-None-Match": {"*"}})
}

// unlessChanged sends a PUT of what was just read, which Azure refuses if the resource has changed since. The engine then tries again.
func unlessChanged(ctx context.Context, etag *string, put func(context.Context) error) error {
	err := put(policy.WithHTTPHeader(ctx, http.Header{"If-Match": {val(etag)}}))
	if provision.Is(err, provision.Conflict) {
		return &provision.Fault{Class: provision.Lagging, Message: err.Error()}
	}
	return err
}

// unmanagedTags lists, for a recovered run, the tags that the spec does not have. Each is deleted by an update that claims its key.
func unmanagedTags[Out any](ctx context.Context, op provision.Op[Out], want map[string]string,
	read func(context.Context) (tags, error), update func(ctx context.Context, claimed []string) error,
) (all []provision.Unmanaged, err error) {
	if !op.Undecided {
		return nil, nil
	}
	live, err := read(ctx)
	wanted := toTags(op.Tags(want)).folded()
	for key, value := range live.folded() {
		if _, stays := wanted[key]; !stays && !strings.HasPrefix(key, "hidden-") {
			all = append(all, provision.Unmanaged{Resource: "tag/" + key, Detail: fmt.Sprintf("tag with the value %q", value),
				Delete: func(ctx context.Context) error { return update(ctx, []string{key}) }})
		}
	}
	return all, err
}

// unmanagedResourceTags is unmanagedTags for a kind whose Update takes the tags away.
func unmanagedResourceTags(ctx context.Context, kind provision.Updater[ResourceIn, ResourceOut], op resourceOp, in ResourceIn,
	read func(context.Context) (tags, error),
) ([]provision.Unmanaged, error) {
	return unmanagedTags(ctx, op, in.Tags, read, func(ctx context.Context, claimed []string) error {
		op := op
		op.Known = &ResourceOut{TagKeys: claimed}
		return kind.Update(ctx, op, in)
	})
}
