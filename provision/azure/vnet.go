package azure

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Vnet is a virtual network. A PUT drops the subnets that it leaves out.
type Vnet struct{ *Client }

// Name implements provision.Kind.
func (Vnet) Name() string { return "azure.vnet" }

// Traits describes its API to the engine.
func (Vnet) Traits() provision.Traits {
	return provision.Traits{Overwrites: true, LaggingWrites: true, Rewrites: []string{"tags"}}
}

func (c *Client) vnets(id ID) *armnetwork.VirtualNetworksClient {
	return sdk(c, id, armnetwork.NewVirtualNetworksClient)
}

func (c *Client) vnet(ctx context.Context, id ID) (armnetwork.VirtualNetwork, error) {
	reply, err := c.vnets(id).Get(ctx, id.GroupName(), id.Name(), nil)
	return reply.VirtualNetwork, err
}

// Observe implements provision.Kind.
func (k Vnet) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return observeWritten(ctx, k.Client, op, func() (resourceSeen, error) { return k.observe(ctx, op, in) })
}

func (k Vnet) observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	vnet, err := k.vnet(ctx, in.ID)
	if err != nil {
		return resourceSeen{}, err
	}
	seen, err := seenResource(op, in, val(vnet.Properties).ProvisioningState, val(vnet.Properties).ResourceGUID, vnet.Tags)
	settled := seen.Status == provision.Ready || seen.Status == provision.Drifted
	if live := readNetwork(vnet).CIDRs; settled && seen.Owner != provision.Other && !slices.Contains(live, in.CIDR) {
		seen.Status, seen.Detail = provision.Drifted, "has another range"
		seen.Fields = append(seen.Fields, provision.Field{Path: "cidr", From: strings.Join(live, ", "),
			To: strings.Join(withRange(live, in.CIDR), ", ")})
	}
	return seen, err
}

// Listed implements provision.Lister.
func (k Vnet) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	return k.inListing(ctx, in.ID)
}

// Unmanaged implements provision.Container.
func (k Vnet) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	// Pruning a tag must not change the range.
	in.CIDR = ""
	return unmanagedResourceTags(ctx, k, op, in, func(ctx context.Context) (tags, error) {
		vnet, err := k.vnet(ctx, in.ID)
		return vnet.Tags, err
	})
}

// Create implements provision.Creator.
func (k Vnet) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return beginCreate[ResourceOut](ctx, in.ID, func(ctx context.Context) error {
		_, err := k.vnets(in.ID).BeginCreateOrUpdate(unlessThere(ctx), in.ID.GroupName(), in.ID.Name(), armnetwork.VirtualNetwork{
			Location: &in.Region, Tags: toTags(op.Tags(in.Tags)),
			Properties: &armnetwork.VirtualNetworkPropertiesFormat{AddressSpace: &armnetwork.AddressSpace{AddressPrefixes: []*string{&in.CIDR}}},
		}, nil)
		return err
	})
}

// Update implements provision.Updater.
func (k Vnet) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	vnet, err := k.vnet(ctx, in.ID)
	if err != nil {
		return err
	}
	live, wanted := readNetwork(vnet).CIDRs, retagged(op, in, vnet.Tags)
	if in.CIDR == "" || slices.Contains(live, in.CIDR) || vnet.Properties == nil {
		_, err = k.vnets(in.ID).UpdateTags(ctx, in.ID.GroupName(), in.ID.Name(), wanted, nil)
		return err
	}
	vnet.Tags = wanted.Tags
	vnet.Properties.AddressSpace = &armnetwork.AddressSpace{AddressPrefixes: to.SliceOfPtrs(withRange(live, in.CIDR)...)}
	return unlessChanged(ctx, vnet.Etag, func(ctx context.Context) error {
		return beginChange(ctx, op, func(ctx context.Context) error {
			_, err := k.vnets(in.ID).BeginCreateOrUpdate(ctx, in.ID.GroupName(), in.ID.Name(), vnet, nil)
			return err
		})
	})
}

// withRange replaces the ranges that the wanted one overlaps. Any other was added by someone else, and stays.
func withRange(live []string, wanted string) []string {
	want, _ := netip.ParsePrefix(wanted)
	return append([]string{wanted}, slices.DeleteFunc(slices.Clone(live), func(text string) bool {
		prefix, _ := netip.ParsePrefix(text)
		return prefix.Overlaps(want)
	})...)
}

func retagged(op resourceOp, in ResourceIn, live tags) armnetwork.TagsObject {
	return armnetwork.TagsObject{Tags: live.with(op.Tags(in.Tags), op.Known.TagKeys)}
}

// Delete implements provision.Deleter. Azure would take subnets and peerings along, and ours are gone by now.
func (k Vnet) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	vnet, err := k.vnet(ctx, in.ID)
	p := val(vnet.Properties)
	peerings := ids(p.VirtualNetworkPeerings, func(p armnetwork.VirtualNetworkPeering) *string { return p.ID })
	if err := errors.Join(err, holding("it holds", append(subnetIDs(p.Subnets), peerings...))); err != nil {
		return false, err
	}
	return false, beginChange(ctx, op, func(ctx context.Context) error {
		_, err := k.vnets(in.ID).BeginDelete(ctx, in.ID.GroupName(), in.ID.Name(), nil)
		return err
	})
}

func subnetIDs(subnets []*armnetwork.Subnet) []ID {
	return ids(subnets, func(s armnetwork.Subnet) *string { return s.ID })
}
