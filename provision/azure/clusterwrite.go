package azure

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	aro "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/redhatopenshift/armredhatopenshift"

	"github.com/shiftwiz/shiftwiz/provision"
)

// uncertainSecret is the mark of a cluster that may or may not have accepted a new secret.
const uncertainSecret = "unknown"

func (k Cluster) principal(in ClusterIn) (*aro.ServicePrincipalProfile, error) {
	secret, err := k.ClientSecret(in.SecretMark)
	return &aro.ServicePrincipalProfile{ClientID: &in.ClientID, ClientSecret: k.send(secret)}, err
}

func (k Cluster) Create(ctx context.Context, op clusterOp, in ClusterIn) (clusterSeen, error) {
	var err error
	if k.Version != nil && strings.Count(in.Version, ".") != 2 {
		if in.Version, err = k.resolveVersion(ctx, in); err != nil {
			return clusterSeen{}, err
		}
	}
	p := in.properties()
	p.ClusterProfile.PullSecret = k.send(k.PullSecret)
	if p.ServicePrincipalProfile, err = k.principal(in); err != nil {
		return clusterSeen{}, &provision.Fault{Class: provision.Permanent, Message: err.Error()}
	}
	var reply *http.Response
	_, err = clustersAPI(k.Client, in.ID).BeginCreateOrUpdate(policy.WithCaptureResponse(ctx, &reply), in.ID.GroupName(), in.ID.Name(),
		aro.OpenShiftCluster{Location: &in.Region, Tags: toTags(op.Tags(in.Tags)), Properties: p}, nil)
	if err != nil {
		return clusterSeen{}, err
	}
	var accepted aro.OpenShiftCluster
	_ = runtime.UnmarshalAsJSON(reply, &accepted) // The write was accepted, and a later read has all that the body does.
	out := ClusterOut{ID: in.ID, SecretMark: in.SecretMark, PullSecretMark: in.PullSecretMark, Operation: operationURL(reply),
		Version: cmp.Or(val(val(val(accepted.Properties).ClusterProfile).Version), in.Version)}
	_, out.TagKeys = tags{}.drift(op.Tags(in.Tags), nil)
	return clusterSeen{Status: provision.Busy, Owner: provision.Us, Out: out, CloudID: in.ID.Key(), Detail: "installing"}, nil
}

func (k Cluster) resolveVersion(ctx context.Context, in ClusterIn) (string, error) {
	offered, err := k.Versions(ctx, in.ID, in.Region)
	if err != nil {
		return "", err
	}
	if len(offered) == 0 {
		return "", &provision.Fault{Class: provision.Lagging, Message: "ARO lists no versions in " + in.Region}
	}
	version, err := k.Version(offered)
	if err != nil {
		return "", &provision.Fault{Class: provision.Permanent, Message: err.Error()}
	}
	return version, nil
}

// Update sends only what changes, because ARO compares every other field, including the ingress profiles, with its own copy.
func (k Cluster) Update(ctx context.Context, op clusterOp, in ClusterIn) error {
	live, err := k.get(ctx, in.ID)
	if err != nil {
		return err
	}
	out := *op.Known
	patch := aro.OpenShiftClusterUpdate{Tags: tags(live.Tags).with(op.Tags(in.Tags), out.TagKeys)}
	if in.OutboundIPs > 0 {
		// The number is sent even if it seems unchanged, because the read may be older than the last update.
		patch.Properties = &aro.OpenShiftClusterProperties{NetworkProfile: &aro.NetworkProfile{LoadBalancerProfile: in.loadBalancer()}}
	}
	if len(principalDrift(in, out, live)) > 0 {
		patch.Properties = cmp.Or(patch.Properties, &aro.OpenShiftClusterProperties{})
		if patch.Properties.ServicePrincipalProfile, err = k.principal(in); err != nil {
			return err
		}
		// Otherwise, after a lost reply, a spec that returns to the old secret would appear to be applied.
		out.SecretMark = uncertainSecret
		if err := op.Remember(out); err != nil {
			return err
		}
		out.SendingMark = in.SecretMark
	}
	var reply *http.Response
	if err := k.patch(policy.WithCaptureResponse(ctx, &reply), in.ID, patch); err != nil {
		return err
	}
	out.Operation = operationURL(reply)
	return op.Remember(out)
}

func (k Cluster) Unmanaged(ctx context.Context, op clusterOp, in ClusterIn) ([]provision.Unmanaged, error) {
	return unmanagedTags(ctx, k, op, in.ID, in.Tags)
}

func (k Cluster) readTags(ctx context.Context, id ID) (tags, error) {
	live, err := k.get(ctx, id)
	return live.Tags, err
}

func (k Cluster) writeTags(ctx context.Context, id ID, all tags) error {
	return k.patch(ctx, id, aro.OpenShiftClusterUpdate{Tags: all})
}

func (k Cluster) patch(ctx context.Context, id ID, update aro.OpenShiftClusterUpdate) error {
	_, err := clustersAPI(k.Client, id).BeginUpdate(ctx, id.GroupName(), id.Name(), update, nil)
	return err
}

func (k Cluster) Delete(ctx context.Context, op clusterOp, in ClusterIn) (bool, error) {
	out := *op.Known
	var reply *http.Response
	_, err := clustersAPI(k.Client, in.ID).BeginDelete(policy.WithCaptureResponse(ctx, &reply), in.ID.GroupName(), in.ID.Name(), nil)
	if err != nil || reply.StatusCode == http.StatusNoContent {
		return true, err
	}
	out.Operation = operationURL(reply)
	return false, op.Remember(out)
}
