package capi

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// nodePool is a pool's workers in one zone.
type nodePool struct {
	nodePoolSpec
	replicas int
}

// share is what the i-th of a pool's zones gets.
func share(pool spec.Pool, i, zones int) nodePool {
	part := func(total *int) int { return spec.ZoneShare(*cmp.Or(total, new(0)), i, zones) }
	return nodePool{replicas: part(pool.Replicas), nodePoolSpec: nodePoolSpec{
		Name:     spec.NodePoolName(pool.Name, i, zones),
		machines: machines{pool.MachineType, *cmp.Or(pool.DiskGiB, new(0)), autoscaling{part(pool.MinReplicas), part(pool.MaxReplicas)}},
		Labels:   pool.Labels, Taints: pool.Taints, SecurityGroups: pool.SecurityGroups}}
}

func (w *writer) newPools() []nodePool {
	pools := w.defaultPools()
	for _, pool := range w.Spec.Pools[1:] {
		pools = append(pools, w.furtherPools(pool)...)
	}
	return pools
}

// defaultPools take over those that the service makes with the cluster, whose defaultMachinePoolSpec
// has no count and no labels. They name no zone, as the service does not say which number each gets.
func (w *writer) defaultPools() (pools []nodePool) {
	pool, zones := w.Spec.Pools[0], w.Spec.Network.ZoneCount()
	if len(pool.SecurityGroups) > 0 {
		w.notes.Dropped(w.poolKey(pool)+".securityGroups", "left out, as Cluster API can give none to the first pool. List another pool first.", true)
	}
	pool.Name, pool.SecurityGroups = "workers", nil
	for i := range zones {
		pools = append(pools, share(pool, i, zones))
	}
	return pools
}

// The controller ignores a smaller size, and the pool would get the service's default.
const smallestDiskGiB = 76

func (w *writer) furtherPools(pool spec.Pool) (pools []nodePool) {
	n, zones := w.Spec.Network, slices.Sorted(slices.Values(pool.Zones))
	if len(zones) == 0 {
		zones = w.zones()
	}
	count := cmp.Or(len(zones), n.ZoneCount())
	var names []string
	for i := range count {
		part := share(pool, i, count)
		if pool.DiskGiB != nil {
			part.VolumeSize = max(part.VolumeSize, smallestDiskGiB)
		}
		if len(zones) > 0 {
			part.Zone = zones[i]
		}
		if len(n.Subnets) == 1 {
			part.Subnet = n.Subnets[0]
		}
		pools, names = append(pools, part), append(names, w.objectName(part))
	}
	if n.ZoneCount() > 1 {
		w.note(w.poolKey(pool)+".zones", "the controller places a node pool by its subnet alone, and each zone's private subnet is not known here. "+
			"Set subnet on the ROSAMachinePool %s before it is applied.", strings.Join(names, ", "))
	}
	if pool.DiskGiB != nil && *pool.DiskGiB < smallestDiskGiB {
		w.note(w.poolKey(pool)+".diskGiB", "raised to %d, the smallest size that the controller sends to the service.", smallestDiskGiB)
	}
	return pools
}

// existingPools have the service's own names, by which the controller finds them. It fills in their zones.
func (w *writer) existingPools() (pools []nodePool) {
	for _, kind := range [][]export.Resource[ocm.NodePoolIn, ocm.NodePoolOut]{export.All(w.Subject, ocm.DefaultPool{}), export.All(w.Subject, ocm.NodePool{})} {
		slices.SortFunc(kind, func(a, b export.Resource[ocm.NodePoolIn, ocm.NodePoolOut]) int {
			return cmp.Compare(a.Out.ID, b.Out.ID)
		})
		for _, r := range kind {
			in := r.In
			pool := nodePool{replicas: in.Replicas, nodePoolSpec: nodePoolSpec{Name: r.Out.ID, Subnet: in.Subnet,
				machines: machines{in.MachineType, in.DiskGiB, autoscaling{in.MinReplicas, in.MaxReplicas}}, Labels: in.Labels, SecurityGroups: in.SecurityGroups}}
			for _, taint := range in.Taints {
				pool.Taints = append(pool.Taints, spec.Taint{Key: taint.Key, Value: taint.Value, Effect: spec.TaintEffect(taint.Effect)})
			}
			pools = append(pools, pool)
		}
	}
	return pools
}

func (w *writer) machinePool(pool nodePool) {
	// The controller sees only the objects that have this label when it looks for node pools that lack one.
	meta := metadata{Name: w.objectName(pool), Labels: map[string]string{"cluster.x-k8s.io/cluster-name": w.Spec.Name}}
	pool.AutoRepair = true
	add(w, rosaMachinePoolType, meta, pool.nodePoolSpec)

	owner := machinePoolSpec{ClusterName: w.Spec.Name}
	owner.Template.Spec.ClusterName, owner.Template.Spec.InfrastructureRef = w.Spec.Name, rosaMachinePoolType.named(meta.Name)
	if pool.Autoscaling.Max > 0 {
		// The controller writes the count, and one in Git would fight it.
		meta.Annotations = map[string]string{"cluster.x-k8s.io/replicas-managed-by": "rosa"}
	} else {
		owner.Replicas = &pool.replicas
	}
	add(w, machinePoolType, meta, owner)
}

// objectName starts with the cluster's, so that a fleet can share a namespace. It fits a label's value.
func (w *writer) objectName(pool nodePool) string {
	const most = 63
	name := w.Spec.Name + "-" + pool.Name
	if len(name) <= most {
		return name
	}
	sum := sha256.Sum256([]byte(w.Spec.Name))
	tail := fmt.Sprintf("%x-%s", sum[:3], pool.Name)
	return name[:most-len(tail)] + tail
}

// poolKey is the pool's place in the user's file, which resolving may have changed.
func (w *writer) poolKey(pool spec.Pool) string {
	if i := slices.IndexFunc(w.Typed.Pools, func(typed spec.Pool) bool { return typed.Name == pool.Name }); i >= 0 {
		return fmt.Sprintf("pools[%d]", i)
	}
	return "pools"
}
