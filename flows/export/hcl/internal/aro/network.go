package aro

import (
	"cmp"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

const networkFile = "network.tf"

// network has the resources or data sources that the cluster runs in.
type network struct {
	vnet, controlPlane, workers *tf.Block
	// routeTable and securityGroup are for the subnets that the module manages, and may be nil.
	routeTable, securityGroup *tf.Block
	foreignSubnets            []*tf.Block
	encryptionSet             tf.Expr
}

// existingVnet is the vnet that a subnet's id names, or empty.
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
	if w.IsNew() && len(n.foreignSubnets) > 0 {
		w.attachments(n)
	}
	if id := azure.ID(a.DiskEncryptionSet); id != "" {
		n.encryptionSet = w.File("main.tf").Local("disk_encryption_set_id", tf.String(id))
		w.scopes = append(w.scopes, scope{name: "disk_encryption_set", id: id, ref: n.encryptionSet, role: azure.Reader, foreign: true})
	}
	return n
}

// inGroup is the id of a network resource in the cluster's resource group.
func (w *writer) inGroup(resourceType, name string) azure.ID {
	return azure.SubscriptionID(w.subscriptionID).Group(w.Spec.Azure.ResourceGroup).Resource("Microsoft.Network/"+resourceType, name)
}

// addScope adds a network resource on which both principals need a role. It is a data source unless the module owns it.
func (w *writer) addScope(kind, name string, id azure.ID, own bool) (b *tf.Block) {
	if own {
		b = w.place(w.File(networkFile).Resource(kind, "this"), id.Name()).Import(string(id))
	} else {
		b = w.File(networkFile).Data(kind, "this").Text("name", id.Name()).Text("resource_group_name", id.GroupName())
	}
	w.scopes = append(w.scopes, scope{name: name, id: id, ref: b.Ref("id"), role: azure.NetworkContributor, foreign: !own})
	return b
}

func (w *writer) vnet() *tf.Block {
	own := w.existingVnet() == "" && export.Find(w.Subject, azure.Vnet{}, nil).Own
	id := cmp.Or(w.existingVnet(), w.inGroup("virtualNetworks", w.Spec.NetworkName("vnet")))
	return w.addScope("azurerm_virtual_network", "vnet", id, own).Set("address_space", tf.If(own, tf.List(tf.String(w.Spec.Network.CIDR))))
}

func (w *writer) routeTable() *tf.Block {
	const kind, name = "azurerm_route_table", "route_table"
	table := w.Spec.Azure.RouteTable
	if table == "" {
		return nil
	} else if spec.IsAzureID(table) {
		return w.addScope(kind, name, azure.ID(table), false)
	}
	// An existing subnet is never changed, so it must already have this table.
	own := export.Find(w.Subject, azure.RouteTable{}, nil).Own && (w.Importing || w.existingVnet() == "")
	b := w.addScope(kind, name, w.inGroup("routeTables", table), own)
	if own {
		b.Comment("The module does not manage this table's routes. Add them with azurerm_route or another tool.")
	}
	if own && w.IsNew() {
		b.Comment("If this table already exists, import it or change this block to a data source.")
	}
	return b
}

func (w *writer) securityGroup() *tf.Block {
	id := w.inGroup("networkSecurityGroups", w.Spec.NetworkName("nsg"))
	group := w.addScope("azurerm_network_security_group", "security_group", id, export.Find(w.Subject, azure.SecurityGroup{}, nil).Own)
	for _, rule := range w.securityRules(id) {
		b := w.File(networkFile).Resource("azurerm_network_security_rule", rule.ID.Name()).Import(string(rule.ID)).
			Text("name", rule.ID.Name()).Set("resource_group_name", w.group).Set("network_security_group_name", group.Ref("name"))
		AllowInbound(b, rule, w.Importing)
		w.prerequisites = append(w.prerequisites, b)
	}
	return group
}

// AllowInbound sets the arguments of a security rule. keepSources suits a rule that exists, because someone may have restricted it.
func AllowInbound(b *tf.Block, rule azure.SecurityRuleIn, keepSources bool) {
	b.Set("priority", tf.Number(int(rule.Priority))).Text("direction", "Inbound").Text("access", "Allow").Text("protocol", "Tcp").
		Text("source_address_prefix", "Internet").Text("source_port_range", "*").
		Text("destination_address_prefix", "*").List("destination_port_ranges", rule.Ports)
	if keepSources {
		b.Comment("If you have restricted this rule's sources, Terraform keeps your change.").
			Ignore("access", "source_address_prefix", "source_address_prefixes", "source_application_security_group_ids")
	}
}

