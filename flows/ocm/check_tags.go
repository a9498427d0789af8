package ocm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// checkTags compares the tags with those that the run's cluster was made with, since OCM takes them only then.
// The run's own roles and network can follow a change. If it has neither, nothing can.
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
	keys := slices.Compact(sorted(slices.AppendSeq(slices.Collect(maps.Keys(made.Tags)), maps.Keys(f.spec.Tags))))
	keys = slices.DeleteFunc(keys, func(key string) bool { return shown(made.Tags, key) == shown(f.spec.Tags, key) })
	if f.spec.Offering().STS && f.spec.Roles.MakesOperatorRoles() || len(f.spec.Network.Subnets) == 0 {
		check.Warn("the cluster keeps the tags that it was created with, and so do its machines, disks and load balancers; " +
			"only the roles and network that shiftwiz created follow the spec in: " + strings.Join(keys, ", "))
		return check
	}
	for _, key := range keys {
		check.Problems.Add("tags."+key, "cannot change from "+shown(made.Tags, key)+" to "+shown(f.spec.Tags, key)+
			", since the service takes a cluster's tags only at its creation", "put it back as it was")
	}
	return check
}
