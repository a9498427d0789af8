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
	// Inferred is in the journals of releases that took a config for the run's by elimination. That is no proof.
	Inferred bool `json:"adopted,omitzero"`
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

// HasOIDCConfig reports whether a read or the listing shows the config with that id.
func (c *Client) HasOIDCConfig(ctx context.Context, id string) (bool, error) {
	_, err := c.oidcConfig(ctx, id)
	if provision.Is(err, provision.Missing) {
		return c.listsOIDCConfig(ctx, id)
	}
	return err == nil, err
}

func (c *Client) listsOIDCConfig(ctx context.Context, id string) (bool, error) {
	configs, err := c.oidcConfigs(ctx)
	return slices.ContainsFunc(configs, func(config *cmv1.OidcConfig) bool { return config.ID() == id }), err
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
