package rosa

import (
	"maps"
	"slices"
	"strconv"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// checkTags refuses other tags than those that the run's cluster was made with, since OCM takes them only then.
func (f *preflight) checkTags() flows.Check {
	node := f.Run.Nodes[clusterNode(f.spec.Name)]
	made, _, exists := provision.Stored(node, ocm.Cluster{})
	if !exists || node.Owner == "" || maps.Equal(made.Tags, f.spec.Tags) {
		return flows.Check{}
	}
	shown := func(tags map[string]string, key string) string {
		if value, has := tags[key]; has {
			return strconv.Quote(value)
		}
		return "none"
	}
	check := flows.Check{Name: "Tags"}
	for _, key := range slices.Compact(sorted(slices.AppendSeq(slices.Collect(maps.Keys(made.Tags)), maps.Keys(f.spec.Tags)))) {
		if from, to := shown(made.Tags, key), shown(f.spec.Tags, key); from != to {
			check.Problems.Add("tags."+key, "cannot change from "+from+" to "+to+", since the service takes a cluster's tags only at its creation",
				"put it back as it was, or destroy the run and apply again")
		}
	}
	// Or the cluster and each part of its network would refuse them once more.
	f.spec.Tags = made.Tags
	return check
}
