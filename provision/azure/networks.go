package azure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
)

// Network is an existing vnet.
type Network struct {
	ID      ID
	Region  string
	CIDRs   []string
	Subnets []NetworkSubnet
	// DNSServers is empty if the vnet uses Azure's own DNS.
	DNSServers []string
}

// NetworkSubnet is a subnet of an existing vnet, with the resources that are attached to it.
type NetworkSubnet struct {
	ID                                    ID
	CIDRs                                 []string
	State                                 string
	RouteTable, NATGateway, SecurityGroup ID
	// Delegations are the services that the subnet is reserved for.
	Delegations []string
	// Used counts the addresses that are taken.
	Used int
}

// Network reads a vnet.
func (c *Client) Network(ctx context.Context, id ID) (Network, error) {
	vnet, err := get[armnetwork.VirtualNetwork](ctx, c.networkURL(id))
	return readNetwork(vnet), err
}

// Networks lists a subscription's vnets.
func (c *Client) Networks(ctx context.Context, subscription ID) (all []Network, err error) {
	vnets, err := listNetwork[armnetwork.VirtualNetwork](ctx, c, subscription, "Microsoft.Network/virtualNetworks")
	for _, vnet := range vnets {
		all = append(all, readNetwork(vnet))
	}
	return all, err
}

func readNetwork(vnet armnetwork.VirtualNetwork) Network {
	p := val(vnet.Properties)
	n := Network{ID: ID(val(vnet.ID)), Region: val(vnet.Location), CIDRs: texts(val(p.AddressSpace).AddressPrefixes)}
	n.DNSServers = texts(val(p.DhcpOptions).DNSServers)
	for _, subnet := range p.Subnets {
		n.Subnets = append(n.Subnets, readSubnet(val(subnet)))
	}
	return n
}

func readSubnet(subnet armnetwork.Subnet) NetworkSubnet {
	p := val(subnet.Properties)
	s := NetworkSubnet{ID: ID(val(subnet.ID)), CIDRs: texts(append(p.AddressPrefixes, p.AddressPrefix)),
		State: string(val(p.ProvisioningState)), Used: len(p.IPConfigurations), RouteTable: ID(val(val(p.RouteTable).ID)),
		NATGateway: ID(val(val(p.NatGateway).ID)), SecurityGroup: ID(val(val(p.NetworkSecurityGroup).ID))}
	for _, delegation := range p.Delegations {
		s.Delegations = append(s.Delegations, val(val(val(delegation).Properties).ServiceName))
	}
	return s
}

func texts(from []*string) (all []string) {
	for _, text := range from {
		if text != nil {
			all = append(all, *text)
		}
	}
	return all
}

// LiveRouteTable is an existing route table.
type LiveRouteTable struct {
	Region string
	// HasRoutes ignores routes that drop traffic.
	HasRoutes bool
}

// RouteTable reads an existing route table.
func (c *Client) RouteTable(ctx context.Context, id ID) (LiveRouteTable, error) {
	table, err := get[armnetwork.RouteTable](ctx, c.networkURL(id))
	return LiveRouteTable{val(table.Location), slices.ContainsFunc(val(table.Properties).Routes, func(route *armnetwork.Route) bool {
		return !strings.EqualFold(string(val(val(val(route).Properties).NextHopType)), "None")
	})}, err
}

// TrafficRule is a rule of an existing security group.
type TrafficRule struct {
	Name           string
	Priority       int
	Allow, Inbound bool
	// Protocol is in lower case, or * for all.
	Protocol string
	// Each address is a range, a service tag or *, and each port a number, a range or *.
	Sources, Destinations, SourcePorts, Ports []string
}

// TrafficRules lists a security group's custom rules in the order in which Azure applies them.
func (c *Client) TrafficRules(ctx context.Context, id ID) (all []TrafficRule, err error) {
	group, err := get[armnetwork.SecurityGroup](ctx, c.networkURL(id))
	for _, rule := range val(group.Properties).SecurityRules {
		p := val(val(rule).Properties)
		all = append(all, TrafficRule{
			Name: val(val(rule).Name), Priority: int(val(p.Priority)), Protocol: strings.ToLower(string(val(p.Protocol))),
			Allow: strings.EqualFold(string(val(p.Access)), "Allow"), Inbound: strings.EqualFold(string(val(p.Direction)), "Inbound"),
			Sources:      texts(append(p.SourceAddressPrefixes, p.SourceAddressPrefix)),
			Destinations: texts(append(p.DestinationAddressPrefixes, p.DestinationAddressPrefix)),
			SourcePorts:  texts(append(p.SourcePortRanges, p.SourcePortRange)),
			Ports:        texts(append(p.DestinationPortRanges, p.DestinationPortRange)),
		})
	}
	slices.SortFunc(all, func(a, b TrafficRule) int { return cmp.Compare(a.Priority, b.Priority) })
	return all, err
}
