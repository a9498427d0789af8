package ocm

import (
	"errors"
	"net/url"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// ProviderType is the spec's key for a sort of identity provider.
type ProviderType string

// The types.
const (
	HTPasswd ProviderType = "htpasswd"
	GitHub   ProviderType = "github"
	GitLab   ProviderType = "gitlab"
	Google   ProviderType = "google"
	LDAP     ProviderType = "ldap"
	OpenID   ProviderType = "openid"
)

var providerTypes = map[ProviderType]cmv1.IdentityProviderType{
	HTPasswd: cmv1.IdentityProviderTypeHtpasswd, GitHub: cmv1.IdentityProviderTypeGithub, GitLab: cmv1.IdentityProviderTypeGitlab,
	Google: cmv1.IdentityProviderTypeGoogle, LDAP: cmv1.IdentityProviderTypeLDAP, OpenID: cmv1.IdentityProviderTypeOpenID,
}

// IdentityProviderIn describes a provider of any type. Each uses the fields that the spec gives it.
type IdentityProviderIn struct {
	Delivered
	Cluster       string       `json:"cluster"`
	Name          string       `json:"name"`
	Type          ProviderType `json:"type"`
	MappingMethod string       `json:"mappingMethod"`

	ClientID                 string            `json:"clientID,omitzero"`
	Organizations            []string          `json:"organizations,omitempty"`
	Teams                    []string          `json:"teams,omitempty"`
	Hostname                 string            `json:"hostname,omitzero"`
	HostedDomain             string            `json:"hostedDomain,omitzero"`
	URL                      string            `json:"url,omitzero"`
	BindDN                   string            `json:"bindDN,omitzero"`
	Insecure                 bool              `json:"insecure,omitzero"`
	Attributes               UserFacts         `json:"attributes,omitzero"`
	Issuer                   string            `json:"issuer,omitzero"`
	Claims                   UserFacts         `json:"claims,omitzero"`
	ExtraScopes              []string          `json:"extraScopes,omitempty"`
	ExtraAuthorizeParameters map[string]string `json:"extraAuthorizeParameters,omitempty"`
}

// UserFacts name the LDAP attributes or OpenID claims that describe a user.
type UserFacts struct {
	ID                []string `json:"id,omitempty"`
	Email             []string `json:"email,omitempty"`
	Name              []string `json:"name,omitempty"`
	PreferredUsername []string `json:"preferredUsername,omitempty"`
	Groups            []string `json:"groups,omitempty"`
}

// Fixed leaves out secrets, certificates and users, which change in place.
func (in IdentityProviderIn) Fixed() IdentityProviderIn {
	in.Delivered = Delivered{}
	return in
}

// CallbackURL is where an OAuth provider must send people back to. It is empty for the other types.
func (in IdentityProviderIn) CallbackURL(product Product, cluster ClusterOut) string {
	address, name, oauth := cluster.ConsoleURL, "console-openshift-console.", "oauth-openshift."
	if product == HCP {
		address, name, oauth = cluster.APIURL, "api.", "oauth."
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || in.Type == HTPasswd || in.Type == LDAP {
		return ""
	}
	// As rosa has it, only OpenID is told the port.
	if in.Type != OpenID {
		u.Host = u.Hostname()
	}
	return "https://" + oauth + strings.TrimPrefix(u.Host, name) + "/oauth2callback/" + in.Name
}

// optional calls a builder's setter, unless the value is empty.
func optional[Builder any](set func(string) Builder, value string) {
	if value != "" {
		set(value)
	}
}

func optionalList[Builder any](set func(...string) Builder, values []string) {
	if len(values) > 0 {
		set(values...)
	}
}

func (c *Client) providerBody(in IdentityProviderIn) (*cmv1.IdentityProvider, error) {
	secret, secretErr := c.vault.open(in.Secret)
	ca, caErr := c.vault.open(in.CA)
	users, usersErr := c.userList(in.Users)
	if err := errors.Join(secretErr, caErr, usersErr); err != nil {
		return nil, err
	}
	body := cmv1.NewIdentityProvider().Name(in.Name).Type(providerTypes[in.Type]).MappingMethod(cmv1.IdentityProviderMappingMethod(in.MappingMethod))
	switch in.Type {
	case HTPasswd:
		body.Htpasswd(cmv1.NewHTPasswdIdentityProvider().Users(users))
	case GitHub:
		github := cmv1.NewGithubIdentityProvider().ClientID(in.ClientID).ClientSecret(secret)
		optionalList(github.Organizations, in.Organizations)
		optionalList(github.Teams, in.Teams)
		optional(github.Hostname, in.Hostname)
		optional(github.CA, ca)
		body.Github(github)
	case GitLab:
		gitlab := cmv1.NewGitlabIdentityProvider().ClientID(in.ClientID).ClientSecret(secret).URL(in.URL)
		optional(gitlab.CA, ca)
		body.Gitlab(gitlab)
	case Google:
		google := cmv1.NewGoogleIdentityProvider().ClientID(in.ClientID).ClientSecret(secret)
		optional(google.HostedDomain, in.HostedDomain)
		body.Google(google)
	case LDAP:
		body.LDAP(in.ldap(secret, ca))
	case OpenID:
		body.OpenID(in.openID(secret, ca))
	}
	return body.Build()
}

func (in IdentityProviderIn) ldap(password, ca string) *cmv1.LDAPIdentityProviderBuilder {
	attributes := cmv1.NewLDAPAttributes()
	optionalList(attributes.ID, in.Attributes.ID)
	optionalList(attributes.Email, in.Attributes.Email)
	optionalList(attributes.Name, in.Attributes.Name)
	optionalList(attributes.PreferredUsername, in.Attributes.PreferredUsername)
	ldap := cmv1.NewLDAPIdentityProvider().URL(in.URL).Insecure(in.Insecure).Attributes(attributes)
	optional(ldap.BindDN, in.BindDN)
	optional(ldap.BindPassword, password)
	optional(ldap.CA, ca)
	return ldap
}

func (in IdentityProviderIn) openID(secret, ca string) *cmv1.OpenIDIdentityProviderBuilder {
	claims := cmv1.NewOpenIDClaims()
	optionalList(claims.Email, in.Claims.Email)
	optionalList(claims.Name, in.Claims.Name)
	optionalList(claims.PreferredUsername, in.Claims.PreferredUsername)
	optionalList(claims.Groups, in.Claims.Groups)
	openID := cmv1.NewOpenIDIdentityProvider().ClientID(in.ClientID).ClientSecret(secret).Issuer(in.Issuer).Claims(claims)
	optionalList(openID.ExtraScopes, in.ExtraScopes)
	optional(openID.CA, ca)
	if len(in.ExtraAuthorizeParameters) > 0 {
		openID.ExtraAuthorizeParameters(in.ExtraAuthorizeParameters)
	}
	return openID
}
