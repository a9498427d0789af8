package ocm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// poolRecord is what the journal has of a pool of any kind.
type poolRecord struct {
	state.Node
	// id is the service's name for it.
	id string
}

func (r poolRecord) cameWithCluster() bool {
	return r.Kind == ocm.DefaultPool{}.Name() || r.Kind == ocm.DefaultMachinePool{}.Name()
}

// poolRecord is zero for a node that is no pool, or that was one of an earlier cluster of this name.
func (f *preflight) poolRecord(node string) poolRecord {
	n := f.Run.Nodes[node]
	var in struct{ Cluster, ID string }
	if f.origin.id == "" || n.Group != workersGroup || json.Unmarshal(n.Inputs, &in) != nil || in.Cluster != f.origin.id {
		return poolRecord{}
	}
	var out ocm.NodePoolOut
	_ = json.Unmarshal(n.Handle, &out) // An open intent has none.
	return poolRecord{n, cmp.Or(out.ID, in.ID)}
}

// livePool finds a journalled pool among those that the service lists.
func (f *preflight) livePool(node string) (ocm.PoolSummary, bool) {
	r := f.poolRecord(node)
	if i := slices.IndexFunc(f.livePools, func(p ocm.PoolSummary) bool { return p.ID == r.id }); i >= 0 && r.Live() {
		return f.livePools[i], true
	}
	return ocm.PoolSummary{}, false
}

// defaultPoolNodes are those that the first pool had when the cluster was made.
func (f *preflight) defaultPoolNodes() []string {
	return f.poolNodes(spec.Pool{Name: f.origin.FirstPoolName})
}

func (f *preflight) poolNodes(pool spec.Pool) []string {
	if f.spec.Offering().MachinePools {
		return []string{machinePoolNode(pool.Name)}
	}
	return converted(poolZones(pool, f.spec.Network), func(zone string) string { return nodePoolNode(pool.Name, zone) })
}

// defaultPool names the pool that the service makes with the cluster. It is empty once that pool has been
// removed, and for a cluster that was not made from a spec.
func (f *preflight) defaultPool() string {
	if f.origin.id == "" {
		return f.spec.Pools[0].Name
	}
	stands := func(node string) bool {
		r := f.poolRecord(node)
		return r.Stage == "" || r.Live() && (r.cameWithCluster() || spec.KeptForDefaultPool(f.spec.Product, r.id))
	}
	if slices.ContainsFunc(f.defaultPoolNodes(), stands) {
		return f.origin.FirstPoolName
	}
	return ""
}

// poolKey is the pool's place in the user's file, which resolving may have changed.
func (f *preflight) poolKey(name string) string {
	if i := slices.IndexFunc(f.Typed.Pools, func(p spec.Pool) bool { return p.Name == name }); i >= 0 {
		return fmt.Sprintf("pools[%d]", i)
	}
	return "pools"
}

// poolsCheck starts to list the pools of a cluster that exists. It must be judged once the spec has its defaults.
func (f *preflight) poolsCheck(ctx context.Context) func() flows.Check {
	if f.origin.id == "" {
		return func() flows.Check { return flows.Check{} }
	}
	read := provision.Later(ctx, func(ctx context.Context) ([]ocm.PoolSummary, error) { return f.ocm.PoolSummaries(ctx, f.origin.id) })
	return func() flows.Check {
		check := flows.Check{Name: "Pools"}
		pools, err := read()
		// The plan reports a cluster that has vanished.
		if provision.Is(err, provision.Missing) || check.Fail("list the pools", err) {
			return check
		}
		// Until the install is through, the service may not list them all.
		if f.Run.Nodes[clusterNode(f.spec.Name)].Stage == state.Done {
			f.livePools = pools
		}
		f.checkDefaultPoolSeen(&check)
		f.checkRoomToRun(&check, pools)
		return check
	}
}

// checkDefaultPoolSeen keeps the default pool from being orphaned: only what the journal has is ever deleted.
func (f *preflight) checkDefaultPoolSeen(check *flows.Check) {
	name := f.origin.FirstPoolName
	nodesIn := func(s spec.Spec) []string {
		if i := slices.IndexFunc(s.Pools, func(p spec.Pool) bool { return p.Name == name }); i >= 0 {
			return f.poolNodes(s.Pools[i])
		}
		return nil
	}
	wanted := nodesIn(f.spec)
	if slices.ContainsFunc(nodesIn(f.Before.Resolved), func(node string) bool { return f.poolRecord(node).Stage == "" && !slices.Contains(wanted, node) }) &&
		f.standard == name {
		check.Problems.Add(f.poolKey(name), "the service is making the pool "+name+" along with the cluster, so it cannot go yet",
			"keep it, in every zone, until this apply has finished")
	}
}

// checkRoomToRun refuses an edit after which no workers could run the cluster's own pods.
func (f *preflight) checkRoomToRun(check *flows.Check, live []ocm.PoolSummary) {
	shaped := func(pools []ocm.PoolSummary) []spec.Pool {
		return converted(pools, func(p ocm.PoolSummary) spec.Pool {
			pool := spec.Pool{Replicas: &p.Fewest}
			if p.Tainted {
				pool.Taints = make([]spec.Taint, 1)
			}
			return pool
		})
	}
	// The pools of others count, unless they are to be pruned.
	others := slices.Clone(live)
	if f.Prune {
		others = nil
	}
	for _, n := range f.Run.LiveNodes() {
		if r := f.poolRecord(n.ID); r.Deletable() {
			others = slices.DeleteFunc(others, func(p ocm.PoolSummary) bool { return p.ID == r.id })
		}
	}
	others = slices.DeleteFunc(others, func(p ocm.PoolSummary) bool {
		return f.standard != "" && spec.KeptForDefaultPool(f.spec.Product, p.ID) || slices.ContainsFunc(f.spec.Pools, func(own spec.Pool) bool { return own.Name == p.ID })
	})
	if lack := f.spec.LacksWorkers(slices.Concat(f.spec.Pools, shaped(others))); lack != "" && f.spec.LacksWorkers(shaped(live)) == "" {
		check.Problems.Add("pools", "the cluster's own pods need "+lack+", and this would leave it without", "keep or add such a pool")
	}
}
