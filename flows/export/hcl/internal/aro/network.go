package aro

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// network is what the cluster stands on. Each block is a resource or a data source.
type network struct {
	vnet, controlPlane, workers *tf.Block
	// routeTable and securityGroup are for the subnets that the module manages, and may be nil.
	routeTable, securityGroup *tf.Block
	// borrowed are the subnets that it does not.
	borrowed      []*tf.Block
	encryptionSet tf.Expr
}

func (w *writer) networkFile() *tf.File { return w.m.File("network.tf") }

// existingVnet is the one that a subnet's id names, or empty.
func (w *writer) existingVnet() azure.ID {
	for _, subnet := range []string{w.Spec.Azure.ControlPlaneSubnet, w.Spec.Azure.WorkerSubnet} {
		if spec.IsAzureID(subnet) {
			return azure.ID(subnet).Parent()
		}
	}
	return ""
}

func (w *writer) network() network {
	a := w.Spec.Azure
	n := network{vnet: w.vnet(), routeTable: w.routeTable()}
	if spec.On(a.PreconfiguredNSG) && (!spec.IsAzureID(a.ControlPlaneSubnet) || !spec.IsAzureID(a.WorkerSubnet)) {
		n.securityGroup = w.securityGroup()
	}
	n.controlPlane = w.subnet(&n, "control-plane", a.ControlPlaneSubnet)
	n.workers = w.subnet(&n, "workers", a.WorkerSubnet)
	if !w.exists && len(n.borrowed) > 0 {
		w.attachments(n)
	}
	if a.DiskEncryptionSet != "" {
		n.encryptionSet = w.m.File("main.tf").Local("disk_encryption_set_id", tf.String(a.DiskEncryptionSet))
		w.scopes = append(w.scopes, scope{name: "disk_encryption_set", id: azure.ID(a.DiskEncryptionSet), ref: n.encryptionSet, role: azure.Reader, borrowed: true})
	}
	return n
}

// inGroup is the id of a network resource in the cluster's resource group.
func (w *writer) inGroup(resourceType, name string) azure.ID {
	return azure.SubscriptionID(w.guid).Group(w.Spec.Azure.ResourceGroup).Resource("Microsoft.Network/"+resourceType, name)
}

// standOn adds a network resource on which both principals need a role: as a resource, or else as a data source.
func (w *writer) standOn(kind, name string, id azure.ID, own bool) (b *tf.Block) {
	if own {
		b = w.place(w.networkFile().Resource(kind, "this"), id.Name()).Import(w.exists, string(id))
	} else {
		b = w.networkFile().Data(kind, "this").Set("name", tf.String(id.Name())).Set("resource_group_name", tf.String(id.GroupName()))
	}
	w.scopes = append(w.scopes, scope{name: name, id: id, ref: b.Ref("id"), role: azure.NetworkContributor, borrowed: !own})
	return b
}

func (w *writer) vnet() *tf.Block {
	const kind = "azurerm_virtual_network"
	if id := w.existingVnet(); id != "" {
		return w.standOn(kind, "vnet", id, false)
	}
	own := owned(w, export.Find(w.Subject, azure.Vnet{}, nil))
	return w.standOn(kind, "vnet", w.inGroup("virtualNetworks", w.Spec.NetworkName("vnet")), own).
		Set("address_space", tf.If(own, tf.List(tf.String(w.Spec.Network.CIDR))))
}

func (w *writer) routeTable() *tf.Block {
	const kind, name = "azurerm_route_table", "route_table"
	table := w.Spec.Azure.RouteTable
	switch {
	case table == "":
		return nil
	case spec.IsAzureID(table):
		return w.standOn(kind, name, azure.ID(table), false)
	}
	// An existing subnet is never changed, so it has this table already.
	own := w.existingVnet() == ""
	if w.exists {
		own = export.Find(w.Subject, azure.RouteTable{}, nil).Own
	}
	b := w.standOn(kind, name, w.inGroup("routeTables", table), own)
	if own {
		b.Comment("Its routes are yours to add, as azurerm_route or by other means. The module leaves them alone.")
	}
	if own && !w.exists {
		b.Comment("If this table exists already, import it or make this a data source.")
	}
	return b
}

func (w *writer) securityGroup() *tf.Block {
	id, own := w.inGroup("networkSecurityGroups", w.Spec.NetworkName("nsg")), owned(w, export.Find(w.Subject, azure.SecurityGroup{}, nil))
	group := w.standOn("azurerm_network_security_group", "security_group", id, own)
	for _, rule := range w.securityRules(id) {
		b := w.networkFile().Resource("azurerm_network_security_rule", rule.ID.Name()).Import(w.exists, string(rule.ID)).
			Set("name", tf.String(rule.ID.Name())).Set("resource_group_name", w.group).Set("network_security_group_name", group.Ref("name")).
			Set("priority", tf.Number(int(rule.Priority))).Set("direction", `"Inbound"`).Set("access", `"Allow"`).Set("protocol", `"Tcp"`).
			Set("source_address_prefix", `"Internet"`).Set("source_port_range", `"*"`).
			Set("destination_address_prefix", `"*"`).Set("destination_port_ranges", tf.Strings(rule.Ports))
		if w.exists {
			b.Comment("If you have narrowed who may come in, that stays.").
				Ignore("access", "source_address_prefix", "source_address_prefixes", "source_application_security_group_ids")
		}
		w.before = append(w.before, b)
	}
	return group
}

