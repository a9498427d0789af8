package ocm

import (
	"context"
	"maps"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Expiry keeps a run's expiry in the properties of its cluster, because a cluster's tags cannot change.
// It does not use OCM's own expiration_timestamp, which would delete the cluster and leave its roles and network.
type Expiry struct{ *Client }

// ExpiryIn contains the wanted properties. Without any, the expiry is removed.
type ExpiryIn struct {
	Cluster    string            `json:"cluster"`
	Properties map[string]string `json:"properties,omitempty"`
}

func (in ExpiryIn) Fixed() ExpiryIn { return ExpiryIn{Cluster: in.Cluster} }

func (Expiry) Name() string { return "ocm.expiry" }

func (Expiry) Traits() provision.Traits {
	return provision.Traits{Format: 2, Rewrites: []string{"properties"}}
}

func isExpiryKey(key, _ string) bool {
	return key == provision.ExpiresKey || key == provision.CreatedKey
}

// expiryProperties returns the properties of a cluster that record its expiry, or nil.
func expiryProperties(cluster *cmv1.Cluster) map[string]string {
	found := maps.Clone(cluster.Properties())
	if maps.DeleteFunc(found, func(key, value string) bool { return !isExpiryKey(key, value) }); len(found) == 0 {
		return nil
	}
	return found
}

func (k Expiry) Observe(ctx context.Context, _ bareOp, in ExpiryIn) (bareSeen, error) {
	cluster, err := get(ctx, k.cluster(in.Cluster).Get())
	if fields := provision.Diff(ExpiryIn{in.Cluster, expiryProperties(cluster)}, in); len(fields) > 0 {
		return bareSeen{Status: provision.Drifted, Fields: fields, Detail: "has a different expiry"}, err
	}
	return bareSeen{Status: provision.Ready}, err
}

// Update sends the other properties too, because a PATCH replaces all of them.
func (k Expiry) Update(ctx context.Context, _ bareOp, in ExpiryIn) error {
	cluster, err := get(ctx, k.cluster(in.Cluster).Get())
	if err != nil {
		return err
	}
	properties := map[string]string{}
	maps.Copy(properties, cluster.Properties())
	maps.DeleteFunc(properties, isExpiryKey)
	maps.Copy(properties, in.Properties)
	return write(ctx, k.cluster(in.Cluster).Update(), cmv1.NewCluster().Properties(properties))
}
