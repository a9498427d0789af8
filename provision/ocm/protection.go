package ocm

import (
	"context"
	"fmt"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Protection is a cluster's delete protection.
type Protection struct{ *Client }

// ProtectionIn says whether delete protection must be enabled.
type ProtectionIn struct {
	Cluster string `json:"cluster"`
	Enabled bool   `json:"deleteProtection"`
}

func (in ProtectionIn) Fixed() ProtectionIn { return ProtectionIn{Cluster: in.Cluster} }

// Protected reports whether the service would refuse to delete a cluster.
func (c *Client) Protected(ctx context.Context, cluster string) (bool, error) {
	protection, err := get(ctx, c.cluster(cluster).DeleteProtection().Get())
	return protection.Enabled(), err
}

func (Protection) Name() string { return "ocm.delete-protection" }

func (Protection) Traits() provision.Traits {
	return provision.Traits{Rewrites: []string{"deleteProtection"}}
}

func (k Protection) Observe(ctx context.Context, _ bareOp, in ProtectionIn) (bareSeen, error) {
	enabled, err := k.Protected(ctx, in.Cluster)
	if enabled == in.Enabled {
		return bareSeen{Status: provision.Ready}, err
	}
	return bareSeen{Status: provision.Drifted, Detail: fmt.Sprintf("is set to %t", enabled),
		Fields: provision.Diff(ProtectionIn{Cluster: in.Cluster, Enabled: enabled}, in)}, err
}

func (k Protection) Update(ctx context.Context, _ bareOp, in ProtectionIn) error {
	return write(ctx, k.cluster(in.Cluster).DeleteProtection().Update(), cmv1.NewDeleteProtection().Enabled(in.Enabled))
}
