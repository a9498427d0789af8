package azure

import (
	"cmp"
	"context"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Subnet has no tags. A PUT detaches what it leaves out, such as the security group that ARO gives it.
type Subnet struct{ *Client }

// SubnetIn is its range, and what is attached to it.
type SubnetIn struct {
	ID            ID     `json:"id"`
	CIDR          string `json:"cidr"`
	RouteTable    ID     `json:"routeTable,omitzero"`
	SecurityGroup ID     `json:"securityGroup,omitzero"`
}

// Fixed leaves out the route table, which changes in place.
func (in SubnetIn) Fixed() SubnetIn {
	return SubnetIn{ID: in.ID.folded(), CIDR: in.CIDR, SecurityGroup: in.SecurityGroup.folded()}
}

// Name implements provision.Kind.
func (Subnet) Name() string { return "azure.subnet" }

// Traits describes its API to the engine.
func (Subnet) Traits() provision.Traits {
	return provision.Traits{Overwrites: true, LaggingWrites: true}
}

func (c *Client) subnets(id ID) *armnetwork.SubnetsClient {
	return sdk(c, id, armnetwork.NewSubnetsClient)
}

func (c *Client) subnet(ctx context.Context, id ID) (armnetwork.Subnet, error) {
	reply, err := c.subnets(id).Get(ctx, id.GroupName(), id.Parent().Name(), id.Name(), nil)
	return reply.Subnet, err
}

// Observe implements provision.Kind.
func (k Subnet) Observe(ctx context.Context, op childOp, in SubnetIn) (childSeen, error) {
	return observeWritten(ctx, k.Client, op, func() (childSeen, error) { return k.observe(ctx, op, in) })
}

func (k Subnet) observe(ctx context.Context, op childOp, in SubnetIn) (childSeen, error) {
	subnet, err := k.subnet(ctx, in.ID)
	if err != nil {
		return childSeen{}, err
	}
	seen, err := byState(op, in.ID, val(subnet.Properties).ProvisioningState)
	switch live := readSubnet(subnet); {
	case !slices.Contains(live.CIDRs, in.CIDR):
		// Its name alone proves nothing, since anyone may have made another with it.
		seen.Owner = provision.Other
	case seen.Status == provision.Ready && in.RouteTable != "" && !in.RouteTable.Is(live.RouteTable):
		seen.Status, seen.Detail = provision.Drifted, "has another route table"
		seen.Fields = []provision.Field{{Path: "routeTable", From: string(live.RouteTable), To: string(in.RouteTable)}}
	}
	return seen, err
}

// Update implements provision.Updater.
func (k Subnet) Update(ctx context.Context, op childOp, in SubnetIn) error {
	subnet, err := k.subnet(ctx, in.ID)
	if err != nil {
		return err
	}
	properties := val(subnet.Properties)
	properties.RouteTable = &armnetwork.RouteTable{ID: optional(in.RouteTable)}
	subnet.Properties = &properties
	return unlessChanged(ctx, subnet.Etag, func(ctx context.Context) error {
		return beginChange(ctx, op, func(ctx context.Context) error {
			_, err := k.subnets(in.ID).BeginCreateOrUpdate(ctx, in.ID.GroupName(), in.ID.Parent().Name(), in.ID.Name(), subnet, nil)
			return err
		})
	})
}

// Parent implements provision.Child.
func (Subnet) Parent(in SubnetIn) string { return in.ID.Parent().Key() }

// Listed implements provision.Lister.
func (k Subnet) Listed(ctx context.Context, _ childOp, in SubnetIn) (bool, error) {
	vnet, err := k.vnet(ctx, in.ID.Parent())
	return slices.ContainsFunc(subnetIDs(val(vnet.Properties).Subnets), in.ID.Is), err
}

// Create implements provision.Creator.
func (k Subnet) Create(ctx context.Context, _ childOp, in SubnetIn) (childSeen, error) {
	properties := armnetwork.SubnetPropertiesFormat{AddressPrefix: &in.CIDR}
	if in.RouteTable != "" {
		properties.RouteTable = &armnetwork.RouteTable{ID: optional(in.RouteTable)}
	}
	if in.SecurityGroup != "" {
		properties.NetworkSecurityGroup = &armnetwork.SecurityGroup{ID: optional(in.SecurityGroup)}
	}
	return beginCreate[LastWrite](ctx, in.ID, func(ctx context.Context) error {
		_, err := k.subnets(in.ID).BeginCreateOrUpdate(unlessThere(ctx), in.ID.GroupName(), in.ID.Parent().Name(), in.ID.Name(),
			armnetwork.Subnet{Properties: &properties}, nil)
		return err
	})
}

// Delete implements provision.Deleter. The cluster is gone by now, so whatever has an address in it is someone else's.
// Azure's refusal tells that, since a stale read may still show the cluster's addresses.
func (k Subnet) Delete(ctx context.Context, op childOp, in SubnetIn) (bool, error) {
	refused := beginChange(ctx, op, func(ctx context.Context) error {
		_, err := k.subnets(in.ID).BeginDelete(ctx, in.ID.GroupName(), in.ID.Parent().Name(), in.ID.Name(), nil)
		return err
	})
	if !provision.HasCode(refused, "InUseSubnetCannotBeDeleted") {
		return false, refused
	}
	subnet, err := k.subnet(ctx, in.ID)
	users := ids(val(subnet.Properties).IPConfigurations, func(c armnetwork.IPConfiguration) *string { return optional(ID(val(c.ID)).Parent()) })
	return false, cmp.Or(err, holding("used by", users), refused)
}
