package azure

import (
	"context"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// RouteTable is made empty, for the user's routes, and they go with it.
type RouteTable struct{ *Client }

// Name implements provision.Kind.
func (RouteTable) Name() string { return "azure.route-table" }

// Traits describes its API to the engine.
func (RouteTable) Traits() provision.Traits {
	return provision.Traits{Overwrites: true, LaggingWrites: true, Rewrites: []string{"tags"}}
}

func (c *Client) routeTables(id ID) *armnetwork.RouteTablesClient {
	return sdk(c, id, armnetwork.NewRouteTablesClient)
}

// Observe implements provision.Kind.
func (k RouteTable) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return observeWritten(ctx, k.Client, op, func() (resourceSeen, error) { return k.observe(ctx, op, in) })
}

func (k RouteTable) observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	table, err := k.routeTables(in.ID).Get(ctx, in.ID.GroupName(), in.ID.Name(), nil)
	if err != nil {
		return resourceSeen{}, err
	}
	return seenResource(op, in, val(table.Properties).ProvisioningState, val(table.Properties).ResourceGUID, table.Tags)
}

// Listed implements provision.Lister.
func (k RouteTable) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	return k.inListing(ctx, in.ID)
}

// Unmanaged implements provision.Container.
func (k RouteTable) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedResourceTags(ctx, k, op, in, func(ctx context.Context) (tags, error) {
		table, err := k.routeTables(in.ID).Get(ctx, in.ID.GroupName(), in.ID.Name(), nil)
		return table.Tags, err
	})
}

// Create implements provision.Creator.
func (k RouteTable) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return beginCreate[ResourceOut](ctx, in.ID, func(ctx context.Context) error {
		_, err := k.routeTables(in.ID).BeginCreateOrUpdate(unlessThere(ctx), in.ID.GroupName(), in.ID.Name(),
			armnetwork.RouteTable{Location: &in.Region, Tags: toTags(op.Tags(in.Tags))}, nil)
		return err
	})
}

// Update implements provision.Updater.
func (k RouteTable) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	table, err := k.routeTables(in.ID).Get(ctx, in.ID.GroupName(), in.ID.Name(), nil)
	if err == nil {
		_, err = k.routeTables(in.ID).UpdateTags(ctx, in.ID.GroupName(), in.ID.Name(), retagged(op, in, table.Tags), nil)
	}
	return err
}

// Delete implements provision.Deleter.
func (k RouteTable) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	table, err := k.routeTables(in.ID).Get(ctx, in.ID.GroupName(), in.ID.Name(), nil)
	if err := errors.Join(err, holding("used by", subnetIDs(val(table.Properties).Subnets))); err != nil {
		return false, err
	}
	return false, beginChange(ctx, op, func(ctx context.Context) error {
		_, err := k.routeTables(in.ID).BeginDelete(ctx, in.ID.GroupName(), in.ID.Name(), nil)
		return err
	})
}
