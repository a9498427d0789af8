package ocm

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// untag lists the tags that the run may have put on a node's resource, and that have left the spec.
// The list is journalled with the inputs, before any write, and holds until the node is done. So
// a tag is cleared however often the spec changes between stops, and is anyone's to set afterwards.
func (b builder) untag(id string) []string {
	n := b.Run.Nodes[id]
	if !n.Live() || n.Owner == "" {
		return nil
	}
	// Every kind whose tags change in place has these keys.
	var old struct {
		Tags  map[string]string `json:"tags"`
		Untag []string          `json:"untag"`
	}
	_ = json.Unmarshal(n.Inputs, &old) // The plan reports inputs that cannot be read.
	keys := slices.Collect(maps.Keys(old.Tags))
	if n.Stage != state.Done {
		keys = append(keys, old.Untag...)
	}
	return slices.DeleteFunc(slices.Compact(sorted(keys)), func(key string) bool {
		_, stays := b.spec.Tags[key]
		return stays
	})
}
