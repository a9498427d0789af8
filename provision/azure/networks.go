package azure

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
)

// Network is an existing vnet.
type Network struct {
	ID      ID
	Region  string
	CIDRs   []string
	Subnets []NetworkSubnet
}

// NetworkSubnet is one of its subnets, with what is attached to it.
type NetworkSubnet struct {
	ID                                    ID
	CIDRs                                 []string
	State                                 string
	RouteTable, NATGateway, SecurityGroup ID
}

// Network reads a vnet.
func (c *Client) Network(ctx context.Context, id ID) (Network, error) {
	vnet, err := c.vnet(ctx, id)
	return readNetwork(vnet), err
}

// Networks lists a subscription's vnets.
func (c *Client) Networks(ctx context.Context, subscription ID) (all []Network, err error) {
	vnets, err := orNone(pages(ctx, c.vnets(subscription).NewListAllPager(nil),
		func(page armnetwork.VirtualNetworksClientListAllResponse) []*armnetwork.VirtualNetwork {
			return page.Value
		}))
	for _, vnet := range vnets {
		all = append(all, readNetwork(vnet))
	}
	return all, err
}

func readNetwork(vnet armnetwork.VirtualNetwork) Network {
	p := val(vnet.Properties)
	n := Network{ID: ID(val(vnet.ID)), Region: val(vnet.Location), CIDRs: texts(val(p.AddressSpace).AddressPrefixes)}
	for _, subnet := range p.Subnets {
		n.Subnets = append(n.Subnets, readSubnet(val(subnet)))
	}
	return n
}

func readSubnet(subnet armnetwork.Subnet) NetworkSubnet {
	p := val(subnet.Properties)
	return NetworkSubnet{ID: ID(val(subnet.ID)), CIDRs: texts(append(p.AddressPrefixes, p.AddressPrefix)), State: string(val(p.ProvisioningState)),
		RouteTable: ID(val(val(p.RouteTable).ID)), NATGateway: ID(val(val(p.NatGateway).ID)), SecurityGroup: ID(val(val(p.NetworkSecurityGroup).ID))}
}

func texts(from []*string) (all []string) {
	for _, text := range from {
		if text != nil {
			all = append(all, *text)
		}
	}
	return all
}

// RouteTableRegion is where an existing route table is.
func (c *Client) RouteTableRegion(ctx context.Context, id ID) (string, error) {
	table, err := c.routeTables(id).Get(ctx, id.GroupName(), id.Name(), nil)
	return val(table.Location), err
}

// EncryptionSetRegion is where an existing disk encryption set is.
func (c *Client) EncryptionSetRegion(ctx context.Context, id ID) (string, error) {
	set, err := call[struct{ Location string }](ctx, c.arm, http.MethodGet, c.armURL(id, "", "2023-10-02"))
	return set.Location, err
}
