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

// share returns the node pool for the i-th of a pool's zones.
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
		pools = append(pools, w.additionalPools(pool)...)
	}
	return pools
}

// defaultPools take over the node pools that the service creates with the cluster, because defaultMachinePoolSpec
// has no count and no labels. They name no zone, because the service does not say which number each zone gets.
func (w *writer) defaultPools() (pools []nodePool) {
	pool, zones := w.Spec.Pools[0], w.Spec.Network.ZoneCount()
	if pool.Name != w.Spec.Offering().DefaultPool {
		w.Omit(w.poolKey(pool)+".name", "omitted, because the service chooses the name of the first pool.")
	}
	if len(pool.SecurityGroups) > 0 {
		w.OmitSecurity(w.poolKey(pool)+".securityGroups", true, "Cluster API cannot set them on the first pool. List another pool first.")
	}
	pool.Name, pool.SecurityGroups = "workers", nil
	for i := range zones {
		pools = append(pools, share(pool, i, zones))
	}
	return pools
}

// The controller ignores a smaller size, and the pool would get the service's default.
const smallestDiskGiB = 76

func (w *writer) additionalPools(pool spec.Pool) (pools []nodePool) {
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
		w.Note("%s.zones: the controller places a node pool only by its subnet, and the export does not know each zone's private "+
			"subnet. Set subnet on the ROSAMachinePool %s before you apply it.", w.poolKey(pool), strings.Join(names, ", "))
	}
	if pool.DiskGiB != nil && *pool.DiskGiB < smallestDiskGiB {
		w.Note("%s.diskGiB: raised to %d, the smallest size that the controller sends to the service.", w.poolKey(pool), smallestDiskGiB)
	}
	return pools
}

// existingPools have the service's own names, by which the controller finds them. It fills in their zones.
func (w *writer) existingPools() (pools []nodePool) {
	type stored = export.Resource[ocm.NodePoolIn, ocm.NodePoolOut]
	for _, kind := range [][]stored{export.All(w.Subject, ocm.DefaultPool{}), export.All(w.Subject, ocm.NodePool{})} {
		slices.SortFunc(kind, func(a, b stored) int { return cmp.Compare(a.Out.ID, b.Out.ID) })
		for _, r := range kind {
			in := r.In
			pool := nodePool{replicas: in.Replicas, nodePoolSpec: nodePoolSpec{Name: r.Out.ID, Subnet: in.Subnet, Labels: in.Labels,
				SecurityGroups: in.SecurityGroups}}
			pool.machines = machines{in.MachineType, in.DiskGiB, autoscaling{in.MinReplicas, in.MaxReplicas}}
			for _, taint := range in.Taints {
				pool.Taints = append(pool.Taints, spec.Taint{Key: taint.Key, Value: taint.Value, Effect: spec.TaintEffect(taint.Effect)})
			}
			pools = append(pools, pool)
		}
	}
	return pools
}

func (w *writer) machinePool(pool nodePool) {
	// When the controller looks for node pools that have no object, it sees only objects with this label.
	meta := metadata{Name: w.objectName(pool), Labels: map[string]string{"cluster.x-k8s.io/cluster-name": w.Spec.Name}}
	pool.AutoRepair = true
	add(w, rosaMachinePoolType, meta, pool.nodePoolSpec)

	owner := machinePoolSpec{ClusterName: w.Spec.Name}
	owner.Template.Spec.ClusterName, owner.Template.Spec.InfrastructureRef = w.Spec.Name, rosaMachinePoolType.named(meta.Name)
	if pool.Autoscaling.Max > 0 {
		// The controller writes the count, and a count in Git would conflict with it.
		meta.Annotations = map[string]string{"cluster.x-k8s.io/replicas-managed-by": "rosa"}
	} else {
		owner.Replicas = &pool.replicas
	}
	add(w, machinePoolType, meta, owner)
}

// objectName starts with the cluster's name, so that clusters can share a namespace. It is short enough for a label value.
func (w *writer) objectName(pool nodePool) string {
	const maxLength = 63
	name := w.Spec.Name + "-" + pool.Name
	if len(name) <= maxLength {
		return name
	}
	sum := sha256.Sum256([]byte(w.Spec.Name))
	tail := fmt.Sprintf("%x-%s", sum[:3], pool.Name)
	return name[:maxLength-len(tail)] + tail
}

// poolKey is the pool's path in the user's file, which resolving may have changed.
func (w *writer) poolKey(pool spec.Pool) string {
	if i := slices.IndexFunc(w.Typed.Pools, func(typed spec.Pool) bool { return typed.Name == pool.Name }); i >= 0 {
		return fmt.Sprintf("pools[%d]", i)
	}
	return "pools"
}
