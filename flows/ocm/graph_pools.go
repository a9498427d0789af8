package ocm

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

func machinePoolNode(pool string) string { return "machine-pool/" + pool }

func nodePoolNode(pool, zone string) string { return "node-pool/" + pool + "/" + zone }

// pools adds the spec's pools. The engine deletes those that have left it only once these are there.
func (b builder) pools(cluster clusterRef, network subnets) {
	add := func(pool spec.Pool, after []string) []string {
		if b.spec.Offering().Hosted {
			return b.nodePools(cluster, pool, network, after)
		}
		return []string{b.machinePool(cluster, pool, after)}
	}
	var first []string
	for _, pool := range b.spec.Pools {
		if !b.standsDown(pool) {
			first = append(first, add(pool, nil)...)
		}
	}
	for _, pool := range b.spec.Pools {
		if b.standsDown(pool) {
			add(pool, first)
		}
	}
}

// standsDown reports whether a pool may run the cluster's own pods now, and will not be enough for them.
// It changes last, since the service refuses that until another pool can take them.
func (b builder) standsDown(pool spec.Pool) bool {
	if b.spec.LacksWorkers([]spec.Pool{pool}) == "" {
		return false
	}
	return pool.Name == b.standard || slices.ContainsFunc(b.poolNodes(pool), func(node string) bool { return b.poolRecord(node).Live() })
}

// defaultPoolAs says how a node of the default pool is found: as the service made it, or else under an id
// like any other pool. One that someone has deleted is made again under the id that it had.
func (b builder) defaultPoolAs(node, ownID string, isIt func(ocm.PoolSummary) bool) (asMade bool, id string) {
	r := b.poolRecord(node)
	if r.Stage != "" {
		isIt = func(p ocm.PoolSummary) bool { return p.ID == r.id }
	}
	vanished := b.livePools != nil && !slices.ContainsFunc(b.livePools, isIt)
	return !vanished && (r.Stage == "" || r.Live() && r.cameWithCluster()), cmp.Or(r.id, ownID)
}

// machinePool adds a pool of ROSA classic or OSD, which the service spreads over the zones itself.
func (b builder) machinePool(cluster clusterRef, pool spec.Pool, after []string) string {
	node := b.poolNode(machinePoolNode(pool.Name), cluster, pool)
	in := ocm.MachinePoolIn{Workers: workers(pool, 0, 1), ID: pool.Name}
	if len(pool.Zones) == 1 && b.spec.Network.ZoneCount() > 1 {
		in.Zone = pool.Zones[0]
	}
	ordinary := ocm.MachinePool{Client: b.ocm, Before: b.applied(node.ID)}
	var kind provision.Kind[ocm.MachinePoolIn, ocm.NodePoolOut] = ordinary
	if pool.Name == b.standard {
		var asMade bool
		if asMade, in.ID = b.defaultPoolAs(node.ID, in.ID, func(p ocm.PoolSummary) bool { return p.ID == ocm.DefaultMachinePoolID }); asMade {
			kind, node.Use, in.ID = ocm.DefaultMachinePool(ordinary), provision.Share, ocm.DefaultMachinePoolID
		}
	}
	return provision.Add(b.g, node, kind, func(n *provision.Needs) ocm.MachinePoolIn {
		n.After(after...)
		in := in
		in.Cluster = cluster.Get(n).ID
		return in
	}).ID
}

// applied is a pool of any kind as the journal has it, or zero.
func (b builder) applied(id string) (pool ocm.Workers) {
	if node := b.Run.Nodes[id]; node.Live() {
		_ = json.Unmarshal(node.Inputs, &pool) // The plan reports inputs that cannot be read.
	}
	return pool
}

func (b builder) poolNode(id string, cluster clusterRef, pool spec.Pool) provision.Node {
	return provision.Node{ID: id, Group: workersGroup, PartOf: cluster.ID, Key: b.poolKey(pool.Name), Fix: "choose another name",
		Remake: "give the pool another name, which makes a new one and then deletes this"}
}

// nodePools adds, on HCP, one in each of the pool's zones.
func (b builder) nodePools(cluster clusterRef, pool spec.Pool, network subnets, after []string) (added []string) {
	zones := poolZones(pool, b.spec.Network)
	for i, zone := range zones {
		subnet, ok := network.private[zone]
		if !ok {
			// Preflight has said why.
			continue
		}
		node := b.poolNode(nodePoolNode(pool.Name, zone), cluster, pool)
		in := ocm.NodePoolIn{Workers: workers(pool, i, len(zones)), ID: spec.NodePoolName(pool.Name, i, len(zones)), MetadataTokens: b.metadataTokens()}
		ordinary := ocm.NodePool{Client: b.ocm, Before: b.applied(node.ID)}
		var kind provision.Kind[ocm.NodePoolIn, ocm.NodePoolOut] = ordinary
		if pool.Name == b.standard {
			var asMade bool
			_, made, _ := provision.Stored(b.Run.Nodes[subnet.ID], aws.Subnet{})
			subnetID := cmp.Or(b.privateSubnets[zone], made.ID)
			if asMade, in.ID = b.defaultPoolAs(node.ID, in.ID, func(p ocm.PoolSummary) bool { return p.DefaultIn(subnetID) }); asMade {
				kind, node.Use, in.ID = ocm.DefaultPool(ordinary), provision.Share, ""
			}
		}
		_, exists := b.livePool(node.ID)
		added = append(added, provision.Add(b.g, node, kind, func(n *provision.Needs) ocm.NodePoolIn {
			n.After(after...)
			if !exists && b.newPoolsWait() {
				n.After(upgradeNode(b.spec.Name))
			}
			in := in
			in.Cluster, in.Subnet = cluster.Get(n).ID, subnet.Get(n).ID
			return in
		}).ID)
	}
	return added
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
