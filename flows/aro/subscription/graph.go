package subscription

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Journals store node ids and group names, so those of every ARO feature must never change.
const (
	ProvidersGroup     = "Providers"
	ResourceGroupGroup = "Resource group"
)

// Graph is a provision.Graph that also records the permissions that each node requires.
type Graph struct {
	*provision.Graph
	required map[string][]permission
}

// permission is an action that the caller must be allowed at a scope.
type permission struct {
	scope  azure.ID
	action string
}

// RoleScope is a resource on which the cluster's identities need a role, and that resource's node.
type RoleScope struct {
	ID         azure.ID
	Node, Role string
}

// ProviderNode returns the id of the node that registers a resource provider.
func ProviderNode(namespace string) string { return "provider/" + namespace }

// NewGraph starts a graph with the resource providers that ARO needs.
func NewGraph(s Session) Graph {
	g := Graph{&provision.Graph{}, map[string][]permission{}}
	namespaces := []string{azure.AROProvider, "Microsoft.Authorization", "Microsoft.Compute", "Microsoft.Network", "Microsoft.Storage"}
	for _, namespace := range namespaces {
		node := provision.Node{ID: ProviderNode(namespace), Group: ProvidersGroup, Use: provision.Share, AccountWide: true}
		in := azure.RegistrationIn{Subscription: s.ID(), Namespace: namespace}
		provision.Add(g.Graph, node, azure.Registration{Client: s.Azure}, provision.Given(in))
		g.Require(node.ID, s.ID(), namespace+"/register/action")
	}
	return g
}

// AddResourceGroup adds the cluster's resource group, and returns the id of its node.
func AddResourceGroup(g Graph, s Session) string {
	id := "resource-group/" + strings.ToLower(s.Spec.Azure.ResourceGroup)
	provision.Add(g.Graph, provision.Node{ID: id, Group: ResourceGroupGroup, Use: provision.Share, Key: "azure.resourceGroup"},
		azure.Group{Client: s.Azure}, provision.Given(azure.ResourceIn{ID: s.GroupID(), Region: s.Spec.Region, Tags: s.Tags()}))
	g.Require(id, s.GroupID(), "Microsoft.Resources/subscriptions/resourceGroups/write")
	return id
}

// Require records an action that the caller must be allowed in order to create or update a node.
func (g Graph) Require(node string, scope azure.ID, action string) {
	g.required[node] = append(g.required[node], permission{scope, action})
}

// CheckPermissions checks only what shiftwiz would write, because using an existing resource requires no permission.
// Microsoft Graph has no call that tells whether the caller may register an application.
func CheckPermissions(ctx context.Context, client *azure.Client, g Graph, plan *provision.Plan) flows.Check {
	var required []permission
	for _, change := range plan.Changes {
		if change.Action != provision.Delete && change.Manual == "" {
			required = append(required, g.required[change.Resource]...)
		}
	}
	grants := map[azure.ID]func() (grant, error){}
	for _, p := range required {
		if grants[p.scope] == nil {
			grants[p.scope] = provision.Later(ctx, func(ctx context.Context) (grant, error) { return readGrant(ctx, client, p.scope) })
		}
	}
	check, missing := flows.Check{Name: "Permissions"}, map[azure.ID][]string{}
	for _, p := range required {
		granted, err := grants[p.scope]()
		if err != nil {
			check.Warn("could not read your permissions: " + err.Error())
			return check
		}
		if !granted.Allow(p.action) && !slices.Contains(missing[granted.scope], p.action) {
			missing[granted.scope] = append(missing[granted.scope], p.action)
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(missing)) {
		check.Problems.Add("", fmt.Sprintf("you do not have the permission %s on %s", strings.Join(missing[scope], ", "), scope),
			"ask for the Owner role at that scope, or for Contributor and User Access Administrator")
	}
	return check
}

// grant is what the caller may do at a scope that exists.
type grant struct {
	scope azure.ID
	azure.Permissions
}

// readGrant reads the permissions at a scope, or at the nearest scope above it if it does not exist yet.
func readGrant(ctx context.Context, client *azure.Client, scope azure.ID) (grant, error) {
	permissions, err := client.Permissions(ctx, scope)
	if above := scope.Above(); above != "" && (provision.Is(err, provision.Missing) || provision.HasCode(err, "AuthorizationFailed")) {
		return readGrant(ctx, client, above)
	}
	return grant{scope, permissions}, err
}
