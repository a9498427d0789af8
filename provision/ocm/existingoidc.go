package ocm

import (
	"context"
)

// ExistingOIDC is a config that the spec names by id.
type ExistingOIDC struct{ *Client }

// ExistingOIDCIn names it.
type ExistingOIDCIn struct {
	ID string `json:"id"`
}

// Name implements provision.Kind.
func (ExistingOIDC) Name() string { return "ocm.existing-oidc" }

// Observe implements provision.Kind.
func (k ExistingOIDC) Observe(ctx context.Context, _ oidcOp, in ExistingOIDCIn) (oidcSeen, error) {
	return k.oidcConfig(ctx, in.ID)
}