// securityRules open only the ports of public endpoints. ARO adds no rules to a group that it did not create.
func (w *writer) securityRules(group azure.ID) (rules []azure.SecurityRuleIn) {
	for _, rule := range export.All(w.Subject, azure.SecurityRule{}) {
		if rule.Own {
			rules = append(rules, rule.In)
		}
	}
	open := func(public bool, rule azure.SecurityRuleIn, name string) {
		if rule.ID = group.Child("securityRules", name); public && w.IsNew() {
			rules = append(rules, rule)
		}
	}
	publicIngress := slices.ContainsFunc(w.Spec.Ingress, func(in spec.Ingress) bool { return in.Visibility == spec.Public })
	open(w.Spec.API.Visibility == spec.Public, azure.SecurityRuleIn{Priority: 1000, Ports: []string{"6443"}}, "shiftwiz-api")
	open(publicIngress, azure.SecurityRuleIn{Priority: 1010, Ports: []string{"80", "443"}}, "shiftwiz-ingress")
	return rules
}

// subnet accepts the range of a subnet to create, or the id of an existing subnet.
func (w *writer) subnet(n *network, role, value string) *tf.Block {
	file, name := w.File(networkFile), w.Spec.NetworkName(role)
	inVnet := func(b *tf.Block) *tf.Block {
		return b.Text("name", name).Set("resource_group_name", n.vnet.Ref("resource_group_name")).
			Set("virtual_network_name", n.vnet.Ref("name"))
	}
	stored := export.Find(w.Subject, azure.Subnet{}, func(in azure.SubnetIn) bool { return in.ID.Name() == name })
	if spec.IsAzureID(value) {
		name = azure.ID(value).Name()
	} else if stored.Own {
		subnet := inVnet(file.Resource("azurerm_subnet", role)).Import(string(stored.In.ID)).List("address_prefixes", []string{value})
		if role == "control-plane" {
			subnet.Comment("ARO turns these policies off for its private link.").
				Set("private_link_service_network_policies_enabled", "false")
		}
		w.associate(subnet, stored.In.ID, role, "route_table", n.routeTable)
		w.associate(subnet, stored.In.ID, role, "network_security_group", n.securityGroup)
		// Azure and ARO chose these values, which may differ from the provider's defaults.
		return subnet.IgnoreImported("default_outbound_access_enabled", "private_endpoint_network_policies", "service_endpoints")
	}
	subnet := inVnet(file.Data("azurerm_subnet", role))
	n.foreignSubnets = append(n.foreignSubnets, subnet)
	return subnet
}

// associate attaches a resource to a subnet, unless the resource is nil. The association has the subnet's id.
func (w *writer) associate(subnet *tf.Block, id azure.ID, role string, kind tf.Expr, attached *tf.Block) {
	if attached == nil {
		return
	}
	b := w.File(networkFile).Resource("azurerm_subnet_"+string(kind)+"_association", role).Import(string(id)).
		Set("subnet_id", subnet.Ref("id")).Set(string(kind)+"_id", attached.Ref("id"))
	if w.Importing {
		b.Comment("Azure may return these ids in another letter case, which would replace the association.").Ignore("subnet_id", kind+"_id")
	}
	w.prerequisites = append(w.prerequisites, b)
}

// attachments finds the resources that are attached to existing subnets, because ARO checks its permissions on each.
func (w *writer) attachments(n network) {
	var ids []tf.Expr
	for _, subnet := range n.foreignSubnets {
		ids = append(ids, tf.If(n.routeTable == nil, subnet.Ref("route_table_id")),
			tf.If(spec.On(w.Spec.Azure.PreconfiguredNSG), subnet.Ref("network_security_group_id")))
	}
	all := w.Variable(tf.Variable{Name: "nat_gateway_ids", Type: "set(string)", Default: "[]",
		Description: "The ids of the existing subnets' NAT gateways, on which ARO needs a role."})
	key := "azure.workerSubnet"
	if spec.IsAzureID(w.Spec.Azure.ControlPlaneSubnet) {
		key = "azure.controlPlaneSubnet"
	}
	w.Note("%s: azurerm cannot see an existing subnet's NAT gateway. If there is one, add its id to the variable nat_gateway_ids.", key)
	if list := tf.List(ids...); list != "" {
		all = w.File(networkFile).Local("attached_to_subnets", tf.Code("setunion(%s, compact(%s))", all, list))
	}
	w.scopes = append(w.scopes, scope{name: "attached", each: all, ref: "each.value", role: azure.NetworkContributor, foreign: true})
}
