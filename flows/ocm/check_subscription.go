package ocm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// subscriptionCheck sees that the organization has OSD quota for the cluster and all its workers.
// It must be judged after the zones are settled.
func (f *preflight) subscriptionCheck(ctx context.Context, machines func() ([]ocm.MachineType, error)) func() flows.Check {
	read := provision.Later(ctx, func(ctx context.Context) (ocm.Quota, error) { return f.ocm.Quota(ctx, f.account.Organization) })
	return func() flows.Check {
		check := flows.Check{Name: "OSD quota"}
		quota, err := read()
		// The check of the machines reports a list that failed, and a type that is not in it.
		known, _ := machines()
		if check.Fail("read the organization's quota", err) {
			return check
		}
		s, workers := f.spec.WithDefaults(), map[string]int{}
		for _, pool := range s.Pools {
			workers[pool.MachineType] += *cmp.Or(pool.MaxReplicas, pool.Replicas)
		}
		first, multiAZ := s.Pools[0].MachineType, s.Network.ZoneCount() > 1
		where, beyond := "your own AWS account", ""
		if !s.OwnAccount() {
			included := s.MinWorkers(s.Network.ZoneCount())
			where, beyond = "Red Hat's AWS account", fmt.Sprintf(" beyond the %d that the cluster includes", included)
			workers[first] -= included
		}
		const fix = "see Subscriptions in OpenShift Cluster Manager, or ask your Red Hat account team"
		for _, id := range slices.Sorted(maps.Keys(workers)) {
			at := slices.IndexFunc(known, func(m ocm.MachineType) bool { return m.ID == id })
			switch {
			case at < 0:
			case id == first && quota.Clusters(known[at], multiAZ) < 1:
				check.Problems.Add("", fmt.Sprintf("the organization has no quota left for an OSD cluster of %s in %d zone(s) of %s", id, max(s.Network.ZoneCount(), 1), where), fix)
				return check
			case quota.Workers(known[at], multiAZ) < workers[id]:
				check.Problems.Add("pools", fmt.Sprintf("the organization has quota for %d workers of %s%s, and the pools can reach %d",
					quota.Workers(known[at], multiAZ), id, beyond, workers[id]), "use fewer, or "+fix)
			}
		}
		return check
	}
}
