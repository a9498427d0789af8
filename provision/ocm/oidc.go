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

// HasOIDCConfig reports whether the config with that id exists.
func (c *Client) HasOIDCConfig(ctx context.Context, id string) (bool, error) {
	_, err := c.oidcConfig(ctx, id)
	if provision.Is(err, provision.Missing) {
		return false, nil
	}
	return err == nil, err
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
