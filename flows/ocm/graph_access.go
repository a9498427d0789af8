package ocm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

func providerNode(name string) string { return "identity-provider/" + name }

func memberNode(group, user string) string { return "group-member/" + group + "/" + user }

// access adds the ways to log in, and who administers the cluster.
func (b builder) access(cluster clusterRef) {
	for i, provider := range b.providers {
		node := provision.Node{ID: providerNode(provider.Name), Group: accessGroup, PartOf: cluster.ID, Key: fmt.Sprintf("identityProviders[%d]", i),
			Fix: "choose another name", Remake: "apply once without the provider, and then with it"}
		kind := ocm.IdentityProvider{Client: b.ocm, Before: b.appliedProvider(node.ID), ByName: !b.Discovering}
		provision.Add(b.g, node, kind, func(n *provision.Needs) ocm.IdentityProviderIn {
			in := provider
			in.Cluster = cluster.Get(n).ID
			return in
		})
	}
	for _, group := range slices.Sorted(maps.Keys(b.spec.Groups)) {
		for _, user := range b.spec.Groups[group] {
			node := provision.Node{ID: memberNode(group, user), Group: accessGroup, Use: provision.Share, PartOf: cluster.ID, Key: "groups." + group}
			provision.Add(b.g, node, ocm.Member{Client: b.ocm}, func(n *provision.Needs) ocm.MemberIn {
				return ocm.MemberIn{Cluster: cluster.Get(n).ID, Group: group, User: user}
			})
		}
	}
}

// appliedProvider is a provider as the journal has it, even if the reply to its create was lost, or zero.
func (b builder) appliedProvider(id string) (in ocm.IdentityProviderIn) {
	if node := b.Run.Nodes[id]; node.Live() {
		_ = json.Unmarshal(node.Inputs, &in) // The plan reports inputs that cannot be read.
	}
	return in
}
