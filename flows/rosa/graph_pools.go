package rosa

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// machinePool adds a pool of ROSA classic or OSD, which the service spreads over the zones itself.
func (b builder) machinePool(cluster clusterRef, index int, pool spec.Pool) {
	node := poolNode("machine-pool/"+pool.Name, cluster, index)
	in := ocm.MachinePoolIn{Workers: workers(pool, 0, 1), ID: pool.Name}
	if len(pool.Zones) == 1 && b.spec.Network.ZoneCount() > 1 {
		in.Zone = pool.Zones[0]
	}
	var kind provision.Kind[ocm.MachinePoolIn, ocm.NodePoolOut] = ocm.MachinePool{Client: b.ocm, Before: b.applied(node.ID)}
	if index == 0 {
		kind, node.Use, in.ID = ocm.DefaultMachinePool{Client: b.ocm, Before: b.applied(node.ID)}, provision.Share, ocm.DefaultMachinePoolID
	}
	provision.Add(b.g, node, kind, func(n *provision.Needs) ocm.MachinePoolIn {
		in := in
		in.Cluster = cluster.Get(n).ID
		return in
	})
}

// applied is a pool of any kind as the journal has it, or zero.
func (b builder) applied(id string) (pool ocm.Workers) {
	if node := b.Run.Nodes[id]; node.Live() {
		_ = json.Unmarshal(node.Inputs, &pool) // The plan reports inputs that cannot be read.
	}
	return pool
}

func poolNode(id string, cluster clusterRef, index int) provision.Node {
	return provision.Node{ID: id, Group: workersGroup, PartOf: cluster.ID, Key: fmt.Sprintf("pools[%d]", index), Fix: "choose another name"}
}

// nodePools adds, on HCP, one in each of the pool's zones.
func (b builder) nodePools(cluster clusterRef, index int, pool spec.Pool, network subnets) {
	zones := poolZones(pool, b.spec.Network)
	for i, zone := range zones {
		subnet, ok := network.private[zone]
		if !ok {
			// Preflight has said why.
			continue
		}
		node := poolNode("node-pool/"+pool.Name+"/"+zone, cluster, index)
		in := ocm.NodePoolIn{Workers: workers(pool, i, len(zones)), MetadataTokens: b.metadataTokens()}
		var kind provision.Kind[ocm.NodePoolIn, ocm.NodePoolOut] = ocm.NodePool{Client: b.ocm, Before: b.applied(node.ID)}
		if index == 0 {
			kind, node.Use = ocm.DefaultPool{Client: b.ocm, Before: b.applied(node.ID)}, provision.Share
		} else {
			in.ID = spec.NodePoolName(pool.Name, i, len(zones))
		}
		provision.Add(b.g, node, kind, func(n *provision.Needs) ocm.NodePoolIn {
			in := in
			in.Cluster, in.Subnet = cluster.Get(n).ID, subnet.Get(n).ID
			return in
		})
	}
}

// workers is the share of a pool that the i-th of its zones gets.
func workers(pool spec.Pool, i, zones int) ocm.Workers {
	share := func(total *int) int { return spec.ZoneShare(*cmp.Or(total, new(0)), i, zones) }
	w := ocm.Workers{MachineType: pool.MachineType, DiskGiB: *cmp.Or(pool.DiskGiB, new(0)), Labels: pool.Labels,
		SecurityGroups: sorted(pool.SecurityGroups),
		Size:           ocm.Size{Replicas: share(pool.Replicas), MinReplicas: share(pool.MinReplicas), MaxReplicas: share(pool.MaxReplicas)}}
	for _, taint := range pool.Taints {
		w.Taints = append(w.Taints, ocm.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	slices.SortFunc(w.Taints, func(a, b ocm.Taint) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect)) })
	return w
}
