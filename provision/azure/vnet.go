package azure

import (
	"context"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Vnet is a virtual network. A second PUT would drop its subnets.
type Vnet struct{ *Client }

// Name implements provision.Kind.
func (Vnet) Name() string { return "azure.vnet" }

// Traits describes its API to the engine.
func (Vnet) Traits() provision.Traits { return provision.Traits{Overwrites: true} }

func (c *Client) vnets(id ID) *armnetwork.VirtualNetworksClient {
	return sdk(c, id, armnetwork.NewVirtualNetworksClient)
}

func (c *Client) vnet(ctx context.Context, id ID) (armnetwork.VirtualNetwork, error) {
	reply, err := c.vnets(id).Get(ctx, id.GroupName(), id.Name(), nil)
	return reply.VirtualNetwork, err
}

// Observe implements provision.Kind.
func (k Vnet) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	vnet, err := k.vnet(ctx, in.ID)
	if err != nil {
		return resourceSeen{}, err
	}
	return seenResource(op, in, val(vnet.Properties).ProvisioningState, val(vnet.Properties).ResourceGUID, vnet.Tags)
}

// Listed implements provision.Lister.
func (k Vnet) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	return k.inListing(ctx, in.ID)
}

// Unmanaged implements provision.Container.
func (k Vnet) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedResourceTags(ctx, k, op, in, func(ctx context.Context) (tags, error) {
		vnet, err := k.vnet(ctx, in.ID)
		return vnet.Tags, err
	})
}

// Create implements provision.Creator.
func (k Vnet) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	_, err := k.vnets(in.ID).BeginCreateOrUpdate(unlessThere(ctx), in.ID.GroupName(), in.ID.Name(), armnetwork.VirtualNetwork{
		Location: &in.Region, Tags: toTags(op.Tags(in.Tags)),
		Properties: &armnetwork.VirtualNetworkPropertiesFormat{AddressSpace: &armnetwork.AddressSpace{AddressPrefixes: []*string{&in.CIDR}}},
	}, nil)
	return accepted[ResourceOut](in.ID, err)
}

// Update implements provision.Updater.
func (k Vnet) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	vnet, err := k.vnet(ctx, in.ID)
	if err == nil {
		_, err = k.vnets(in.ID).UpdateTags(ctx, in.ID.GroupName(), in.ID.Name(), retagged(op, in, vnet.Tags), nil)
	}
	return err
}

func retagged(op resourceOp, in ResourceIn, live tags) armnetwork.TagsObject {
	return armnetwork.TagsObject{Tags: live.with(op.Tags(in.Tags), op.Known.TagKeys)}
}

// Delete implements provision.Deleter. Azure would take subnets and peerings along, and ours are gone by now.
func (k Vnet) Delete(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	vnet, err := k.vnet(ctx, in.ID)
	p := val(vnet.Properties)
	peerings := ids(p.VirtualNetworkPeerings, func(p armnetwork.VirtualNetworkPeering) *string { return p.ID })
	if err := errors.Join(err, holding("it holds", append(subnetIDs(p.Subnets), peerings...))); err != nil {
		return false, err
	}
	_, err = k.vnets(in.ID).BeginDelete(ctx, in.ID.GroupName(), in.ID.Name(), nil)
	return false, err
}

func subnetIDs(subnets []*armnetwork.Subnet) []ID {
	return ids(subnets, func(s armnetwork.Subnet) *string { return s.ID })
}
