package infra

import (
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

// serviceTags returns the tags by which OCM and the rosa CLI recognize a resource.
func serviceTags(s spec.Spec, sets ...map[string]string) map[string]string {
	tags := map[string]string{}
	if s.Offering().Hosted {
		tags["rosa_managed_policies"], tags["rosa_hcp_policies"] = "true", "true"
	}
	for _, set := range sets {
		maps.Copy(tags, set)
	}
	return tags
}

// removedTags lists the tags that the run may have put on a node's resource, and that are not in the spec.
// The list is journalled with the inputs before any write, and is carried over until the node is done. A tag is therefore
// removed however often the spec changes between interrupted applies, and anyone can set the tag afterwards.
func removedTags(n state.Node, s spec.Spec) []string {
	if n.Owner == "" {
		return nil
	}
	// Every kind whose tags change in place has these keys.
	old := base.LastInputs[struct {
		Tags  map[string]string `json:"tags"`
		Untag []string          `json:"untag"`
	}](n)
	keys := slices.Collect(maps.Keys(old.Tags))
	if n.Stage != state.Done {
		keys = append(keys, old.Untag...)
	}
	return slices.DeleteFunc(slice.Distinct(keys), func(key string) bool {
		_, stays := s.Tags[key]
		return stays
	})
}
