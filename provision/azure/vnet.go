package azure

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Vnet is a virtual network. A PUT deletes the subnets that it omits.
type Vnet struct{ NetworkResource }

func (Vnet) Name() string { return "azure.vnet" }

func (k Vnet) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return observeNetwork(ctx, k.Client, op, in.ID, func(vnet armnetwork.VirtualNetwork) (resourceSeen, error) {
		p, live := val(vnet.Properties), readNetwork(vnet).CIDRs
		seen, err := seenResource(op, in, string(val(p.ProvisioningState)), val(p.ResourceGUID), vnet.Tags)
		settled := seen.Status == provision.Ready || seen.Status == provision.Drifted
		if settled && seen.Owner != provision.Other && !slices.Contains(live, in.CIDR) {
			seen.Status, seen.Detail = provision.Drifted, "has a different address range"
			seen.Fields = append(seen.Fields, provision.Field{Path: "cidr", From: strings.Join(live, ", "),
				To: strings.Join(withRange(live, in.CIDR), ", ")})
		}
		checkRequestedRegion(op, &seen, val(vnet.Location), in)
		return seen, err
	})
}

// Properties are those of a new network resource. Only a vnet has any.
func (in ResourceIn) Properties() (p armnetwork.VirtualNetworkPropertiesFormat) {
	if in.CIDR != "" {
		p.AddressSpace = &armnetwork.AddressSpace{AddressPrefixes: []*string{&in.CIDR}}
	}
	return p
}

func (k Vnet) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return k.beginCreate(ctx, in.ID, armnetwork.VirtualNetwork{Location: &in.Region,
		Tags: toTags(op.Tags(in.Tags)), Properties: new(in.Properties())})
}

func (k Vnet) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	vnet, err := get[armnetwork.VirtualNetwork](ctx, k.networkURL(in.ID))
	if err != nil {
		return err
	}
	vnet.Tags = tags(vnet.Tags).with(op.Tags(in.Tags), op.Known.TagKeys)
	live := readNetwork(vnet).CIDRs
	if in.CIDR == "" || slices.Contains(live, in.CIDR) || vnet.Properties == nil {
		return k.writeTags(ctx, in.ID, vnet.Tags)
	}
	vnet.Properties.AddressSpace = &armnetwork.AddressSpace{AddressPrefixes: to.SliceOfPtrs(withRange(live, in.CIDR)...)}
	return k.beginUpdate(ctx, op, in.ID, vnet.Etag, vnet)
}

// withRange replaces the ranges that overlap the wanted range. It keeps the others, which someone else has added.
func withRange(live []string, wanted string) []string {
	want, _ := netip.ParsePrefix(wanted)
	return append([]string{wanted}, slices.DeleteFunc(slices.Clone(live), func(text string) bool {
		prefix, _ := netip.ParsePrefix(text)
		return prefix.Overlaps(want)
	})...)
}

// Delete refuses a vnet that has subnets or peerings, because Azure would delete those too. The run's own subnets are deleted first.
func (k Vnet) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	return false, k.deleteUnused(ctx, op, in.ID, "contains")
}
