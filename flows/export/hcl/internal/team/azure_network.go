package team

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/aro"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

var vnetWriters = []writer{
	plain(azure.Vnet{}, func(r resource[azure.ResourceIn, azure.ResourceOut]) {
		placed(r, "azurerm_virtual_network").List("address_space", r.In.ManualRanges(r.Manual))
	}),
	plain(azure.RouteTable{}, func(r resource[azure.ResourceIn, azure.ResourceOut]) {
		placed(r, "azurerm_route_table").Comment("The module does not manage this table's routes.")
	}),
	plain(azure.SecurityGroup{}, func(r resource[azure.ResourceIn, azure.ResourceOut]) { placed(r, "azurerm_network_security_group") }),
	plain(azure.SecurityRule{}, func(r resource[azure.SecurityRuleIn, azure.ResourceOut]) {
		b := named(r.node, "azurerm_network_security_rule", r.In.ID).Text("network_security_group_name", r.In.ID.Parent().Name())
		aro.AllowInbound(b, r.In, exists(r.Node) && r.Awaited() == "")
	}),
	plain(azure.Subnet{}, azureSubnet),
	plain(azure.ZoneLink{}, zoneLink),
}

// armRef is ref for an Azure id, which may be in any letter case.
func (n node) armRef(id azure.ID) tf.Expr { return cmp.Or(n.references[id.Key()], tf.String(id)) }

// named declares the resource that has an id.
func named(n node, kind string, id azure.ID) *tf.Block {
	b := n.declare(kind, string(id)).Text("name", id.Name()).Text("resource_group_name", id.GroupName())
	n.provides(b, "id", "id", id.Key())
	return b
}

func placed(r resource[azure.ResourceIn, azure.ResourceOut], kind string) *tf.Block {
	return r.tag(named(r.node, kind, r.In.ID).Text("location", r.In.Region), r.In.Tags)
}

func azureSubnet(r resource[azure.SubnetIn, azure.ResourceOut]) {
	b := named(r.node, "azurerm_subnet", r.In.ID).Text("virtual_network_name", r.In.ID.Parent().Name()).
		List("address_prefixes", []string{r.In.CIDR}).Comment("Azure and ARO choose the ignored values.").
		Ignore("default_outbound_access_enabled", "private_endpoint_network_policies", "private_link_service_network_policies_enabled",
			"service_endpoints")
	associate := func(kind tf.Expr, field string, attached azure.ID) {
		if attached == "" {
			return
		}
		// An association has the subnet's id, and can only be imported if the subnet has some resource of that kind.
		id := string(r.In.ID)
		if slices.ContainsFunc(r.Manual.Differences, func(text string) bool { return strings.HasPrefix(text, field+" is not set") }) {
			id = ""
		}
		link := r.declare("azurerm_subnet_"+string(kind)+"_association", id).Set("subnet_id", r.armRef(r.In.ID)).
			Set(string(kind)+"_id", r.armRef(attached))
		if link.AfterUnlessUsed(b); exists(r.Node) && r.Awaited() == "" {
			link.Comment("Azure may return these ids in another letter case, which would replace the association.").Ignore(tf.All)
		}
	}
	associate("route_table", "routeTable", r.In.RouteTable)
	associate("network_security_group", "securityGroup", r.In.SecurityGroup)
}

var notInAlias = regexp.MustCompile(`\W`)

func zoneLink(r resource[azure.ZoneLinkIn, azure.ResourceOut]) {
	var provider tf.Expr
	if subscription := r.In.Zone.Above().Above().Name(); !strings.EqualFold(subscription, r.Run.Target.AzureSubscription) {
		alias := "dns_" + notInAlias.ReplaceAllString(subscription, "_")
		provider = r.once(alias, func() tf.Expr {
			aro.Configure(r.Alias("azurerm").Text("alias", alias), r.Spec.Azure.Cloud, tf.String(subscription))
			return "azurerm." + tf.Expr(alias)
		})
	}
	name := cmp.Or(r.Out.Name, azure.ManualName(r.Manual))
	r.tag(r.declare("azurerm_private_dns_zone_virtual_network_link", string(r.In.Link(name))).Set("provider", provider).Text("name", name).
		Text("resource_group_name", r.In.Zone.GroupName()).Text("private_dns_zone_name", r.In.Zone.Name()).
		Set("virtual_network_id", r.armRef(r.In.Vnet)).Ignore("virtual_network_id"))
}
