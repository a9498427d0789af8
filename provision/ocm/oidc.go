package ocm

import (
	"context"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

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

func seenConfig(config *cmv1.OidcConfig) oidcSeen {
	return oidcSeen{Status: provision.Ready, Out: OIDCConfig{ID: config.ID(), Issuer: config.IssuerUrl()}, CloudID: config.ID()}
}

func getOIDCConfig(ctx context.Context, api *cmv1.Client, id string) (oidcSeen, error) {
	reply, err := api.OidcConfigs().OidcConfig(id).Get().SendContext(ctx)
	if err != nil {
		return oidcSeen{}, err
	}
	return seenConfig(reply.Body()), nil
}

// HasOIDCConfig reports whether either a direct read or the listing shows the config.
func (c *Client) HasOIDCConfig(ctx context.Context, id string) (bool, error) {
	_, err := getOIDCConfig(ctx, c.clusters, id)
	if provision.Is(err, provision.Missing) {
		return listsOIDCConfig(ctx, c.clusters, id)
	}
	return err == nil, err
}

func listsOIDCConfig(ctx context.Context, api *cmv1.Client, id string) (bool, error) {
	configs, err := listAll(ctx, api.OidcConfigs().List())
	return slices.ContainsFunc(configs, func(config *cmv1.OidcConfig) bool { return config.ID() == id }), err
}

func addOIDCConfig(ctx context.Context, api *cmv1.Client, config *cmv1.OidcConfigBuilder) (oidcSeen, error) {
	reply, err := send(ctx, api.OidcConfigs().Add(), config)
	if err != nil {
		return oidcSeen{}, err
	}
	return seenConfig(reply.Body()), nil
}

func deleteOIDCConfig(ctx context.Context, api *cmv1.Client, id string) (bool, error) {
	_, err := api.OidcConfigs().OidcConfig(id).Delete().SendContext(ctx)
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
}

func (c *Client) LiveConfigs(ctx context.Context) ([]LiveConfig, error) {
	configs, err := listAll(ctx, c.clusters.OidcConfigs().List())
	return mapSlice(configs, func(o *cmv1.OidcConfig) LiveConfig { return LiveConfig{seenConfig(o).Out, o.Managed()} }), err
}

// ExistingOIDC is a config that the spec names by id.
type ExistingOIDC struct{ *Client }

// ExistingOIDCIn contains the config's id.
type ExistingOIDCIn struct {
	ID string `json:"id"`
}

func (ExistingOIDC) Name() string { return "ocm.existing-oidc" }

func (k ExistingOIDC) Observe(ctx context.Context, _ oidcOp, in ExistingOIDCIn) (oidcSeen, error) {
	return getOIDCConfig(ctx, k.clusters, in.ID)
}
