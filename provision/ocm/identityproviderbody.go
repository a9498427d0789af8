package ocm

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// ProviderType is the spec's key for a type of identity provider.
type ProviderType string

// The provider types.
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

// IdentityProviderIn describes a provider of any type. Each type uses the same fields as in the spec.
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
	Attributes               UserAttributes    `json:"attributes,omitzero"`
	Issuer                   string            `json:"issuer,omitzero"`
	Claims                   UserAttributes    `json:"claims,omitzero"`
	ExtraScopes              []string          `json:"extraScopes,omitempty"`
	ExtraAuthorizeParameters map[string]string `json:"extraAuthorizeParameters,omitempty"`
}

// UserAttributes names the LDAP attributes or OpenID claims that describe a user.
type UserAttributes struct {
	ID                []string `json:"id,omitempty"`
	Email             []string `json:"email,omitempty"`
	Name              []string `json:"name,omitempty"`
	PreferredUsername []string `json:"preferredUsername,omitempty"`
	Groups            []string `json:"groups,omitempty"`
}

// Fixed includes the type, and the two settings that Red Hat's own console does not change either.
func (in IdentityProviderIn) Fixed() IdentityProviderIn {
	fixed := IdentityProviderIn{Cluster: in.Cluster, Name: in.Name, Type: in.Type, ExtraAuthorizeParameters: in.ExtraAuthorizeParameters}
	if in.Type == HTPasswd {
		fixed.MappingMethod = in.MappingMethod
	}
	return fixed
}

// CallbackURL returns the redirect URL for an OAuth provider, or "" for the other types.
func (in IdentityProviderIn) CallbackURL(product Product, cluster ClusterOut) string {
	address, name, oauth := cluster.ConsoleURL, "console-openshift-console.", "oauth-openshift."
	if product == HCP {
		address, name, oauth = cluster.APIURL, "api.", "oauth."
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || in.Type == HTPasswd || in.Type == LDAP {
		return ""
	}
	// As in the rosa CLI, only the OpenID URL includes the port.
	if in.Type != OpenID {
		u.Host = u.Hostname()
	}
	return "https://" + oauth + strings.TrimPrefix(u.Host, name) + "/oauth2callback/" + in.Name
}

// providerWrite is the content of one create or update request. The service leaves omitted fields unchanged.
type providerWrite struct {
	IdentityProviderIn
	secret, ca string
	// clears contains the paths that are sent even if they are empty.
	clears map[string]bool
}

func (k IdentityProvider) createBody(ctx context.Context, in IdentityProviderIn) (*cmv1.IdentityProviderBuilder, error) {
	body, bodyErr := k.requestBody(in, IdentityProviderOut{})
	users, usersErr := k.vault.hashPasswords(ctx, in.Users, slices.Sorted(maps.Keys(in.Users)))
	if err := errors.Join(bodyErr, usersErr); err != nil {
		return nil, err
	}
	if in.Type == HTPasswd {
		body.Htpasswd(cmv1.NewHTPasswdIdentityProvider().Users(cmv1.NewHTPasswdUserList().Items(users...)))
	}
	return body.Name(in.Name), nil
}

// requestBody omits a secret or CA file that cannot be read, provided that the service already has the same value.
func (k IdentityProvider) requestBody(in IdentityProviderIn, has IdentityProviderOut) (*cmv1.IdentityProviderBuilder, error) {
	open := func(want, have Mark) (string, error) {
		text, err := k.vault.reveal(want)
		if want == have {
			return text, nil
		}
		return text, err
	}
	secret, secretErr := open(in.Secret, has.Secret)
	ca, caErr := open(in.CA, has.CA)
	if err := errors.Join(secretErr, caErr); err != nil {
		return nil, err
	}
	clears := map[string]bool{"caFile": in.CA == "" && has.CA != ""}
	for _, path := range has.Clearing {
		clears[path] = true
	}
	return providerWrite{in, secret, ca, clears}.body(), nil
}

func (w providerWrite) body() *cmv1.IdentityProviderBuilder {
	body := cmv1.NewIdentityProvider().Type(providerTypes[w.Type]).MappingMethod(cmv1.IdentityProviderMappingMethod(w.MappingMethod))
	switch w.Type {
	case GitHub:
		github := cmv1.NewGithubIdentityProvider().ClientID(w.ClientID)
		optional(github.ClientSecret, w.secret)
		clearableList(github.Organizations, w.Organizations, w.clears["organizations"])
		clearableList(github.Teams, w.Teams, w.clears["teams"])
		clearable(github.Hostname, w.Hostname, w.clears["hostname"])
		clearable(github.CA, w.ca, w.clears["caFile"])
		body.Github(github)
	case GitLab:
		gitlab := cmv1.NewGitlabIdentityProvider().ClientID(w.ClientID).URL(w.URL)
		optional(gitlab.ClientSecret, w.secret)
		clearable(gitlab.CA, w.ca, w.clears["caFile"])
		body.Gitlab(gitlab)
	case Google:
		google := cmv1.NewGoogleIdentityProvider().ClientID(w.ClientID)
		optional(google.ClientSecret, w.secret)
		clearable(google.HostedDomain, w.HostedDomain, w.clears["hostedDomain"])
		body.Google(google)
	case LDAP:
		body.LDAP(w.ldap())
	case OpenID:
		body.OpenID(w.openID())
	}
	return body
}

func (w providerWrite) ldap() *cmv1.LDAPIdentityProviderBuilder {
	attributes := cmv1.NewLDAPAttributes()
	optionalList(attributes.ID, w.Attributes.ID)
	clearableList(attributes.Email, w.Attributes.Email, w.clears["attributes.email"])
	optionalList(attributes.Name, w.Attributes.Name)
	optionalList(attributes.PreferredUsername, w.Attributes.PreferredUsername)
	ldap := cmv1.NewLDAPIdentityProvider().URL(w.URL).Insecure(w.Insecure).Attributes(attributes)
	clearable(ldap.BindDN, w.BindDN, w.clears["bindDN"])
	clearable(ldap.BindPassword, w.secret, w.clears["bindDN"])
	clearable(ldap.CA, w.ca, w.clears["caFile"])
	return ldap
}

func (w providerWrite) openID() *cmv1.OpenIDIdentityProviderBuilder {
	claims := cmv1.NewOpenIDClaims()
	clearableList(claims.Email, w.Claims.Email, w.clears["claims.email"])
	clearableList(claims.Name, w.Claims.Name, w.clears["claims.name"])
	clearableList(claims.PreferredUsername, w.Claims.PreferredUsername, w.clears["claims.preferredUsername"])
	clearableList(claims.Groups, w.Claims.Groups, w.clears["claims.groups"])
	openID := cmv1.NewOpenIDIdentityProvider().ClientID(w.ClientID).Issuer(w.Issuer).Claims(claims)
	optional(openID.ClientSecret, w.secret)
	clearableList(openID.ExtraScopes, w.ExtraScopes, w.clears["extraScopes"])
	clearable(openID.CA, w.ca, w.clears["caFile"])
	optionalMap(openID.ExtraAuthorizeParameters, w.ExtraAuthorizeParameters)
	return openID
}
