package aro

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Node ids and groups are stored in journals, so they never change.
const (
	providersGroup     = "Providers"
	resourceGroupGroup = "Resource group"
	networkGroup       = "Network"
	identityGroup      = "Service principal"
	rolesGroup         = "Role assignments"
	clusterGroup       = "Cluster"
	dnsGroup           = "DNS"
)

func clusterNode(name string) string { return "cluster/" + strings.ToLower(name) }

func providerNode(namespace string) string { return "provider/" + namespace }

// builder adds a resolved spec's nodes to a graph.
type builder struct {
	*preflight
	g *provision.Graph
	// group is the node of the resource group.
	group string
	// scopes are where the cluster's two principals need a role.
	scopes []scope
}

// scope is a resource that ARO must be able to use, with its node.
type scope struct {
	id         azure.ID
	node, role string
}

func (f *preflight) graph() *provision.Graph {
	f.rights = map[string][]right{}
	b := &builder{preflight: f, g: &provision.Graph{}}
	for _, namespace := range []string{azure.AROProvider, "Microsoft.Authorization", "Microsoft.Compute", "Microsoft.Network", "Microsoft.Storage"} {
		node := provision.Node{ID: providerNode(namespace), Group: providersGroup, Use: provision.Share, AccountWide: true}
		provision.Add(b.g, node, azure.Registration{Client: f.azure}, provision.Given(azure.RegistrationIn{Subscription: f.subscriptionID(), Namespace: namespace}))
		b.needs(node.ID, f.subscriptionID(), namespace+"/register/action")
	}
	provider := b.providerPrincipal()

	b.group = "resource-group/" + strings.ToLower(f.spec.Azure.ResourceGroup)
	provision.Add(b.g, provision.Node{ID: b.group, Group: resourceGroupGroup, Use: provision.Share, Key: "azure.resourceGroup"},
		azure.Group{Client: f.azure}, provision.Given(b.resource(f.groupID())))
	b.needs(b.group, f.groupID(), "Microsoft.Resources/subscriptions/resourceGroups/write")

	b.network()
	own := b.identity()
	b.assignments("provider", provider, true)
	b.assignments(own.label, own.principal, false)
	b.dns(b.cluster(own))
	return b.g
}

// needs notes what the caller must be allowed in order to write a node.
func (b *builder) needs(node string, at azure.ID, actions ...string) {
	for _, action := range actions {
		b.rights[node] = append(b.rights[node], right{at, action})
	}
}

func (b *builder) resource(id azure.ID) azure.ResourceIn {
	return azure.ResourceIn{ID: id, Region: b.spec.Region, Tags: b.spec.Tags}
}
