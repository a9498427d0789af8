package aro

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

const networkProvider = "Microsoft.Network"

func (b *builder) network() {
	a := b.spec.Azure
	vnet, existingKey := b.vnet()
	var vnetNode string
	if existingKey != "" {
		vnetNode = b.existing("vnet", vnet, azure.NetworkContributor)
	} else {
		in := b.resource(vnet)
		in.CIDR = b.spec.Network.CIDR
		vnetNode = b.made(provision.Node{ID: "vnet/" + vnet.Name(), Key: "name", Fix: "choose another name, or give its subnets' ids in azure.controlPlaneSubnet and azure.workerSubnet"},
			azure.Vnet{Client: b.azure}, in, "virtualNetworks")
	}

	makesSubnet := !spec.IsAzureID(a.ControlPlaneSubnet) || !spec.IsAzureID(a.WorkerSubnet)
	after, attached := []string{vnetNode, providerNode(networkProvider)}, azure.SubnetIn{RouteTable: b.routeTableID()}
	switch {
	case !makesSubnet || a.RouteTable == "":
	case spec.IsAzureID(a.RouteTable):
		after = append(after, b.existing("route-table", attached.RouteTable, azure.NetworkContributor))
	default:
		after = append(after, b.made(provision.Node{ID: "route-table/" + strings.ToLower(a.RouteTable), Use: provision.Share, Key: "azure.routeTable"},
			azure.RouteTable{Client: b.azure}, b.resource(attached.RouteTable), "routeTables"))
	}
	if makesSubnet && spec.On(a.PreconfiguredNSG) {
		attached.SecurityGroup = b.groupID().Resource(networkProvider+"/networkSecurityGroups", b.spec.NetworkName("nsg"))
		after = append(after, b.securityGroup(attached.SecurityGroup))
	}

	for i, ask := range b.subnetAsks() {
		subnet := b.subnets[i]
		if spec.IsAzureID(ask.value) {
			b.existingSubnet(subnet)
			continue
		}
		in := attached
		in.ID, in.CIDR = subnet.ID, ask.value
		node := provision.Node{ID: "subnet/" + subnet.ID.Name(), Group: networkGroup, Named: true, Key: ask.key, Fix: "give its id here to use it"}
		provision.Add(b.g, node, azure.Subnet{Client: b.azure}, provision.Given(in, after...))
		b.needs(node.ID, vnet, networkProvider+"/virtualNetworks/subnets/write")
		if in.RouteTable != "" {
			b.needs(node.ID, in.RouteTable, networkProvider+"/routeTables/join/action")
		}
		// A vnet takes one write at a time.
		after = append(slices.Clone(after), node.ID)
	}
	if a.DiskEncryptionSet != "" {
		b.existing("disk-encryption-set", azure.ID(a.DiskEncryptionSet), azure.Reader)
	}
}

// made adds a network resource in the run's resource group, on which both principals need a role.
func (b *builder) made(node provision.Node, kind provision.Kind[azure.ResourceIn, azure.ResourceOut], in azure.ResourceIn, resourceType string) string {
	node.Group, node.Named = networkGroup, true
	provision.Add(b.g, node, kind, provision.Given(in, b.group, providerNode(networkProvider)))
	b.needs(node.ID, b.groupID(), networkProvider+"/"+resourceType+"/write")
	b.scopes = append(b.scopes, scope{in.ID, node.ID, azure.NetworkContributor})
	return node.ID
}

// existing adds a borrowed resource, once, and gives its node. With a role, both principals get that on it.
func (b *builder) existing(kind string, id azure.ID, role string) string {
	if at := slices.IndexFunc(b.scopes, func(s scope) bool { return s.id.Is(id) }); at >= 0 {
		return b.scopes[at].node
	}
	// The group's name keeps it apart from a namesake, and from one that an earlier spec had made.
	node := provision.Node{ID: strings.ToLower(kind + "/" + id.GroupName() + "/" + id.Name()), Group: networkGroup, Use: provision.MustExist}
	provision.Add(b.g, node, azure.Existing{}, provision.Given(azure.ExistingIn{ID: id}))
	if role != "" {
		b.scopes = append(b.scopes, scope{id, node.ID, role})
	}
	return node.ID
}

// existingSubnet also adds what is attached to it, since ARO checks its rights on each.
func (b *builder) existingSubnet(subnet azure.NetworkSubnet) {
	b.existing("subnet", subnet.ID, "")
	if subnet.RouteTable != "" {
		b.existing("route-table", subnet.RouteTable, azure.NetworkContributor)
	}
	if subnet.NATGateway != "" {
		b.existing("nat-gateway", subnet.NATGateway, azure.NetworkContributor)
	}
	if subnet.SecurityGroup != "" && spec.On(b.spec.Azure.PreconfiguredNSG) {
		b.existing("security-group", subnet.SecurityGroup, azure.NetworkContributor)
	}
}

// securityGroup opens only the ports of what is public. ARO adds no rules to a group that it did not make.
func (b *builder) securityGroup(id azure.ID) string {
	group := b.made(provision.Node{ID: "security-group/" + id.Name(), Key: "name", Fix: "choose another name"},
		azure.SecurityGroup{Client: b.azure}, b.resource(id), "networkSecurityGroups")
	// Its rules and the subnets that join it are all writes to the group, which takes one at a time.
	last := group
	rule := func(name string, priority int32, ports ...string) {
		node := provision.Node{ID: "security-rule/" + name, Group: networkGroup, PartOf: group, Fix: "remove it, and try again"}
		in := azure.SecurityRuleIn{ID: id.Child("securityRules", "shiftwiz-"+name), Ports: ports, Priority: priority}
		last = provision.Add(b.g, node, azure.SecurityRule{Client: b.azure}, provision.Given(in, last)).ID
	}
	if b.spec.API.Visibility == spec.Public {
		rule("api", 1000, "6443")
	}
	if slices.ContainsFunc(b.spec.Ingress, func(in spec.Ingress) bool { return in.Visibility == spec.Public }) {
		rule("ingress", 1010, "80", "443")
	}
	return last
}
