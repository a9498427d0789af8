package ocm

import (
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// upgradeNode takes the cluster's name, or a pool's node.
func upgradeNode(of string) string { return "upgrade/" + of }

// addUpgrade's node is Irreplaceable so that --no-wait returns once the service has taken it.
func (b builder) addUpgrade(cluster clusterRef, id, group string, kind ocm.Upgrade, in ocm.UpgradeIn, after ...string) string {
	kind.Client, kind.Again, in.Cluster = b.ocm, b.lastUpgrade(id).Lost, b.origin.id
	node := provision.Node{ID: id, Group: group, PartOf: cluster.ID, Named: true, Irreplaceable: true, Key: "version"}
	return provision.Add(b.g, node, kind, provision.Given(in, after...)).ID
}

// planeUpgrade follows the cluster's node, and so the roles that must be raised for it.
func (b builder) planeUpgrade(cluster clusterRef) (added []string) {
	if b.upgrade.plane == "" {
		return nil
	}
	var after []string
	if b.upgrade.channel != "" {
		node := provision.Node{ID: "channel/" + b.spec.Name, Group: upgradeGroup, PartOf: cluster.ID, Named: true, Key: "version"}
		in := ocm.ChannelIn{Cluster: b.origin.id, Channel: b.upgrade.channel, Minor: spec.MinorVersion(b.upgrade.plane)}
		after = append(after, provision.Add(b.g, node, ocm.Channel{Client: b.ocm}, provision.Given(in)).ID)
	}
	kind := ocm.Upgrade{Agree: b.Agree, HoldsUpPools: b.newPoolsWait()}
	return []string{b.addUpgrade(cluster, upgradeNode(b.spec.Name), upgradeGroup, kind, ocm.UpgradeIn{Version: b.upgrade.plane}, after...)}
}

// newPoolsWait reports whether node pools are made after the control plane's upgrade, and so at its new version.
// They do not wait for one that is certain to wait for the user, which none is until its channel has changed.
func (b builder) newPoolsWait() bool {
	asks := slices.ContainsFunc(b.upgrade.gates, func(g provision.UpgradeGate) bool { return !slices.Contains(b.Agree, g.ID) })
	return b.upgrade.plane != "" && b.product == ocm.HCP && (!asks || b.upgrade.channel != "")
}

func (b builder) poolUpgrades(cluster clusterRef, plane []string) {
	nodes := b.g.IDs()
	for _, node := range slices.Sorted(maps.Keys(b.upgrade.lagging)) {
		if !slices.Contains(nodes, node) {
			// Preflight has said why.
			continue
		}
		pool, via := b.upgrade.lagging[node], upgradeNode(node)+"/via-"
		var kind ocm.Upgrade
		for id := range b.Run.Nodes {
			if strings.HasPrefix(id, via) {
				kind.Stopovers = append(kind.Stopovers, b.lastUpgrade(id))
			}
		}
		after := append([]string{node}, plane...)
		for _, version := range pool.stopovers {
			after = []string{b.addUpgrade(cluster, via+version, poolUpgradesGroup, kind, ocm.UpgradeIn{Pool: pool.id, Version: version}, after...)}
		}
		b.addUpgrade(cluster, upgradeNode(node), poolUpgradesGroup, kind, ocm.UpgradeIn{Pool: pool.id, Version: b.upgrade.pools}, after...)
	}
}
