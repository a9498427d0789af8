package network

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

func routeTableID(s subscription.Session) azure.ID {
	if table := s.Spec.Azure.RouteTable; table == "" || spec.IsAzureID(table) {
		return azure.ID(table)
	}
	return s.GroupID().Resource(provider+"/routeTables", s.Spec.Azure.RouteTable)
}

// CheckRouteTable checks that the spec's route table is in the cluster's region.
func CheckRouteTable(ctx context.Context, s subscription.Session) func(*flows.Check) {
	id := routeTableID(s)
	if id == "" {
		return func(*flows.Check) {}
	}
	read := provision.LaterWith(ctx, s.Azure.RouteTable, id)
	return func(check *flows.Check) {
		// A table that the spec gives by name is created if it is missing.
		if table, err := read(); spec.IsAzureID(s.Spec.Azure.RouteTable) || !provision.Is(err, provision.Missing) {
			subscription.InRegion(check, s, "azure.routeTable", id, table.Region, err)
		}
	}
}

// checkEgress warns about a subnet that has neither routes nor a NAT gateway. With UserDefinedRouting, ARO carries only its own
// traffic and does not check routes. It is only a warning, because a gateway may advertise routes and a cluster may not need any.
func checkEgress(ctx context.Context, check *flows.Check, s subscription.Session, found Found) {
	const cutOff = "so with UserDefinedRouting workloads cannot reach the internet, unless a gateway advertises a route"
	if vnet, existingKey := vnetID(s, found.Subnets); existingKey == "" {
		// The plan reports a failure to read the run's own vnet.
		found.Vnet, _ = provision.ReadWith(ctx, s.Azure.Network, vnet)
	}
	var tables []azure.ID
	for _, subnet := range found.Subnets {
		if live, exists := subnetOf(found.Vnet, subnet.ID); exists {
			subnet.NetworkSubnet = live
		}
		fix := "run: " + updateSubnet(subnet.ID, "--route-table ROUTE_TABLE_ID")
		if !subnet.existing() {
			subnet.RouteTable, fix = cmp.Or(routeTableID(s), subnet.RouteTable), "set azure.routeTable"
		}
		switch {
		case subnet.NATGateway != "":
		case subnet.RouteTable == "":
			check.Warn(fmt.Sprintf("the subnet %s has no route table or NAT gateway, %s; %s", subnet.ID.Name(), cutOff, fix))
		case !slices.ContainsFunc(tables, subnet.RouteTable.Is):
			tables = append(tables, subnet.RouteTable)
		}
	}
	for _, id := range tables {
		switch table, err := provision.ReadWith(ctx, s.Azure.RouteTable, id); {
		case err != nil && !provision.Is(err, provision.Missing):
			check.Warn(fmt.Sprintf("could not read the routes of %s: %v", id.Name(), err))
		case !table.HasRoutes:
			check.Warn(fmt.Sprintf("the route table %s has no routes, %s; run: az network route-table route create "+
				"--resource-group %s --route-table-name %[1]s --name egress --address-prefix 0.0.0.0/0 "+
				"--next-hop-type VirtualAppliance --next-hop-ip-address FIREWALL", id.Name(), cutOff, spec.ShellWord(id.GroupName())))
		}
	}
}
