package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// UnmanagedOIDC registers an issuer that the user hosts. It is looked up by the issuer's URL.
type UnmanagedOIDC struct{ *Client }

// UnmanagedOIDCIn describes the issuer. The service assumes the installer role to read the secret.
type UnmanagedOIDCIn struct {
	Issuer        string `json:"issuer"`
	Secret        string `json:"secret"`
	InstallerRole string `json:"installerRole"`
}

func (UnmanagedOIDC) Name() string { return "ocm.unmanaged-oidc" }

func (UnmanagedOIDC) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

func (k UnmanagedOIDC) Observe(ctx context.Context, op oidcOp, in UnmanagedOIDCIn) (oidcSeen, error) {
	if op.Known != nil {
		return k.getConfig(ctx, op.Known.ID)
	}
	configs, err := k.LiveConfigs(ctx)
	for _, config := range configs {
		if config.Issuer == in.Issuer {
			return config.seen(), nil
		}
	}
	return oidcSeen{}, err
}

func (k UnmanagedOIDC) Listed(ctx context.Context, op oidcOp, _ UnmanagedOIDCIn) (bool, error) {
	return k.listsConfig(ctx, op.Known.ID)
}

func (k UnmanagedOIDC) Create(ctx context.Context, _ oidcOp, in UnmanagedOIDCIn) (oidcSeen, error) {
	config := cmv1.NewOidcConfig().Managed(false).IssuerUrl(in.Issuer).SecretArn(in.Secret).InstallerRoleArn(in.InstallerRole)
	return k.addConfig(ctx, config)
}

func (k UnmanagedOIDC) Delete(ctx context.Context, op oidcOp, _ UnmanagedOIDCIn) (bool, error) {
	return k.deleteConfig(ctx, op.Known.ID)
}
