package azure

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Subnet has no tags. A PUT detaches whatever it omits, such as the security group that ARO attaches.
type Subnet struct {
	*Client
	// ClusterGroup is the name of the resource group that has the machines of the run's cluster.
	ClusterGroup string
}

// SubnetIn has the subnet's range and the resources that are attached to it.
type SubnetIn struct {
	ID            ID     `json:"id"`
	CIDR          string `json:"cidr"`
	RouteTable    ID     `json:"routeTable,omitzero"`
	SecurityGroup ID     `json:"securityGroup,omitzero"`
}

// Fixed omits the route table, which changes in place.
func (in SubnetIn) Fixed() SubnetIn {
	return SubnetIn{ID: in.ID.folded(), CIDR: in.CIDR, SecurityGroup: in.SecurityGroup.folded()}
}

func (Subnet) Name() string { return "azure.subnet" }

func (Subnet) Traits() provision.Traits {
	return inNetwork(childTraits)
}

func (Subnet) Parent(in SubnetIn) string { return in.ID.Parent().Key() }

func (k Subnet) Observe(ctx context.Context, op resourceOp, in SubnetIn) (resourceSeen, error) {
	return observeNetwork(ctx, k.Client, op, in.ID, func(subnet armnetwork.Subnet) (resourceSeen, error) {
		live := readSubnet(subnet)
		seen, err := byState(op, in.ID, live.State)
		switch {
		case unaccepted(op, seen):
			checkRequestedSubnet(&seen, live, in)
		case !slices.Contains(live.CIDRs, in.CIDR):
			// The name alone does not prove ownership, because anyone can create a subnet with that name.
			seen.Owner = provision.Other
		case seen.Status == provision.Ready && in.RouteTable != "" && !in.RouteTable.Is(live.RouteTable):
			seen.Status, seen.Detail = provision.Drifted, "has a different route table"
			seen.Fields = []provision.Field{{Path: "routeTable", From: string(live.RouteTable), To: string(in.RouteTable)}}
		}
		return seen, err
	})
}

func (k Subnet) Listed(ctx context.Context, _ resourceOp, in SubnetIn) (bool, error) {
	vnet, err := get[networkSummary](ctx, k.networkURL(in.ID.Parent()))
	return slices.ContainsFunc(vnet.Properties.Subnets, func(r reference) bool { return r.ID.Is(in.ID) }), err
}

func (k Subnet) Create(ctx context.Context, _ resourceOp, in SubnetIn) (resourceSeen, error) {
	return k.beginCreate(ctx, in.ID, in.Body())
}

// Body is the request that creates the subnet.
func (in SubnetIn) Body() armnetwork.Subnet {
	properties := armnetwork.SubnetPropertiesFormat{AddressPrefix: &in.CIDR}
	if in.RouteTable != "" {
		properties.RouteTable = &armnetwork.RouteTable{ID: optional(in.RouteTable)}
	}
	if in.SecurityGroup != "" {
		properties.NetworkSecurityGroup = &armnetwork.SecurityGroup{ID: optional(in.SecurityGroup)}
	}
	return armnetwork.Subnet{Properties: &properties}
}

func (k Subnet) Update(ctx context.Context, op resourceOp, in SubnetIn) error {
	subnet, err := get[armnetwork.Subnet](ctx, k.networkURL(in.ID))
	if err != nil {
		return err
	}
	subnet.Properties = new(val(subnet.Properties))
	subnet.Properties.RouteTable = &armnetwork.RouteTable{ID: optional(in.RouteTable)}
	return k.beginUpdate(ctx, op, in.ID, subnet.Etag, subnet)
}

// Delete runs after the cluster is deleted, so anything that still has an address in the subnet is someone else's.
// It relies on Azure's refusal to detect that, because a stale read may still show the cluster's addresses.
func (k Subnet) Delete(ctx context.Context, op resourceOp, in SubnetIn) (bool, error) {
	refused := k.beginChange(ctx, op, http.MethodDelete, in.ID)
	if !provision.HasCode(refused, "InUseSubnetCannotBeDeleted") {
		return false, refused
	}
	users, err := k.users(ctx, in.ID)
	return false, cmp.Or(err, inUse("used by", users), refused)
}

// users lists the resources that have an address in a subnet.
func (k Subnet) users(ctx context.Context, id ID) (users []reference, err error) {
	subnet, err := get[armnetwork.Subnet](ctx, k.networkURL(id))
	for _, address := range val(subnet.Properties).IPConfigurations {
		users = append(users, reference{ID(val(val(address).ID)).Parent()})
	}
	return users, err
}