// securityRules open only the ports of what is public. ARO adds no rules to a group that it did not make.
func (w *writer) securityRules(group azure.ID) (rules []azure.SecurityRuleIn) {
	for _, rule := range export.All(w.Subject, azure.SecurityRule{}) {
		if rule.Own {
			rules = append(rules, rule.In)
		}
	}
	if !w.exists && w.Spec.API.Visibility == spec.Public {
		rules = append(rules, azure.SecurityRuleIn{ID: group.Child("securityRules", "shiftwiz-api"), Priority: 1000, Ports: []string{"6443"}})
	}
	if !w.exists && slices.ContainsFunc(w.Spec.Ingress, func(in spec.Ingress) bool { return in.Visibility == spec.Public }) {
		rules = append(rules, azure.SecurityRuleIn{ID: group.Child("securityRules", "shiftwiz-ingress"), Priority: 1010, Ports: []string{"80", "443"}})
	}
	return rules
}

// subnet takes a CIDR to make, or an id to use.
func (w *writer) subnet(n *network, role, value string) *tf.Block {
	file, name := w.networkFile(), w.Spec.NetworkName(role)
	within := func(b *tf.Block) *tf.Block {
		return b.Set("name", tf.String(name)).Set("resource_group_name", n.vnet.Ref("resource_group_name")).Set("virtual_network_name", n.vnet.Ref("name"))
	}
	stored := export.Find(w.Subject, azure.Subnet{}, func(in azure.SubnetIn) bool { return in.ID.Name() == name })
	if id := azure.ID(value); spec.IsAzureID(value) {
		name = id.Name()
	} else if owned(w, stored) {
		subnet := within(file.Resource("azurerm_subnet", role)).Import(w.exists, string(stored.In.ID)).Set("address_prefixes", tf.List(tf.String(value)))
		if role == "control-plane" {
			subnet.Comment("ARO turns these policies off for its private link.").Set("private_link_service_network_policies_enabled", "false")
		}
		w.associate(subnet, stored.In.ID, role, "azurerm_subnet_route_table_association", "route_table_id", n.routeTable)
		w.associate(subnet, stored.In.ID, role, "azurerm_subnet_network_security_group_association", "network_security_group_id", n.securityGroup)
		// The run left these to Azure and ARO, whose choice may not be the provider's.
		return w.asImported(subnet, "default_outbound_access_enabled", "private_endpoint_network_policies", "service_endpoints")
	}
	subnet := within(file.Data("azurerm_subnet", role))
	n.borrowed = append(n.borrowed, subnet)
	return subnet
}

// associate attaches something to a subnet, unless it is nil. The association has the subnet's id.
func (w *writer) associate(subnet *tf.Block, id azure.ID, role, kind string, attribute tf.Expr, attached *tf.Block) {
	if attached == nil {
		return
	}
	b := w.networkFile().Resource(kind, role).Import(w.exists, string(id)).Set("subnet_id", subnet.Ref("id")).Set(string(attribute), attached.Ref("id"))
	if w.exists {
		b.Comment("Azure may spell these ids in another letter case, which would replace it.").Ignore("subnet_id", attribute)
	}
	w.before = append(w.before, b)
}

// attachments finds what existing subnets have, since ARO checks its rights on each. A journal has them already.
func (w *writer) attachments(n network) {
	var ids []tf.Expr
	for _, subnet := range n.borrowed {
		ids = append(ids, tf.If(n.routeTable == nil, subnet.Ref("route_table_id")),
			tf.If(spec.On(w.Spec.Azure.PreconfiguredNSG), subnet.Ref("network_security_group_id")))
	}
	all := w.m.Variable(tf.Variable{Name: "nat_gateway_ids", Type: "set(string)", Default: "[]",
		Description: "The ids of the existing subnets' NAT gateways, on which ARO needs a role."})
	key := "azure.workerSubnet"
	if spec.IsAzureID(w.Spec.Azure.ControlPlaneSubnet) {
		key = "azure.controlPlaneSubnet"
	}
	w.m.Note(key + ": azurerm cannot tell whether an existing subnet has a NAT gateway; if one does, give its id in the variable nat_gateway_ids.")
	if list := tf.List(ids...); list != "" {
		all = w.networkFile().Local("attached_to_subnets", tf.Code("setunion(%s, compact(%s))", all, list))
	}
	w.scopes = append(w.scopes, scope{name: "attached", each: all, ref: "each.value", role: azure.NetworkContributor, borrowed: true})
}
