package script

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

type (
	armResource = resource[azure.ResourceIn, azure.ResourceOut]
	armSubnet   = resource[azure.SubnetIn, azure.ResourceOut]
	armRule     = resource[azure.SecurityRuleIn, azure.ResourceOut]
	armLink     = resource[azure.ZoneLinkIn, azure.ResourceOut]
)

var azureNetworkWriters = []writer{
	writerOf(azure.Vnet{}, applyVnet, func(s *script, r armResource) { s.call("delete_vnet", r.In.ID.ManualURL()) }),
	writerOf(azure.RouteTable{}, applyARMResource, removeARMResource),
	writerOf(azure.SecurityGroup{}, applyARMResource, removeARMResource),
	writerOf(azure.Subnet{}, applyVnetSubnet, func(s *script, r armSubnet) {
		s.call("delete_vnet_subnet", r.In.ID.ManualURL(), s.ownVnet(r), r.In.CIDR)
	}),
	writerOf(azure.SecurityRule{}, applySecurityRule, func(s *script, r armRule) {
		s.call("delete_security_rule", r.In.ID.ManualURL(), r.In.ID.Parent().ManualURL())
	}),
	writerOf(azure.ZoneLink{}, applyZoneLink, func(s *script, r armLink) {
		s.requireNoCluster(r.In.Vnet)
		s.call("delete_network_resource", r.In.Link(cmp.Or(r.Out.Name, azure.ManualName(r.Manual))).ManualURL())
	}),
}

func applyARMResource(s *script, r armResource) {
	removed := ""
	if tags := azure.ManualRemovedTags(r.Manual); len(tags) > 0 {
		removed = jsonOf(tags)
	}
	s.callFor(r.Node, "network_resource", r.In.ID.ManualURL(), r.In.Region, jsonOf(r.In.Properties()), removed,
		jsonOf(s.withOwner(r.Node, r.In.Tags)))
}

func removeARMResource(s *script, r armResource) {
	s.call("delete_network_resource", r.In.ID.ManualURL())
}

func applyVnet(s *script, r armResource) {
	applyARMResource(s, r)
	s.call("vnet_range", append([]string{r.In.ID.ManualURL()}, r.In.ManualRanges(r.Manual)...)...)
}

// ownVnet returns the URL of a subnet's vnet if the run has created that too, and otherwise "".
func (s *script) ownVnet(r armSubnet) string {
	vnet := r.In.ID.Parent()
	if slices.ContainsFunc(s.subject.Run.LiveNodes(), func(n state.Node) bool { return n.CloudID == vnet.Key() && n.Owner == r.Owner }) {
		return vnet.ManualURL()
	}
	return ""
}

func applyVnetSubnet(s *script, r armSubnet) {
	url := r.In.ID.ManualURL()
	s.call("vnet_subnet", url, s.ownVnet(r), r.In.CIDR, jsonOf(r.In.Body()))
	if r.In.RouteTable != "" {
		s.call("subnet_attachment", url, "routeTable", "--route-table", string(r.In.RouteTable))
	}
	if r.In.SecurityGroup != "" {
		s.call("subnet_attachment", url, "networkSecurityGroup", "--network-security-group", string(r.In.SecurityGroup))
	}
}

func applySecurityRule(s *script, r armRule) {
	s.call("security_rule", r.In.ID.ManualURL(), jsonOf(r.In.Body()))
	if r.Awaited() == string(provision.Update) {
		s.call("correct_security_rule", append([]string{r.In.ID.ManualURL(), strconv.Itoa(int(r.In.Priority))}, r.In.Ports...)...)
	}
}

func applyZoneLink(s *script, r armLink) {
	s.call("zone_link", (r.In.Zone + "/virtualNetworkLinks").ManualURL(), string(r.In.Vnet),
		r.In.Link(azure.ManualName(r.Manual)).ManualURL(), jsonOf(r.In.Body(s.withOwner(r.Node, nil))))
}
