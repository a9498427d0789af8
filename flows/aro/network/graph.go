package network

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Group is the group of the network's nodes.
const Group = "Network"

const provider = "Microsoft.Network"

// builder adds the network's nodes, and collects the resources on which the cluster needs a role.
type builder struct {
	subscription.Session
	g             subscription.Graph
	kind          azure.NetworkResource
	resourceGroup string
	scopes        []subscription.RoleScope
}

// Add adds the nodes for the subnets that Check found, after the node of the resource group. It returns the resources on which the
// cluster's identities need a role, starting with the vnet.
func Add(g subscription.Graph, s subscription.Session, resourceGroup string, subnets []Subnet) []subscription.RoleScope {
	b := &builder{Session: s, g: g, kind: azure.NetworkResource{Client: s.Azure}, resourceGroup: resourceGroup}
	vnet, existingKey := vnetID(s, subnets)
	if existingKey != "" {
		b.use("vnet", vnet)
	} else {
		node := provision.Node{ID: "vnet/" + vnet.Name(), Key: "name",
			Fix: "choose another name, or put the ids of its subnets in azure.controlPlaneSubnet and azure.workerSubnet"}
		b.create(node, azure.Vnet{NetworkResource: b.kind}, azure.ResourceIn{ID: vnet, CIDR: s.Spec.Network.CIDR})
	}
	after, in := []string{b.scopes[0].Node, subscription.ProviderNode(provider)}, azure.SubnetIn{RouteTable: routeTableID(s)}
	createsSubnet := slices.ContainsFunc(subnets, func(subnet Subnet) bool { return !subnet.existing() })
	switch table := s.Spec.Azure.RouteTable; {
	case !createsSubnet || table == "":
	case spec.IsAzureID(table):
		after = append(after, b.use("route-table", in.RouteTable))
	default:
		node := provision.Node{ID: "route-table/" + strings.ToLower(table), Use: provision.Share, Key: "azure.routeTable"}
		after = append(after, b.create(node, azure.RouteTable{NetworkResource: b.kind}, azure.ResourceIn{ID: in.RouteTable}))
	}
	if createsSubnet && spec.On(s.Spec.Azure.PreconfiguredNSG) {
		in.SecurityGroup = s.GroupID().Resource(provider+"/networkSecurityGroups", s.Spec.NetworkName("nsg"))
		after = append(after, b.createSecurityGroup(in.SecurityGroup, subnets))
	}
	for _, subnet := range subnets {
		if subnet.existing() {
			b.useSubnet(subnet)
			continue
		}
		in.ID, in.CIDR = subnet.ID, subnet.Value
		node := provision.Node{ID: "subnet/" + in.ID.Name(), Group: Group, Named: true, Key: subnet.Key,
			Fix: "to use the existing subnet, set this key to its id"}
		provision.Add(g.Graph, node, azure.Subnet{Client: s.Azure}, provision.Given(in, after...))
		g.Require(node.ID, vnet, provider+"/virtualNetworks/subnets/write")
		if in.RouteTable != "" {
			g.Require(node.ID, in.RouteTable, provider+"/routeTables/join/action")
		}
		// A vnet accepts one write at a time.
		after = append(slices.Clone(after), node.ID)
	}
	return b.scopes
}

// AddExisting adds a resource that the spec uses and does not create, and returns the id of its node.
func AddExisting(g subscription.Graph, resourceType string, id azure.ID) string {
	// The resource group's name distinguishes it from a resource of the same name, including one that an earlier spec created.
	name := strings.ToLower(resourceType + "/" + id.GroupName() + "/" + id.Name())
	node := provision.Node{ID: name, Group: Group, Use: provision.MustExist}
	return provision.Add(g.Graph, node, azure.Existing{}, provision.Given(azure.ExistingIn{ID: id})).ID
}

// create adds a new resource in the cluster's resource group, and returns the id of its node.
func (b *builder) create(node provision.Node, kind provision.Kind[azure.ResourceIn, azure.ResourceOut], in azure.ResourceIn) string {
	node.Group, node.Named, in.Region, in.Tags = Group, true, b.Spec.Region, b.Tags()
	provision.Add(b.g.Graph, node, kind, provision.Given(in, b.resourceGroup, subscription.ProviderNode(provider)))
	b.g.Require(node.ID, b.GroupID(), in.ID.Type()+"/write")
	b.scopes = append(b.scopes, subscription.RoleScope{ID: in.ID, Node: node.ID, Role: azure.NetworkContributor})
	return node.ID
}

// use adds an existing resource unless it is already in the graph, and returns the id of its node.
func (b *builder) use(resourceType string, id azure.ID) string {
	if at := slices.IndexFunc(b.scopes, func(s subscription.RoleScope) bool { return s.ID.Is(id) }); at >= 0 {
		return b.scopes[at].Node
	}
	node := AddExisting(b.g, resourceType, id)
	b.scopes = append(b.scopes, subscription.RoleScope{ID: id, Node: node, Role: azure.NetworkContributor})
	return node
}

// useSubnet also adds the resources that are attached to the subnet, because ARO checks its permissions on each of them.
func (b *builder) useSubnet(subnet Subnet) {
	AddExisting(b.g, "subnet", subnet.ID)
	if subnet.RouteTable != "" {
		b.use("route-table", subnet.RouteTable)
	}
	if subnet.NATGateway != "" {
		b.use("nat-gateway", subnet.NATGateway)
	}
	if subnet.SecurityGroup != "" && spec.On(b.Spec.Azure.PreconfiguredNSG) {
		b.use("security-group", subnet.SecurityGroup)
	}
}

// createSecurityGroup opens the ports of the public endpoints, because ARO adds no rules to a group that it did not create.
// It returns the last node that it adds: the rules and the subnets all write to the group, which accepts one write at a time.
func (b *builder) createSecurityGroup(id azure.ID, subnets []Subnet) (last string) {
	group := b.create(provision.Node{ID: "security-group/" + id.Name(), Key: "name", Fix: "choose another name"},
		azure.SecurityGroup{NetworkResource: b.kind}, azure.ResourceIn{ID: id})
	last = group
	for _, subnet := range subnets {
		if e := subnet.Public; e.Name != "" {
			node := provision.Node{ID: "security-rule/" + e.Name, Group: Group, PartOf: group, Fix: "delete the rule, and try again"}
			in := azure.SecurityRuleIn{ID: id.Child("securityRules", "shiftwiz-"+e.Name), Ports: e.Ports, Priority: e.Priority}
			last = provision.Add(b.g.Graph, node, azure.SecurityRule{Client: b.Azure}, provision.Given(in, last)).ID
		}
	}
	return last
}
