package ocm

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	hostName   = regexp.MustCompile(`(?i)^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	githubTeam = regexp.MustCompile(`^[^/]+/[^/]+$`)
)

type oauthClient struct {
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret,omitempty"`
}

func (o *oauthClient) admit(p *identityProvider) error {
	p.HasSecret, o.ClientSecret = p.HasSecret || o.ClientSecret != "", ""
	if o.ClientID == "" || !p.HasSecret {
		return invalid("Attributes 'client_id' and 'client_secret' are required")
	}
	return nil
}

func checkCA(ca string) error {
	if ca != "" && !isCertificates(ca) {
		return invalid("Attribute 'ca' must hold certificates in PEM form")
	}
	return nil
}

func checkHTTPS(name, raw string) error {
	if u, err := url.Parse(raw); err != nil || u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(raw, "?#") {
		return invalid("Attribute '%s' must be an https URL without a query or a fragment", name)
	}
	return nil
}

type githubBlock struct {
	oauthClient
	CA            string   `json:"ca,omitempty"`
	Hostname      string   `json:"hostname,omitempty"`
	Organizations []string `json:"organizations,omitempty"`
	Teams         []string `json:"teams,omitempty"`
}

func (b *githubBlock) admit(p *identityProvider) error {
	switch {
	case (len(b.Organizations) == 0) == (len(b.Teams) == 0):
		return invalid("Exactly one of 'github.organizations' and 'github.teams' is required")
	case slices.ContainsFunc(b.Teams, func(team string) bool { return !githubTeam.MatchString(team) }):
		return invalid("Each of 'github.teams' must have the form 'organization/team'")
	case b.Hostname != "" && !hostName.MatchString(b.Hostname):
		return invalid("Attribute 'github.hostname' must be a host name")
	case b.CA != "" && b.Hostname == "":
		return invalid("Attribute 'github.ca' needs 'github.hostname'")
	}
	return cmp.Or(b.oauthClient.admit(p), checkCA(b.CA))
}

type gitlabBlock struct {
	oauthClient
	CA  string `json:"ca,omitempty"`
	URL string `json:"url"`
}

func (b *gitlabBlock) admit(p *identityProvider) error {
	return cmp.Or(b.oauthClient.admit(p), checkHTTPS("gitlab.url", b.URL), checkCA(b.CA))
}

type googleBlock struct {
	oauthClient
	HostedDomain string `json:"hosted_domain,omitempty"`
}

func (b *googleBlock) admit(p *identityProvider) error {
	if (b.HostedDomain != "" || p.Spec.MappingMethod != "lookup") && !hostName.MatchString(b.HostedDomain) {
		return invalid("Attribute 'google.hosted_domain' must be a domain, and is required unless the mapping method is 'lookup'")
	}
	return b.oauthClient.admit(p)
}

// profile names the attributes or claims that describe a user.
type profile struct {
	Email             []string `json:"email,omitempty"`
	Name              []string `json:"name,omitempty"`
	PreferredUsername []string `json:"preferred_username,omitempty"`
}

type ldapBlock struct {
	CA           string `json:"ca,omitempty"`
	URL          string `json:"url"`
	BindDN       string `json:"bind_dn,omitempty"`
	BindPassword string `json:"bind_password,omitempty"`
	Insecure     bool   `json:"insecure"`
	Attributes   struct {
		profile
		ID []string `json:"id"`
	} `json:"attributes"`
}

func (b *ldapBlock) admit(p *identityProvider) error {
	p.HasSecret, b.BindPassword = b.BindPassword != "" || p.HasSecret && b.BindDN != "", ""
	switch u, err := url.Parse(b.URL); {
	case err != nil || u.Scheme != "ldap" && u.Scheme != "ldaps" || u.Hostname() == "":
		return invalid("Attribute 'ldap.url' must be a URL with the scheme 'ldap' or 'ldaps'")
	case b.Insecure && (u.Scheme == "ldaps" || b.CA != ""):
		return invalid("Attribute 'ldap.insecure' can't be used with an ldaps URL or with 'ldap.ca'")
	case p.HasSecret != (b.BindDN != ""):
		return invalid("Attributes 'ldap.bind_dn' and 'ldap.bind_password' must be given together")
	case len(b.Attributes.ID) == 0:
		return invalid("Attribute 'ldap.attributes.id' is required")
	}
	return checkCA(b.CA)
}

type openIDBlock struct {
	oauthClient
	CA              string            `json:"ca,omitempty"`
	Issuer          string            `json:"issuer"`
	ExtraScopes     []string          `json:"extra_scopes,omitempty"`
	ExtraParameters map[string]string `json:"extra_authorize_parameters,omitempty"`
	Claims          struct {
		profile
		Groups []string `json:"groups,omitempty"`
	} `json:"claims"`
}

func (b *openIDBlock) admit(p *identityProvider) error {
	if c := b.Claims; len(c.Email)+len(c.Name)+len(c.PreferredUsername)+len(c.Groups) == 0 {
		return invalid("Attribute 'open_id.claims' must name at least one claim")
	}
	return cmp.Or(b.oauthClient.admit(p), checkHTTPS("open_id.issuer", b.Issuer), checkCA(b.CA))
}
