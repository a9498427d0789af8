package aro

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// checkEgress warns of a subnet that has neither routes nor a NAT gateway. With UserDefinedRouting ARO carries only its own
// traffic, and checks no routes. It is no refusal, because a gateway may advertise routes, and a cluster may need none.
func (f *preflight) checkEgress(ctx context.Context, check *flows.Check) {
	const cutOff = "so with UserDefinedRouting workloads cannot reach the internet, unless a gateway advertises a route"
	live := f.network
	if vnet, existingKey := f.vnet(); existingKey == "" {
		// The plan reports a failure to read the run's own vnet.
		live, _ = about(ctx, vnet, f.azure.Network)()
	}
	var tables []azure.ID
	for i, ask := range f.subnetAsks() {
		subnet := f.subnets[i]
		if at := slices.IndexFunc(live.Subnets, func(s azure.NetworkSubnet) bool { return s.ID.Is(subnet.ID) }); at >= 0 {
			subnet = live.Subnets[at]
		}
		fix := "run: " + updateSubnet(subnet.ID, "--route-table ROUTE_TABLE_ID")
		if !spec.IsAzureID(ask.value) {
			subnet.RouteTable, fix = cmp.Or(f.routeTableID(), subnet.RouteTable), "set azure.routeTable"
		}
		switch {
		case subnet.NATGateway != "":
		case subnet.RouteTable == "":
			check.Warn(fmt.Sprintf("the subnet %s has no route table or NAT gateway, %s; %s", subnet.ID.Name(), cutOff, fix))
		case !slices.ContainsFunc(tables, subnet.RouteTable.Is):
			tables = append(tables, subnet.RouteTable)
		}
	}
	for _, table := range tables {
		switch routes, err := about(ctx, table, f.azure.Routes)(); {
		case err != nil && !provision.Is(err, provision.Missing):
			check.Warn(fmt.Sprintf("could not read the routes of %s: %v", table.Name(), err))
		case routes == 0:
			check.Warn(fmt.Sprintf("the route table %s has no routes, %s; run: az network route-table route create --resource-group %s "+
				"--route-table-name %[1]s --name egress --address-prefix 0.0.0.0/0 --next-hop-type VirtualAppliance --next-hop-ip-address FIREWALL",
				table.Name(), cutOff, spec.ShellWord(table.GroupName())))
		}
	}
}
