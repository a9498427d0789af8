package feature

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

const defaultNodePool = "workers"

// ImportPools adds the cluster's pools to the spec. If it merges the default node pools into one pool, it returns that pool's name.
func ImportPools(ctx context.Context, client *ocm.Client, cluster ocm.LiveCluster, r *base.Readback) (defaultPool string) {
	live, err := provision.ReadWith(ctx, client.LivePools, cluster.Out.ID)
	r.Check.Fail("list the pools", err)
	// The node pools that came with a multi-zone cluster become one pool, if they are still alike.
	// Their numbers do not follow their zones, so they are found by subnet, as the nodes of a default pool are.
	shares := slice.Filter(live, func(pool ocm.LivePool) bool { return pool.Default })
	slices.SortFunc(shares, func(a, b ocm.LivePool) int { return slices.Compare(a.Zones, b.Zones) })
	if len(shares) > 1 && len(shares) == len(cluster.In.Zones) && isOnePool(shares) {
		pool := specPool(defaultNodePool, shares...)
		pool.Zones = nil
		r.Spec.Pools, defaultPool = []spec.Pool{pool}, pool.Name
		live = slices.DeleteFunc(live, func(pool ocm.LivePool) bool { return pool.Default })
	}
	for len(live) > 0 {
		pool, count := nextPool(r.Spec, live)
		if live = live[count:]; !r.Spec.OwnAccount() || slices.Equal(slice.Sorted(pool.Zones), r.Spec.Network.Zones) {
			pool.Zones = nil
		}
		// The service's default pool comes first, so that the spec can also create the cluster from scratch.
		at := len(r.Spec.Pools)
		if pool.Name == ocm.DefaultMachinePoolID || pool.Name == defaultNodePool {
			at = 0
		}
		r.Include("the pool "+pool.Name, "pools[", func(s *spec.Spec) { s.Pools = slices.Insert(slices.Clone(s.Pools), at, pool) })
	}
	if len(r.Spec.Pools) == 0 && len(r.Check.Problems) == 0 {
		r.Check.Problems.Add("pools", "the cluster has no pool that a spec can describe", "add a pool with the rosa or ocm CLI")
	}
	return defaultPool
}

// isOnePool reports whether one pool of a spec would create exactly these node pools, in this order.
func isOnePool(shares []ocm.LivePool) bool {
	pool := specPool("", shares...)
	zones := slice.Distinct(pool.Zones)
	for at, share := range shares {
		if len(zones) != len(shares) || !slices.Equal(share.Zones, zones[at:at+1]) ||
			!reflect.DeepEqual(zoneWorkers(pool, at, len(shares)), Workers(specPool("", share))) {
			return false
		}
	}
	return true
}

// nextPool converts the first live pool, together with the following ones if they form one multi-zone pool.
func nextPool(s spec.Spec, live []ocm.LivePool) (pool spec.Pool, count int) {
	name, numbered := strings.CutSuffix(live[0].ID, "-0")
	for count := min(len(live), len(s.Network.Zones)); numbered && count > 1 && s.Offering().Hosted; count-- {
		same := isOnePool(live[:count]) && !live[0].Default
		for at, share := range live[:count] {
			same = same && share.ID == spec.NodePoolName(name, at, count)
		}
		if same {
			return specPool(name, live[:count]...), count
		}
	}
	return specPool(live[0].ID, live[0]), 1
}

// poolRecovery matches the pools of a run's cluster with the pools in the file.
type poolRecovery struct {
	typed   spec.Spec
	runID   string
	cluster ocm.LiveCluster
}

// RecoverPools adds hints for the run's pools, so that the file is compared with their current state. The next apply
// deletes any of the run's pools that the file does not list. It returns the name of the default pool.
func RecoverPools(ctx context.Context, env base.Env, cluster ocm.LiveCluster, r *base.Readback) (defaultPool string) {
	live, err := provision.ReadWith(ctx, env.OCM.LivePools, cluster.Out.ID)
	r.Check.Fail("list the pools", err)
	p := poolRecovery{env.Typed, env.RunID, cluster}
	defaultPool = cmp.Or(cluster.In.FirstPoolName, p.likelyDefault(live))
	shares := map[string][]ocm.LivePool{}
	var names []string
	for _, pool := range live {
		name := p.nameInFile(pool)
		if p.cameWithCluster(pool) {
			name = defaultPool
		} else if p.isTagged(pool) {
			name = cmp.Or(name, pool.ID)
		}
		if name == "" {
			continue
		}
		if shares[name] = append(shares[name], pool); len(shares[name]) == 1 {
			names = append(names, name)
		}
		r.Hints = append(r.Hints, p.hint(name, pool))
	}
	for _, name := range names {
		pool, at := specPool(name, shares[name]...), len(r.Spec.Pools)
		if name == defaultPool {
			at = 0
		}
		// A file without pools inherits these. Such a file has never had additional pools, labels or taints.
		if pool.Zones, pool.Labels, pool.Taints = nil, nil, nil; at == 0 || len(env.Typed.Pools) > 0 {
			r.Spec.Pools = slices.Insert(r.Spec.Pools, at, pool)
		}
	}
	return defaultPool
}

