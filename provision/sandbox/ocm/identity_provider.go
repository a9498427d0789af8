package ocm

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const htpasswdType = "HTPasswdIdentityProvider"

var providerName = regexp.MustCompile(`(?i)^[0-9a-z]+([-_][0-9a-z]+)*$`)

type identityProvider struct {
	// Spec contains no secret. HasSecret only records that one was set.
	Spec      providerSpec
	HasSecret bool
	Users     []*htpasswdUser `json:",omitempty"`
}

type providerSpec struct {
	link
	Name          string         `json:"name"`
	Type          string         `json:"type"`
	MappingMethod string         `json:"mapping_method"`
	Challenge     bool           `json:"challenge,omitempty"`
	Login         bool           `json:"login,omitempty"`
	HTPasswd      *htpasswdBlock `json:"htpasswd,omitempty"`
	GitHub        *githubBlock   `json:"github,omitempty"`
	GitLab        *gitlabBlock   `json:"gitlab,omitempty"`
	Google        *googleBlock   `json:"google,omitempty"`
	LDAP          *ldapBlock     `json:"ldap,omitempty"`
	OpenID        *openIDBlock   `json:"open_id,omitempty"`
}

// block is the part of a provider that belongs to its type.
type block interface {
	// admit checks the block, and moves to the provider the values that replies must not include.
	admit(*identityProvider) error
}

// blocks returns the blocks that are set, keyed by provider type.
func (s *providerSpec) blocks() map[string]block {
	present := map[string]block{}
	note := func(kind string, b block, given bool) {
		if given {
			present[kind] = b
		}
	}
	note(htpasswdType, s.HTPasswd, s.HTPasswd != nil)
	note("GithubIdentityProvider", s.GitHub, s.GitHub != nil)
	note("GitlabIdentityProvider", s.GitLab, s.GitLab != nil)
	note("GoogleIdentityProvider", s.Google, s.Google != nil)
	note("LDAPIdentityProvider", s.LDAP, s.LDAP != nil)
	note("OpenIDIdentityProvider", s.OpenID, s.OpenID != nil)
	return present
}

func (p *identityProvider) admit() error {
	s := &p.Spec
	s.MappingMethod = cmp.Or(s.MappingMethod, "claim")
	blocks := s.blocks()
	switch {
	case !providerName.MatchString(s.Name):
		return invalid("Identity provider name '%s' is not valid: it must match '%s'", s.Name, providerName)
	case !slices.Contains([]string{"claim", "lookup", "generate", "add"}, s.MappingMethod):
		return invalid("Attribute 'mapping_method' must be 'claim', 'lookup', 'generate' or 'add', not '%s'", s.MappingMethod)
	case len(blocks) != 1 || blocks[s.Type] == nil:
		return invalid("An identity provider needs a known 'type' and the settings of that type alone, but the type is '%s'", s.Type)
	}
	return blocks[s.Type].admit(p)
}

func (k *cluster) addProvider(s providerSpec) (*identityProvider, error) {
	if slices.ContainsFunc(k.Providers, func(other *identityProvider) bool { return other.Spec.Name == s.Name }) {
		return nil, invalid("Identity provider with name '%s' already exists in cluster '%s'", s.Name, k.Spec.ID)
	}
	s.link = linkTo("IdentityProvider", k.Spec.Href+"/identity_providers", newID(32))
	p := &identityProvider{Spec: s}
	k.Providers = append(k.Providers, p)
	return p, p.admit()
}

func onProvider(operate func(*call, *cluster, *identityProvider) (wire.Reply, error)) clusterOperation {
	return func(c *call, k *cluster) (wire.Reply, error) {
		for _, p := range k.Providers {
			if p.Spec.ID == c.ids[1] {
				return operate(c, k, p)
			}
		}
		return wire.Reply{}, notFound("Identity provider '%s' not found for cluster '%s'", c.ids[1], k.Spec.ID)
	}
}

func listProviders(c *call, k *cluster) (wire.Reply, error) {
	var specs []providerSpec
	for _, p := range k.Providers {
		specs = append(specs, p.Spec)
	}
	return list(c, specs, "")
}

func getProvider(_ *call, _ *cluster, p *identityProvider) (wire.Reply, error) { return ok(p.Spec) }

func createProvider(c *call, k *cluster) (wire.Reply, error) {
	spec, err := decode[providerSpec](c)
	if err != nil {
		return wire.Reply{}, err
	}
	p, err := k.addProvider(spec)
	if err != nil {
		return wire.Reply{}, err
	}
	return created(p.Spec)
}

// updateProvider merges the body into the provider, so that omitted attributes are unchanged.
func updateProvider(c *call, _ *cluster, p *identityProvider) (wire.Reply, error) {
	s, before := &p.Spec, p.Spec
	if err := decodeOver(c, s); err != nil {
		return wire.Reply{}, err
	}
	if s.ID != before.ID || s.Name != before.Name || s.Type != before.Type {
		return wire.Reply{}, invalid("Attributes 'id', 'name' and 'type' of identity provider '%s' can't be changed", before.Name)
	}
	s.link = before.link
	if err := p.admit(); err != nil {
		return wire.Reply{}, err
	}
	return ok(s)
}

func deleteProvider(_ *call, k *cluster, p *identityProvider) (wire.Reply, error) {
	k.Providers = slices.DeleteFunc(k.Providers, func(other *identityProvider) bool { return other == p })
	return noContent()
}
