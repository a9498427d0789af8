package aro

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Catalog gives the wizard its lists.
func (p *Product) Catalog() questions.AzureCatalog { return catalog{p} }

type catalog struct{ *Product }

// listed reads a list of a place, and keeps what show makes of each item.
func listed[Item, Shown any](ctx context.Context, c catalog, at questions.AzurePlace,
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

func plainChoice(value string) (questions.Choice, bool) { return questions.Choice{Value: value}, true }

func (c catalog) Subscriptions(ctx context.Context, cloud spec.AzureCloud) ([]questions.Choice, error) {
	return listed(ctx, c, questions.AzurePlace{Cloud: cloud}, func(client *azure.Client, ctx context.Context, _ azure.ID) ([]azure.Subscription, error) {
		all, err := client.Subscriptions(ctx)
		usual := client.Usual()
		if at := slices.IndexFunc(all, func(s azure.Subscription) bool { return strings.EqualFold(s.GUID, usual) }); at > 0 {
			all[0], all[at] = all[at], all[0]
		}
		return all, err
	}, func(s azure.Subscription) (questions.Choice, bool) {
		return questions.Choice{Value: s.GUID, Note: s.Name}, true
	})
}

func (c catalog) Regions(ctx context.Context, at questions.AzurePlace) ([]questions.Choice, error) {
	regions, err := listed(ctx, c, at, (*azure.Client).Regions, func(title string) (questions.Choice, bool) {
		return questions.Choice{Value: spec.AzureRegion(title), Note: title}, true
	})
	slices.SortFunc(regions, func(a, b questions.Choice) int { return cmp.Compare(a.Value, b.Value) })
	return regions, err
}

func (c catalog) ResourceGroups(ctx context.Context, at questions.AzurePlace) ([]questions.Choice, error) {
	return listed(ctx, c, at, (*azure.Client).Groups, plainChoice)
}

func (c catalog) DNSZones(ctx context.Context, at questions.AzurePlace) ([]spec.DNSZone, error) {
	return listed(ctx, c, at, (*azure.Client).Zones, func(id azure.ID) (spec.DNSZone, bool) {
		return spec.DNSZone{Name: id.Name(), ResourceGroup: id.GroupName(), Private: id.PrivateZone()}, true
	})
}

func (c catalog) Versions(ctx context.Context, at questions.AzurePlace) ([]questions.Choice, error) {
	return listed(ctx, c, at, func(client *azure.Client, ctx context.Context, id azure.ID) ([]string, error) {
		return client.Versions(ctx, id, at.Region)
	}, plainChoice)
}

func (c catalog) Sizes(ctx context.Context, at questions.AzurePlace) ([]spec.AzureSize, error) {
	var skus map[string]azure.SKU
	return listed(ctx, c, at, func(client *azure.Client, ctx context.Context, id azure.ID) (_ []spec.AzureSize, err error) {
		skus, err = client.SKUs(ctx, id, at.Region)
		return spec.AzureSizes(), err
	}, func(size spec.AzureSize) (spec.AzureSize, bool) {
		sku, offered := skus[size.Name]
		return size, offered && !sku.Restricted && !sku.InTooFewZones()
	})
}

func (c catalog) Vnets(ctx context.Context, at questions.AzurePlace) ([]questions.VPC, error) {
	return listed(ctx, c, at, (*azure.Client).Networks, func(n azure.Network) (questions.VPC, bool) {
		vnet := questions.VPC{ID: string(n.ID), Name: n.ID.Name(), CIDR: strings.Join(n.CIDRs, ", ")}
		for _, subnet := range n.Subnets {
			vnet.Subnets = append(vnet.Subnets, questions.Subnet{ID: string(subnet.ID), Name: subnet.ID.Name(), CIDR: strings.Join(subnet.CIDRs, ", ")})
		}
		return vnet, spec.AzureRegion(n.Region) == spec.AzureRegion(at.Region)
	})
}
