package aro

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// Lookup implements flows.Product.
func (p *Product) Lookup(ctx context.Context, _ state.Home, query catalog.Query) (result catalog.Result, err error) {
	switch c := (lister{p}); query.List {
	case spec.ListSubscriptions:
		result.Choices, err = c.Subscriptions(ctx, query.Cloud)
	case spec.ListRegions:
		result.Choices, err = c.Regions(ctx, query)
	case spec.ListVersions:
		result.Choices, err = c.Versions(ctx, query)
	case spec.ListResourceGroups:
		result.Choices, err = c.ResourceGroups(ctx, query)
	case spec.ListDNSZones:
		result.Zones, err = c.DNSZones(ctx, query)
	case spec.ListSizes:
		result.Sizes, err = c.Sizes(ctx, query)
	case spec.ListVnets:
		result.VPCs, err = c.Vnets(ctx, query)
	}
	return result, err
}

type lister struct{ *Product }

// listed reads a list of a place, and keeps what show makes of each item.
func listed[Item, Shown any](ctx context.Context, c lister, at catalog.Query,
	read func(*azure.Client, context.Context, azure.ID) ([]Item, error), show func(Item) (Shown, bool)) (all []Shown, err error) {
	services, err := c.open(at.Cloud)
	if err != nil {
		return nil, err
	}
	items, err := provision.Read(ctx, func(ctx context.Context) ([]Item, error) {
		return read(services.azure, ctx, azure.SubscriptionID(at.Subscription))
	})
	for _, item := range items {
		if shown, ok := show(item); ok {
			all = append(all, shown)
		}
	}
	return all, err
}

func plainChoice(value string) (catalog.Choice, bool) { return catalog.Choice{Value: value}, true }

func (c lister) Subscriptions(ctx context.Context, cloud spec.AzureCloud) ([]catalog.Choice, error) {
	return listed(ctx, c, catalog.Query{Cloud: cloud}, func(client *azure.Client, ctx context.Context, _ azure.ID) ([]azure.Subscription, error) {
		all, err := client.Subscriptions(ctx)
		usual := client.Usual()
		if at := slices.IndexFunc(all, func(s azure.Subscription) bool { return strings.EqualFold(s.GUID, usual) }); at > 0 {
			all[0], all[at] = all[at], all[0]
		}
		return all, err
	}, func(s azure.Subscription) (catalog.Choice, bool) {
		return catalog.Choice{Value: s.GUID, Note: s.Name}, true
	})
}

func (c lister) Regions(ctx context.Context, at catalog.Query) ([]catalog.Choice, error) {
	regions, err := listed(ctx, c, at, (*azure.Client).Regions, func(title string) (catalog.Choice, bool) {
		return catalog.Choice{Value: spec.AzureRegion(title), Note: title}, true
	})
	slices.SortFunc(regions, func(a, b catalog.Choice) int { return cmp.Compare(a.Value, b.Value) })
	return regions, err
}

func (c lister) ResourceGroups(ctx context.Context, at catalog.Query) ([]catalog.Choice, error) {
	return listed(ctx, c, at, (*azure.Client).Groups, plainChoice)
}

func (c lister) DNSZones(ctx context.Context, at catalog.Query) ([]spec.DNSZone, error) {
	return listed(ctx, c, at, (*azure.Client).Zones, func(id azure.ID) (spec.DNSZone, bool) {
		return spec.DNSZone{Name: id.Name(), ResourceGroup: id.GroupName(), Private: id.PrivateZone()}, true
	})
}

func (c lister) Versions(ctx context.Context, at catalog.Query) ([]catalog.Choice, error) {
	return listed(ctx, c, at, func(client *azure.Client, ctx context.Context, id azure.ID) ([]string, error) {
		return client.Versions(ctx, id, at.Region)
	}, plainChoice)
}

func (c lister) Sizes(ctx context.Context, at catalog.Query) ([]spec.AzureSize, error) {
	var skus map[string]azure.SKU
	return listed(ctx, c, at, func(client *azure.Client, ctx context.Context, id azure.ID) (_ []spec.AzureSize, err error) {
		skus, err = client.SKUs(ctx, id, at.Region)
		return spec.AzureSizes(), err
	}, func(size spec.AzureSize) (spec.AzureSize, bool) {
		sku, offered := skus[size.Name]
		return size, offered && !sku.Restricted && !sku.InTooFewZones()
	})
}

func (c lister) Vnets(ctx context.Context, at catalog.Query) ([]catalog.VPC, error) {
	return listed(ctx, c, at, (*azure.Client).Networks, func(n azure.Network) (catalog.VPC, bool) {
		vnet := catalog.VPC{ID: string(n.ID), Name: n.ID.Name(), CIDR: strings.Join(n.CIDRs, ", ")}
		for _, subnet := range n.Subnets {
			vnet.Subnets = append(vnet.Subnets, catalog.Subnet{ID: string(subnet.ID), Name: subnet.ID.Name(), CIDR: strings.Join(subnet.CIDRs, ", ")})
		}
		return vnet, spec.AzureRegion(n.Region) == spec.AzureRegion(at.Region)
	})
}
