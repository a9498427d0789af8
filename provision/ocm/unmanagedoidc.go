package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// UnmanagedOIDC registers an issuer that the user hosts. It is found again by the issuer's URL.
type UnmanagedOIDC struct{ *Client }

// UnmanagedOIDCIn describes one. The service reads the secret as the installer role.
type UnmanagedOIDCIn struct {
	Issuer        string `json:"issuer"`
	Secret        string `json:"secret"`
	InstallerRole string `json:"installerRole"`
}

// Name implements provision.Kind.
func (UnmanagedOIDC) Name() string { return "ocm.unmanaged-oidc" }

// Traits describes its API to the engine.
func (UnmanagedOIDC) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

// Observe implements provision.Kind.
func (k UnmanagedOIDC) Observe(ctx context.Context, op oidcOp, in UnmanagedOIDCIn) (oidcSeen, error) {
	if op.Known != nil {
		return k.oidcConfig(ctx, op.Known.ID)
	}
	configs, err := k.oidcConfigs(ctx)
	for _, config := range configs {
		if config.IssuerUrl() == in.Issuer {
			return seenConfig(config), nil
		}
	}
	return oidcSeen{}, err
}

// Listed implements provision.Lister.
func (k UnmanagedOIDC) Listed(ctx context.Context, op oidcOp, _ UnmanagedOIDCIn) (bool, error) {
	return k.listsOIDCConfig(ctx, op.Known.ID)
}

// Create implements provision.Creator.
func (k UnmanagedOIDC) Create(ctx context.Context, _ oidcOp, in UnmanagedOIDCIn) (oidcSeen, error) {
	return k.addOIDCConfig(ctx, cmv1.NewOidcConfig().Managed(false).IssuerUrl(in.Issuer).SecretArn(in.Secret).InstallerRoleArn(in.InstallerRole))
}

// Delete implements provision.Deleter.
func (k UnmanagedOIDC) Delete(ctx context.Context, op oidcOp, _ UnmanagedOIDCIn) (bool, error) {
	return k.deleteOIDCConfig(ctx, op.Known.ID)
}
