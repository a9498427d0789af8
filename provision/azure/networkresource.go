package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// networkVersion returns the API version for a resource type of Microsoft.Network. It must match the SDK's models of that type.
func networkVersion(resourceType string) string {
	switch {
	case strings.EqualFold(resourceType, publicZoneType):
		return "2018-05-01"
	case strings.EqualFold(resourceType, privateZoneType):
		return "2024-06-01"
	default:
		return "2025-03-01"
	}
}

// networkURL returns the URL of a network or DNS resource. The SDK has a separate client for each of those types, but the requests
// differ only in the id, so their kinds share the functions below.
func (c *Client) networkURL(id ID) apiURL { return c.armURL(id, "", networkVersion(id.Type())) }

// listNetwork lists a subscription's resources of one type.
func listNetwork[Item any](ctx context.Context, c *Client, subscription ID, resourceType string) ([]Item, error) {
	return orNone(list[Item](ctx, c.armURL(subscription, "/providers/"+resourceType, networkVersion(resourceType))))
}

// observeNetwork reads a resource, has interpret describe it, and adds the result of the run's last write.
func observeNetwork[Live any](ctx context.Context, c *Client, op resourceOp, id ID, interpret func(Live) (resourceSeen, error),
) (seen resourceSeen, err error) {
	live, err := get[Live](ctx, c.networkURL(id))
	if err == nil {
		seen, err = interpret(live)
	}
	return c.withWriteResult(ctx, op, seen, err)
}

// beginCreate sends a PUT that Azure completes in the background, and refuses if someone has taken the name in the meantime.
func (c *Client) beginCreate(ctx context.Context, id ID, resource json.Marshaler) (resourceSeen, error) {
	var reply *http.Response
	err := c.networkURL(id).do(policy.WithCaptureResponse(ctx, &reply), http.MethodPut, body(resource), header("If-None-Match", "*"))
	if err != nil {
		return resourceSeen{}, err
	}
	return resourceSeen{Status: provision.Busy, CloudID: id.Key(), Detail: "creating", Out: ResourceOut{Write: operationURL(reply)}}, nil
}

// beginChange sends an update or a delete, and records the URL of its operation in the journal.
func (c *Client) beginChange(ctx context.Context, op resourceOp, method string, id ID, options ...requestOption) error {
	var reply *http.Response
	if err := c.networkURL(id).do(policy.WithCaptureResponse(ctx, &reply), method, options...); err != nil {
		return err
	}
	out := *op.Known
	out.Write = operationURL(reply)
	return op.Remember(out)
}

// beginUpdate sends a PUT of a resource that was just read. Azure refuses it if the resource has changed since, and the engine retries.
func (c *Client) beginUpdate(ctx context.Context, op resourceOp, id ID, etag *string, resource json.Marshaler) error {
	err := c.beginChange(ctx, op, http.MethodPut, id, body(resource), header("If-Match", val(etag)))
	if provision.Is(err, provision.Conflict) {
		return &provision.Fault{Class: provision.Lagging, Message: err.Error()}
	}
	return err
}

// reference is how one resource points to another.
type reference struct{ ID ID }

// networkSummary has the fields that the kinds need from a network resource of any type.
type networkSummary struct {
	Tags       tags
	Location   string
	Properties struct {
		ProvisioningState, ResourceGUID                    string
		Subnets, NetworkInterfaces, VirtualNetworkPeerings []reference
	}
}

// NetworkResource implements the network kinds that have a region and tags.
type NetworkResource struct{ *Client }

// RouteTable is created empty. The user adds the routes, and they are deleted with it.
type RouteTable struct{ NetworkResource }

func (RouteTable) Name() string { return "azure.route-table" }

// SecurityGroup is a network security group. Its rules are deleted with it.
type SecurityGroup struct{ NetworkResource }

func (SecurityGroup) Name() string { return "azure.security-group" }

func (NetworkResource) Traits() provision.Traits {
	return inNetwork(taggedTraits)
}

func (k NetworkResource) Observe(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return observeNetwork(ctx, k.Client, op, in.ID, func(live networkSummary) (resourceSeen, error) {
		seen, err := seenResource(op, in, live.Properties.ProvisioningState, live.Properties.ResourceGUID, live.Tags)
		checkRequestedRegion(op, &seen, live.Location, in)
		return seen, err
	})
}

func (k NetworkResource) Listed(ctx context.Context, _ resourceOp, in ResourceIn) (bool, error) {
	all, err := list[listedResource](ctx, k.armURL(SubscriptionID(in.ID.subscription()), "/resources", "2021-04-01"))
	return slices.ContainsFunc(all, func(r listedResource) bool { return r.ID.Is(in.ID) }), err
}

func (k NetworkResource) Unmanaged(ctx context.Context, op resourceOp, in ResourceIn) ([]provision.Unmanaged, error) {
	return unmanagedTags(ctx, k, op, in.ID, in.Tags)
}

func (k NetworkResource) Create(ctx context.Context, op resourceOp, in ResourceIn) (resourceSeen, error) {
	return k.beginCreate(ctx, in.ID, armnetwork.Resource{Location: &in.Region, Tags: toTags(op.Tags(in.Tags))})
}

func (k NetworkResource) Update(ctx context.Context, op resourceOp, in ResourceIn) error {
	return retag(ctx, k, in.ID, op.Tags(in.Tags), op.Known.TagKeys)
}

func (k NetworkResource) readTags(ctx context.Context, id ID) (tags, error) {
	live, err := get[networkSummary](ctx, k.networkURL(id))
	return live.Tags, err
}

func (k NetworkResource) writeTags(ctx context.Context, id ID, all tags) error {
	return k.networkURL(id).do(ctx, http.MethodPatch, body(armnetwork.TagsObject{Tags: all}))
}

func (k NetworkResource) Delete(ctx context.Context, op resourceOp, in ResourceIn) (bool, error) {
	return false, k.deleteUnused(ctx, op, in.ID, "used by")
}

// checkUnused fails if a resource has subnets, interfaces or peerings. The relation introduces those in the error.
func (k NetworkResource) checkUnused(ctx context.Context, id ID, relation string) error {
	live, err := get[networkSummary](ctx, k.networkURL(id))
	p := live.Properties
	return cmp.Or(err, inUse(relation, slices.Concat(p.Subnets, p.NetworkInterfaces, p.VirtualNetworkPeerings)))
}

func (k NetworkResource) deleteUnused(ctx context.Context, op resourceOp, id ID, relation string) error {
	if err := k.checkUnused(ctx, id, relation); err != nil {
		return err
	}
	return k.beginChange(ctx, op, http.MethodDelete, id)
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
