package ocm

import (
	"cmp"
	"context"
)

// Tenant is a cluster, and what it stands on.
type Tenant struct {
	ID, Name string
	Issuer   string
	// Uses are role ARNs, the OIDC config's id, an access key's id, and subnet ids.
	Uses []string
}

// Tenants lists every cluster that the caller can see. It is not filtered, because a
// search that misses one would let its roles be deleted.
func (c *Client) Tenants(ctx context.Context) ([]Tenant, error) {
	clusters, err := c.searchClusters(ctx, "")
	tenants := make([]Tenant, len(clusters))
	for i, cluster := range clusters {
		sts := cluster.AWS().STS()
		uses := given(sts.RoleARN(), sts.SupportRoleARN(), sts.InstanceIAMRoles().WorkerRoleARN(), sts.InstanceIAMRoles().MasterRoleARN(),
			sts.OidcConfig().ID(), cluster.AWS().AccessKeyID())
		for _, role := range sts.OperatorIAMRoles() {
			uses = append(uses, role.RoleARN())
		}
		tenants[i] = Tenant{cluster.ID(), cluster.Name(), cmp.Or(sts.OIDCEndpointURL(), sts.OidcConfig().IssuerUrl()),
			append(uses, cluster.AWS().SubnetIDs()...)}
	}
	return tenants, err
}