func (p poolRecovery) isTagged(pool ocm.LivePool) bool {
	return pool.Tags[provision.OwnerKey] == p.runID
}

func (p poolRecovery) cameWithCluster(pool ocm.LivePool) bool {
	return pool.Default && !p.isTagged(pool)
}

// filePools returns the file's pools, or the default pool if the file lists none.
func (p poolRecovery) filePools() []spec.Pool {
	if len(p.typed.Pools) > 0 {
		return p.typed.Pools
	}
	return p.typed.WithDefaults().Pools
}

// nameInFile returns the name of the file's pool that has a live pool's id. It is empty if there is none.
func (p poolRecovery) nameInFile(live ocm.LivePool) string {
	for _, pool := range p.filePools() {
		zones := base.PoolZones(pool, p.cluster.In.Zones)
		at := slices.IndexFunc(zones, func(zone string) bool { return slices.Contains(live.Zones, zone) })
		if live.ID == pool.Name || p.typed.Offering().Hosted && live.ID == spec.NodePoolName(pool.Name, at, len(zones)) {
			return pool.Name
		}
	}
	return ""
}

// likelyDefault is for a cluster whose properties do not name its default pool.
// It returns the first pool in the file that does not exist under its own name.
func (p poolRecovery) likelyDefault(live []ocm.LivePool) string {
	for _, pool := range p.filePools() {
		if !slices.ContainsFunc(live, func(l ocm.LivePool) bool { return !p.cameWithCluster(l) && p.nameInFile(l) == pool.Name }) {
			return pool.Name
		}
	}
	return ""
}

func (p poolRecovery) hint(name string, pool ocm.LivePool) state.Node {
	// It is not known which labels and taints came from the spec, so only those in the file count as managed.
	w := ocm.Workers{Size: pool.Size, MachineType: pool.MachineType, DiskGiB: pool.DiskGiB,
		SecurityGroups: slice.Sorted(pool.SecurityGroups)}
	if at := indexOf(p.typed.Pools, name); at >= 0 {
		// The service does not show the disk size and security groups of every pool.
		typed := Workers(p.typed.Pools[at])
		if w.DiskGiB = cmp.Or(w.DiskGiB, typed.DiskGiB); len(w.SecurityGroups) == 0 {
			w.SecurityGroups = typed.SecurityGroups
		}
	}
	node := provision.Node{ID: machinePoolNode(name), Group: workersGroup, PartOf: base.ClusterNode(p.typed.Name)}
	out, zone := ocm.NodePoolOut{ID: pool.ID}, strings.Join(pool.Zones, ",")
	if p.typed.Offering().Hosted {
		node.ID = nodePoolNode(name, zone)
		in := ocm.NodePoolIn{Workers: w, Cluster: p.cluster.Out.ID, Subnet: pool.Subnet, MetadataTokens: p.cluster.In.MetadataTokens}
		if p.cameWithCluster(pool) {
			return provision.Hint(node, state.Done, p.runID, ocm.DefaultPool{}, in, out, "")
		}
		in.ID = pool.ID
		return provision.Hint(node, state.Done, p.runID, ocm.NodePool{}, in, out, "")
	}
	in := ocm.MachinePoolIn{Workers: w, Cluster: p.cluster.Out.ID, ID: pool.ID}
	if len(pool.Zones) == 1 && len(p.cluster.In.Zones) > 1 {
		in.Zone = zone
	}
	if p.cameWithCluster(pool) {
		return provision.Hint(node, state.Done, p.runID, ocm.DefaultMachinePool{}, in, out, "")
	}
	return provision.Hint(node, state.Done, p.runID, ocm.MachinePool{}, in, out, "")
}
