package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// OIDCConfig is the output of the three kinds of OIDC config.
type OIDCConfig struct {
	ID     string `json:"id"`
	Issuer string `json:"issuer"`
	// Adopted says that it was inferred to be the run's, after a lost reply.
	Adopted bool `json:"adopted,omitzero"`
}

type (
	oidcOp   = provision.Op[OIDCConfig]
	oidcSeen = provision.Observation[OIDCConfig]
)

func seenConfig(config *cmv1.OidcConfig) oidcSeen {
	return oidcSeen{Status: provision.Ready, Out: OIDCConfig{ID: config.ID(), Issuer: config.IssuerUrl()}, CloudID: config.ID()}
}

func (c *Client) oidcConfig(ctx context.Context, id string) (oidcSeen, error) {
	reply, err := c.clusters.OidcConfigs().OidcConfig(id).Get().SendContext(ctx)
	if err != nil {
		return oidcSeen{}, err
	}
	return seenConfig(reply.Body()), nil
}

func (c *Client) oidcConfigs(ctx context.Context) ([]*cmv1.OidcConfig, error) {
	return listAll(func(page, size int) (*cmv1.OidcConfigsListResponse, error) {
		return c.clusters.OidcConfigs().List().Page(page).Size(size).SendContext(ctx)
	})
}

func (c *Client) addOIDCConfig(ctx context.Context, builder *cmv1.OidcConfigBuilder) (oidcSeen, error) {
	config, err := builder.Build()
	if err != nil {
		return oidcSeen{}, err
	}
	reply, err := c.clusters.OidcConfigs().Add().Body(config).SendContext(ctx)
	if err != nil {
		return oidcSeen{}, err
	}
	return seenConfig(reply.Body()), nil
}

func (c *Client) deleteOIDCConfig(ctx context.Context, id string) (bool, error) {
	_, err := c.clusters.OidcConfigs().OidcConfig(id).Delete().SendContext(ctx)
	return true, err
}

// Thumbprint is that of the certificate that a config's issuer serves.
func (c *Client) Thumbprint(ctx context.Context, configID string) (string, error) {
	input, err := cmv1.NewOidcThumbprintInput().OidcConfigId(configID).Build()
	if err != nil {
		return "", err
	}
	reply, err := c.clusters.AWSInquiries().OidcThumbprint().Post().Body(input).SendContext(ctx)
	return reply.Body().Thumbprint(), err
}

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

// Create implements provision.Creator.
func (k UnmanagedOIDC) Create(ctx context.Context, _ oidcOp, in UnmanagedOIDCIn) (oidcSeen, error) {
	return k.addOIDCConfig(ctx, cmv1.NewOidcConfig().Managed(false).IssuerUrl(in.Issuer).SecretArn(in.Secret).InstallerRoleArn(in.InstallerRole))
}

// Delete implements provision.Deleter.
func (k UnmanagedOIDC) Delete(ctx context.Context, op oidcOp, _ UnmanagedOIDCIn) (bool, error) {
	return k.deleteOIDCConfig(ctx, op.Known.ID)
}
