package ocm

import (
	"context"
	"slices"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// OIDCConfig is the output of the three kinds of OIDC config.
type OIDCConfig struct {
	ID     string `json:"id"`
	Issuer string `json:"issuer"`
	// Inferred was written by releases that identified the run's config by elimination, which does not prove ownership.
	Inferred bool `json:"adopted,omitzero"`
}

type (
	oidcOp   = provision.Op[OIDCConfig]
	oidcSeen = provision.Observation[OIDCConfig]
)

func configOf(config *cmv1.OidcConfig) OIDCConfig {
	return OIDCConfig{ID: config.ID(), Issuer: config.IssuerUrl()}
}

func (o OIDCConfig) seen() oidcSeen { return oidcSeen{Status: provision.Ready, Out: o, CloudID: o.ID} }

func (c *Client) getConfig(ctx context.Context, id string) (oidcSeen, error) {
	config, err := get(ctx, c.clusters.OidcConfigs().OidcConfig(id).Get())
	return configOf(config).seen(), err
}

// HasOIDCConfig reports whether either a direct read or the listing shows the config.
func (c *Client) HasOIDCConfig(ctx context.Context, id string) (bool, error) {
	_, err := c.getConfig(ctx, id)
	if provision.Is(err, provision.Missing) {
		return c.listsConfig(ctx, id)
	}
	return err == nil, err
}

func (c *Client) listsConfig(ctx context.Context, id string) (bool, error) {
	configs, err := c.LiveConfigs(ctx)
	return slices.ContainsFunc(configs, func(config LiveConfig) bool { return config.ID == id }), err
}

func (c *Client) addConfig(ctx context.Context, config *cmv1.OidcConfigBuilder) (oidcSeen, error) {
	reply, err := send(ctx, c.clusters.OidcConfigs().Add(), config)
	return configOf(reply.Body()).seen(), err
}

func (c *Client) deleteConfig(ctx context.Context, id string) (bool, error) {
	_, err := c.clusters.OidcConfigs().OidcConfig(id).Delete().SendContext(ctx)
	return true, err
}

// Thumbprint returns the thumbprint of the certificate that a config's issuer serves.
func (c *Client) Thumbprint(ctx context.Context, configID string) (string, error) {
	reply, err := send(ctx, c.clusters.AWSInquiries().OidcThumbprint().Post(), cmv1.NewOidcThumbprintInput().OidcConfigId(configID))
	return reply.Body().Thumbprint(), err
}

// LiveConfig is one of the organization's OIDC configs.
type LiveConfig struct {
	OIDCConfig
	Managed bool
	created time.Time
}

func (c *Client) LiveConfigs(ctx context.Context) ([]LiveConfig, error) {
	configs, err := listAll(ctx, c.clusters.OidcConfigs().List())
	return slice.Map(configs, func(o *cmv1.OidcConfig) LiveConfig {
		return LiveConfig{configOf(o), o.Managed(), o.CreationTimestamp()}
	}), err
}

// ExistingOIDC is a config that the spec names by id.
type ExistingOIDC struct{ *Client }

// ExistingOIDCIn contains the config's id.
type ExistingOIDCIn struct {
	ID string `json:"id"`
}

func (ExistingOIDC) Name() string { return "ocm.existing-oidc" }

func (k ExistingOIDC) Observe(ctx context.Context, _ oidcOp, in ExistingOIDCIn) (oidcSeen, error) {
	return k.getConfig(ctx, in.ID)
}

// Predict has no id, but the issuer is all that the roles and the provider need.
func (UnmanagedOIDC) Predict(in UnmanagedOIDCIn) (OIDCConfig, string) {
	return OIDCConfig{Issuer: in.Issuer}, ""
}
