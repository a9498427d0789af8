package ocm

import (
	"cmp"
	"context"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// surveys has the plan list what the cluster has and the spec does not describe.
func (b builder) surveys(cluster clusterRef) {
	survey := func(group string, node func(name string) string, list func(ctx context.Context, n *provision.Needs, id string) ([]provision.Unmanaged, error)) {
		b.g.Survey(cluster.ID, func(ctx context.Context, n *provision.Needs) ([]provision.Unmanaged, error) {
			all, err := list(ctx, n, cluster.Get(n).ID)
			for i, u := range all {
				all[i].Resource, all[i].Group = node(u.Resource), group
			}
			return all, err
		})
	}
	survey(workersGroup, func(node string) string { return node }, func(ctx context.Context, n *provision.Needs, id string) ([]provision.Unmanaged, error) {
		return b.ocm.UnmanagedPools(ctx, id, func(pool ocm.LivePool) string { return b.nodeOfPool(pool, n) })
	})
	survey(accessGroup, providerNode, func(ctx context.Context, _ *provision.Needs, id string) ([]provision.Unmanaged, error) {
		return b.ocm.UnmanagedProviders(ctx, id)
	})
	for _, group := range []string{spec.ClusterAdmins, spec.DedicatedAdmins} {
		survey(accessGroup, func(user string) string { return memberNode(group, user) },
			func(ctx context.Context, _ *provision.Needs, id string) ([]provision.Unmanaged, error) {
				return b.ocm.UnmanagedMembers(ctx, id, group)
			})
	}
	survey(settingsGroup, func(part string) string { return proxyNode(b.spec.Name) + "/" + part },
		func(ctx context.Context, n *provision.Needs, id string) ([]provision.Unmanaged, error) {
			set := []ocm.ProxySettings{b.proxy, b.sentProxy()}
			if made := cluster.Get(n).Proxy; made != nil && !b.Run.Nodes[proxyNode(b.spec.Name)].Live() {
				set = append(set, *made)
			}
			return b.ocm.UnmanagedProxy(ctx, id, b.Undecided(), set...)
		})
}

// nodeOfPool gives the id of the node that a live pool has in the graph or the journal, or else one that no node has.
func (b builder) nodeOfPool(live ocm.LivePool, n *provision.Needs) string {
	for _, pool := range b.spec.Pools {
		nodes := b.poolNodes(pool)
		for i, node := range nodes {
			id := pool.Name
			if b.spec.Offering().Hosted {
				id = spec.NodePoolName(pool.Name, i, len(nodes))
			}
			// The service names the default pool. Until that has been seen, any with such a name may be it.
			seen := provision.Ref[ocm.NodePoolOut]{ID: node}.Get(n).ID
			if live.ID == cmp.Or(seen, id) || seen == "" && pool.Name == b.standard && spec.KeptForDefaultPool(b.spec.Product, live.ID) {
				return node
			}
		}
	}
	for _, node := range b.Run.LiveNodes() {
		if b.poolRecord(node.ID).id == live.ID {
			return node.ID
		}
	}
	if b.spec.Offering().Hosted {
		return "node-pool/" + live.ID
	}
	if slices.ContainsFunc(b.spec.Pools, func(pool spec.Pool) bool { return pool.Name == live.ID }) {
		// The spec has given this name to the default pool.
		return machinePoolNode(live.ID) + "/additional"
	}
	return machinePoolNode(live.ID)
}
