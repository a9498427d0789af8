package ocm

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type oidcConfig struct {
	ID               string    `json:"id,omitempty"`
	Href             string    `json:"href,omitempty"`
	IssuerURL        string    `json:"issuer_url,omitempty"`
	SecretARN        string    `json:"secret_arn,omitempty"`
	InstallerRoleARN string    `json:"installer_role_arn,omitempty"`
	OrganizationID   string    `json:"organization_id,omitempty"`
	Managed          bool      `json:"managed"`
	Reusable         bool      `json:"reusable"`
	Created          time.Time `json:"creation_timestamp,omitzero"`
	LastUsed         time.Time `json:"last_used_timestamp,omitzero"`
}

// account returns the config's AWS account, which is searchable but is not in any reply. A managed config has none.
func (o *oidcConfig) account() string {
	if parts := roleARN.FindStringSubmatch(o.InstallerRoleARN); parts != nil {
		return strings.Split(parts[0], ":")[4]
	}
	return ""
}

func (o *Organization) oidcConfig(id string) (*oidcConfig, error) {
	for _, config := range o.OIDCConfigs {
		if config.ID == id {
			return config, nil
		}
	}
	return nil, notFound("OIDC config '%s' not found", id)
}

func listOIDCConfigs(c *call) (wire.Reply, error) {
	return list(c, c.org.OIDCConfigs, "id issuer_url secret_arn installer_role_arn managed reusable aws.account_id")
}

func getOIDCConfig(c *call) (wire.Reply, error) {
	config, err := c.org.oidcConfig(c.ids[0])
	if err != nil {
		return wire.Reply{}, err
	}
	return ok(config)
}

func createOIDCConfig(c *call) (wire.Reply, error) {
	in, err := decode[oidcConfig](c)
	if err != nil {
		return wire.Reply{}, err
	}
	id := newID(32)
	config := &oidcConfig{
		ID: id, Href: oidcConfigsPath + "/" + id, IssuerURL: in.IssuerURL, SecretARN: in.SecretARN, InstallerRoleARN: in.InstallerRoleARN,
		OrganizationID: c.org.id(), Managed: in.Managed, Reusable: true, Created: c.Now,
	}
	switch {
	case in.Managed && in.IssuerURL+in.SecretARN+in.InstallerRoleARN != "":
		err = invalid("A managed OIDC config can't have 'issuer_url', 'secret_arn' or 'installer_role_arn'")
	case in.Managed:
		config.IssuerURL = c.org.realm().issuerBase + id
	case in.IssuerURL == "" || in.SecretARN == "" || in.InstallerRoleARN == "":
		err = invalid("An unmanaged OIDC config needs 'issuer_url', 'secret_arn' and 'installer_role_arn'")
	case slices.ContainsFunc(c.org.OIDCConfigs, func(other *oidcConfig) bool { return other.IssuerURL == in.IssuerURL }):
		err = invalid("Can't create OIDC config: duplicated Issuer URL '%s'", in.IssuerURL)
	default:
		err = c.checkIssuer(config)
	}
	if err != nil {
		return wire.Reply{}, err
	}
	c.org.OIDCConfigs = append(c.org.OIDCConfigs, config)
	return created(config)
}

func deleteOIDCConfig(c *call) (wire.Reply, error) {
	config, err := c.org.oidcConfig(c.ids[0])
	if err != nil {
		return wire.Reply{}, err
	}
	for _, k := range c.org.Clusters {
		if k.Spec.AWS.STS.OIDCConfig.ID == config.ID {
			return wire.Reply{}, invalid("There are clusters using OIDC config '%s', can't delete the configuration", config.ID)
		}
	}
	c.org.OIDCConfigs = slices.DeleteFunc(c.org.OIDCConfigs, func(other *oidcConfig) bool { return other == config })
	return noContent()
}

type thumbprintInput struct {
	ConfigID  string `json:"oidc_config_id,omitempty"`
	ClusterID string `json:"cluster_id,omitempty"`
}

func getThumbprint(c *call) (wire.Reply, error) {
	in, err := decode[thumbprintInput](c)
	switch {
	case err != nil:
	case (in.ConfigID == "") == (in.ClusterID == ""):
		err = invalid("Exactly one of 'oidc_config_id' and 'cluster_id' is required")
	case in.ConfigID != "":
		_, err = c.org.oidcConfig(in.ConfigID)
	default:
		_, err = c.org.cluster(in.ClusterID)
	}
	if err != nil {
		return wire.Reply{}, err
	}
	// The thumbprint is of a root certificate, so all issuers have the same one.
	return created(struct {
		thumbprintInput
		Thumbprint string `json:"thumbprint"`
	}{in, fmt.Sprintf("%x", sha1.Sum([]byte("sandbox root certificate")))})
}
