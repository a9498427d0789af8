package azure

import (
	"context"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// SecurityGroup is a network security group. Its rules go with it.
type SecurityGroup struct{ *Client }

// Name implements provision.Kind.
func (SecurityGroup) Name() string { return "azure.security-group" }

// Traits describes its API to the engine.
func (SecurityGroup) Traits() provision.Traits {
	return provision.Traits{Overwrites: true, LaggingWrites: true, Rewrites: []string{"tags"}}
}

func (c *Client) securityGroups(id ID) *armnetwork.SecurityGroupsClient {
	return sdk(c, id, armnetwork.NewSecurityGroupsClient)
}

func (k SecurityGroup) get(ctx context.Context, id ID) (tags, armnetwork.SecurityGroupPropertiesFormat, error) {
	group, err := k.securityGroups(id).Get(ctx, id.GroupName(), id.Name(), nil)
	return group.Tags, val(group.Properties), err
}

// Observe implements provision.Kind.
func (k SecurityGroup) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return observeWritten(ctx, k.Client, op, func() (resourceSeen, error) { return k.observe(ctx, op, in) })
}

func (k SecurityGroup) observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	live, p, err := k.get(ctx, in.ID)
	if err != nil {
		return resourceSeen{}, err
	}
	return seenResource(op, in, p.ProvisioningState, p.ResourceGUID, live)
}

// Listed implements provision.Lister.
func (k SecurityGroup) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	return k.inListing(ctx, in.ID)
}

// Unmanaged implements provision.Container.
func (k SecurityGroup) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedResourceTags(ctx, k, op, in, func(ctx context.Context) (tags, error) {
		live, _, err := k.get(ctx, in.ID)
		return live, err
	})
}

// Create implements provision.Creator.
func (k SecurityGroup) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return beginCreate[ResourceOut](ctx, in.ID, func(ctx context.Context) error {
		_, err := k.securityGroups(in.ID).BeginCreateOrUpdate(unlessThere(ctx), in.ID.GroupName(), in.ID.Name(),
			armnetwork.SecurityGroup{Location: &in.Region, Tags: toTags(op.Tags(in.Tags))}, nil)
		return err
	})
}

// Update implements provision.Updater.
func (k SecurityGroup) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	live, _, err := k.get(ctx, in.ID)
	if err == nil {
		_, err = k.securityGroups(in.ID).UpdateTags(ctx, in.ID.GroupName(), in.ID.Name(), retagged(op, in, live), nil)
	}
	return err
}

// Delete implements provision.Deleter.
func (k SecurityGroup) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	_, p, err := k.get(ctx, in.ID)
	interfaces := ids(p.NetworkInterfaces, func(i armnetwork.Interface) *string { return i.ID })
	if err := errors.Join(err, holding("used by", append(subnetIDs(p.Subnets), interfaces...))); err != nil {
		return false, err
	}
	return false, beginChange(ctx, op, func(ctx context.Context) error {
		_, err := k.securityGroups(in.ID).BeginDelete(ctx, in.ID.GroupName(), in.ID.Name(), nil)
		return err
	})
}
