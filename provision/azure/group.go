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

func (Group) Name() string { return "azure.group" }

func (Group) Traits() provision.Traits { return taggedTraits }

func groupsAPI(c *Client, id ID) *armresources.ResourceGroupsClient {
	return sdk(c, id, armresources.NewResourceGroupsClient)
}

func (k Group) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	group, err := groupsAPI(k.Client, in.ID).Get(ctx, in.ID.Name(), nil)
	if err != nil {
		return resourceSeen{}, err
	}
	if by := val(group.ManagedBy); by != "" && !op.Removing {
		return resourceSeen{}, &provision.Refusal{Reason: "is managed by " + by, Fix: "choose another resource group"}
	}
	return seenResource(op, in, val(val(group.Properties).ProvisioningState), "", group.Tags)
}

func (k Group) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	names, err := k.Groups(ctx, in.ID.Above())
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, in.ID.Name()) }), err
}

func (k Group) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	group, err := groupsAPI(k.Client, in.ID).CreateOrUpdate(ctx, in.ID.Name(),
		armresources.ResourceGroup{Location: &in.Region, Tags: toTags(op.Tags(in.Tags))}, nil)
	if err != nil {
		return resourceSeen{}, err
	}
	return seenResource(op, in, val(val(group.Properties).ProvisioningState), "", group.Tags)
}

func (k Group) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	return retag(ctx, k, in.ID, op.Tags(in.Tags), op.Known.TagKeys)
}

func (k Group) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedTags(ctx, k, op, in.ID, in.Tags)
}

func (k Group) readTags(ctx context.Context, id ID) (tags, error) {
	group, err := groupsAPI(k.Client, id).Get(ctx, id.Name(), nil)
	return group.Tags, err
}

func (k Group) writeTags(ctx context.Context, id ID, all tags) error {
	_, err := groupsAPI(k.Client, id).Update(ctx, id.Name(), armresources.ResourceGroupPatchable{Tags: all}, nil)
	return err
}

// Delete requires an empty group, because Azure would delete everything in it.
func (k Group) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	resources, err := pages(ctx, sdk(k.Client, in.ID, armresources.NewClient).NewListByResourceGroupPager(in.ID.Name(), nil),
		func(page armresources.ClientListByResourceGroupResponse) []*armresources.GenericResourceExpanded {
			return page.Value
		})
	if err != nil {
		return false, err
	}
	var others []reference
	for _, r := range resources {
		if ownerOf(op, r.Tags, false) != provision.Us {
			others = append(others, reference{ID(val(r.ID))})
		}
	}
	if len(others) > 0 {
		return false, inUse("contains", others)
	}
	if len(resources) > 0 {
		// ARM's listing lags behind the providers, so this is most likely a resource that was just deleted.
		return false, &provision.Fault{Class: provision.Lagging, Message: "Azure still lists " + val(resources[0].ID) + " in the group"}
	}
	_, err = groupsAPI(k.Client, in.ID).BeginDelete(ctx, in.ID.Name(), nil)
	return false, err
}

// Groups lists the names of a subscription's resource groups, except those that a service manages.
func (c *Client) Groups(ctx context.Context, subscription ID) (names []string, err error) {
	groups, err := pages(ctx, groupsAPI(c, subscription).NewListPager(nil),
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
	_, err := groupsAPI(c, id).Get(ctx, id.Name(), nil)
	if provision.Is(err, provision.Missing) {
		return false, nil
	}
	return err == nil, err
}
