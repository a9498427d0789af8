package azure

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// tags is the SDK's form of tags. Azure ignores the letter case of their keys.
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

// with returns the tags for a write that replaces all tags: the wanted ones, and the live ones whose keys the spec has never set.
func (t tags) with(want map[string]string, set []string) tags {
	merged, wanted := toTags(want), toTags(want).folded()
	for key, value := range t {
		if _, ours := wanted[strings.ToLower(key)]; !ours && !slices.Contains(set, strings.ToLower(key)) {
			merged[key] = value
		}
	}
	return merged
}

// drift lists the tags that a write would change, and the keys that the spec manages until that write is done.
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

// ownerOf decides ownership by the owner tag. Azure's tools replace all tags at once, so a resource can lose that tag.
// If it is the same resource that was seen before, the journal decides.
func ownerOf[Out any](op provision.Op[Out], t tags, same bool) provision.Owner {
	live := t.folded()
	if key, _ := op.OwnerTag(); live[key] == "" && same {
		return provision.Untagged
	}
	return op.OwnerOf(live)
}

// tagger is a kind that can replace the tags of its resources.
type tagger interface {
	readTags(ctx context.Context, id ID) (tags, error)
	writeTags(ctx context.Context, id ID, all tags) error
}

// retag sets the wanted tags, removes the other managed keys, and keeps the rest.
func retag(ctx context.Context, kind tagger, id ID, want map[string]string, managed []string) error {
	live, err := kind.readTags(ctx, id)
	if err != nil {
		return err
	}
	return kind.writeTags(ctx, id, live.with(want, managed))
}

// unmanagedTags lists the tags of a recovered resource that the spec does not have.
func unmanagedTags[Out any](ctx context.Context, kind tagger, op provision.Op[Out], id ID, specTags map[string]string,
) (all []provision.Unmanaged, err error) {
	if !op.Undecided {
		return nil, nil
	}
	live, err := kind.readTags(ctx, id)
	wanted := toTags(op.Tags(specTags)).folded()
	for key, value := range live.folded() {
		if _, stays := wanted[key]; !stays && !strings.HasPrefix(key, "hidden-") {
			all = append(all, provision.Unmanaged{Resource: "tag/" + key, Detail: fmt.Sprintf("tag with the value %q", value),
				Delete: func(ctx context.Context) error { return retag(ctx, kind, id, op.Tags(specTags), []string{key}) }})
		}
	}
	return all, err
}
