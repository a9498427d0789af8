package azure

import (
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Group is a resource group.
type Group struct{ *Client }

// Name implements provision.Kind.
func (Group) Name() string { return "azure.group" }

// Traits describes its API to the engine.
func (Group) Traits() provision.Traits {
	return provision.Traits{Overwrites: true, LaggingWrites: true, Rewrites: []string{"tags"}}
}

func (c *Client) groups(id ID) *armresources.ResourceGroupsClient {
	return sdk(c, id, armresources.NewResourceGroupsClient)
}

// Observe implements provision.Kind.
func (k Group) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	group, err := k.groups(in.ID).Get(ctx, in.ID.Name(), nil)
	if err != nil {
		return resourceSeen{}, err
	}
	if by := val(group.ManagedBy); by != "" && !op.Removing {
		return resourceSeen{}, &provision.Refusal{Reason: "is managed by " + by, Fix: "choose another resource group"}
	}
	return seenResource(op, in, val(group.Properties).ProvisioningState, nil, group.Tags)
}

// Listed implements provision.Lister.
func (k Group) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	names, err := k.Groups(ctx, in.ID.Above())
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, in.ID.Name()) }), err
}

// Unmanaged implements provision.Container.
func (k Group) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedResourceTags(ctx, k, op, in, func(ctx context.Context) (tags, error) {
		group, err := k.groups(in.ID).Get(ctx, in.ID.Name(), nil)
		return group.Tags, err
	})
}

// Create implements provision.Creator.
func (k Group) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	group, err := k.groups(in.ID).CreateOrUpdate(ctx, in.ID.Name(), armresources.ResourceGroup{Location: &in.Region, Tags: toTags(op.Tags(in.Tags))}, nil)
	if err != nil {
		return resourceSeen{}, err
	}
	return seenResource(op, in, val(group.Properties).ProvisioningState, nil, group.Tags)
}

// Update implements provision.Updater.
func (k Group) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	group, err := k.groups(in.ID).Get(ctx, in.ID.Name(), nil)
	if err == nil {
		patch := armresources.ResourceGroupPatchable{Tags: tags(group.Tags).with(op.Tags(in.Tags), op.Known.TagKeys)}
		_, err = k.groups(in.ID).Update(ctx, in.ID.Name(), patch, nil)
	}
	return err
}

// Delete implements provision.Deleter. Azure would take everything in the group along, so it must be empty.
func (k Group) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	resources, err := pages(ctx, sdk(k.Client, in.ID, armresources.NewClient).NewListByResourceGroupPager(in.ID.Name(), nil),
		func(page armresources.ClientListByResourceGroupResponse) []*armresources.GenericResourceExpanded {
			return page.Value
		})
	if err != nil {
		return false, err
	}
	var others []ID
	for _, r := range resources {
		if whose(op, r.Tags, false) != provision.Us {
			others = append(others, ID(val(r.ID)))
		}
	}
	if len(others) > 0 {
		return false, holding("it holds", others)
	}
	if len(resources) > 0 {
		// ARM's listing trails the providers, so this is most likely something that we have just seen go.
		return false, &provision.Fault{Class: provision.Lagging, Message: "Azure still lists " + val(resources[0].ID) + " in it"}
	}
	_, err = k.groups(in.ID).BeginDelete(ctx, in.ID.Name(), nil)
	return false, err
}

// Groups names a subscription's resource groups, bar those that a service manages.
func (c *Client) Groups(ctx context.Context, subscription ID) (names []string, err error) {
	groups, err := pages(ctx, c.groups(subscription).NewListPager(nil),
		func(page armresources.ResourceGroupsClientListResponse) []*armresources.ResourceGroup {
			return page.Value
		})
	for _, group := range groups {
		if val(group.ManagedBy) == "" {
			names = append(names, val(group.Name))
		}
	}
	return names, err
}

// HasGroup reports whether a resource group exists.
func (c *Client) HasGroup(ctx context.Context, id ID) (bool, error) {
	_, err := c.groups(id).Get(ctx, id.Name(), nil)
	if provision.Is(err, provision.Missing) {
		return false, nil
	}
	return err == nil, err
}
