package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// networkVersion is the API version of armnetwork's models. The SDK has a separate client for each network resource type, but the
// requests differ only in the id, so the network kinds share the functions below.
const networkVersion = "2025-03-01"

func getNetwork[Reply any](ctx context.Context, c *Client, id ID) (Reply, error) {
	return call[Reply](ctx, c.arm, http.MethodGet, c.armURL(id, "", networkVersion))
}

// networkWrite prepares a request that changes a network resource.
func networkWrite(c *Client, method string, id ID, options ...requestOption) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := call[provision.None](ctx, c.arm, method, c.armURL(id, "", networkVersion), options...)
		return err
	}
}

// observeNetwork reads a resource, has interpret describe it, and adds the result of the run's last write.
func observeNetwork[Live, Out any, P withLastWrite[Out]](ctx context.Context, c *Client, op provision.Op[Out], id ID,
	interpret func(Live) (provision.Observation[Out], error),
) (seen provision.Observation[Out], err error) {
	live, err := getNetwork[Live](ctx, c, id)
	if err == nil {
		seen, err = interpret(live)
	}
	return withWriteResult[Out, P](ctx, c, op, seen, err)
}

// putNew prepares a PUT that Azure refuses if someone has taken the name in the meantime.
func putNew(c *Client, id ID, resource json.Marshaler) func(context.Context) error {
	return networkWrite(c, http.MethodPut, id, body(resource), header("If-None-Match", "*"))
}

// putUnchanged prepares a PUT of a resource that was just read. Azure refuses it if the resource has changed since, and the engine retries.
func putUnchanged(c *Client, id ID, etag *string, resource json.Marshaler) func(context.Context) error {
	return func(ctx context.Context) error {
		err := networkWrite(c, http.MethodPut, id, body(resource), header("If-Match", val(etag)))(ctx)
		if provision.Is(err, provision.Conflict) {
			return &provision.Fault{Class: provision.Lagging, Message: err.Error()}
		}
		return err
	}
}

// reference is how one resource points to another.
type reference struct{ ID ID }

// networkSummary has the fields that the kinds need from a network resource of any type.
type networkSummary struct {
	Tags       tags
	Properties struct {
		ProvisioningState, ResourceGUID                    string
		Subnets, NetworkInterfaces, VirtualNetworkPeerings []reference
	}
}

// NetworkResource implements the kinds whose only inputs are a region and tags.
type NetworkResource struct{ *Client }

// RouteTable is created empty. The user adds the routes, and they are deleted with it.
type RouteTable struct{ NetworkResource }

func (RouteTable) Name() string { return "azure.route-table" }

// SecurityGroup is a network security group. Its rules are deleted with it.
type SecurityGroup struct{ NetworkResource }

func (SecurityGroup) Name() string { return "azure.security-group" }

func (NetworkResource) Traits() provision.Traits { return taggedTraits }

func (k NetworkResource) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return observeNetwork(ctx, k.Client, op, in.ID, func(live networkSummary) (resourceSeen, error) {
		return seenResource(op, in, live.Properties.ProvisioningState, live.Properties.ResourceGUID, live.Tags)
	})
}

func (k NetworkResource) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	all, err := list[tracked](ctx, k.arm, k.armURL(SubscriptionID(in.ID.subscription()), "/resources", "2021-04-01"))
	return slices.ContainsFunc(all, func(r tracked) bool { return r.ID.Is(in.ID) }), err
}

func (k NetworkResource) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedTags(ctx, k, op, in.ID, in.Tags)
}

func (k NetworkResource) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	resource := armnetwork.Resource{Location: &in.Region, Tags: toTags(op.Tags(in.Tags))}
	return beginCreate[ResourceOut](ctx, in.ID, putNew(k.Client, in.ID, resource))
}

func (k NetworkResource) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	return retag(ctx, k, in.ID, op.Tags(in.Tags), op.Known.TagKeys)
}

func (k NetworkResource) readTags(ctx context.Context, id ID) (tags, error) {
	live, err := getNetwork[networkSummary](ctx, k.Client, id)
	return live.Tags, err
}

func (k NetworkResource) writeTags(ctx context.Context, id ID, all tags) error {
	return networkWrite(k.Client, http.MethodPatch, id, body(armnetwork.TagsObject{Tags: all}))(ctx)
}

func (k NetworkResource) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	return false, k.deleteUnused(ctx, op, in.ID, "used by")
}

// deleteUnused deletes a resource that has no subnets, interfaces or peerings. The relation introduces those in the error.
func (k NetworkResource) deleteUnused(ctx context.Context, op resourceOp, id ID, relation string) error {
	live, err := getNetwork[networkSummary](ctx, k.Client, id)
	p := live.Properties
	if err := cmp.Or(err, inUse(relation, slices.Concat(p.Subnets, p.NetworkInterfaces, p.VirtualNetworkPeerings))); err != nil {
		return err
	}
	return beginChange(ctx, op, networkWrite(k.Client, http.MethodDelete, id))
}

// Existing is a resource that the spec names by id and that preflight has read. It is recorded in the journal so that the run
// that created it can tell that it is in use.
type Existing struct{}

// ExistingIn identifies the resource.
type ExistingIn struct {
	ID ID `json:"id"`
}

func (Existing) Name() string { return "azure.existing" }

func (Existing) Observe(_ context.Context, _ plainOp, in ExistingIn) (plainSeen, error) {
	return plainSeen{Status: provision.Ready, Owner: provision.Other, CloudID: in.ID.Key()}, nil
}
