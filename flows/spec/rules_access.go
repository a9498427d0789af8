package spec

import (
	"reflect"
	"strings"
)

func checkProviders(ps *Problems, s Spec) {
	for i, p := range s.IdentityProviders {
		path := index("identityProviders", i)
		switch types := p.Types(); {
		case len(types) == 0:
			ps.Add(path, "has no type", "add one of the sections htpasswd, github, gitlab, google, ldap or openid")
		case len(types) > 1:
			ps.Add(path, "is both "+strings.Join(types, " and "), "use a separate provider for each type")
		}
		if p.GitHub != nil {
			checkGitHub(ps, path+".github", *p.GitHub)
		}
		// Without a domain, any Google account could log in, unless each identity must be mapped manually.
		if p.Google != nil && p.MappingMethod != "lookup" {
			ps.require(path+".google.hostedDomain", p.Google.HostedDomain, hostedDomainFormat)
		}
		if p.LDAP != nil {
			checkLDAP(ps, path+".ldap", *p.LDAP)
		}
	}
}

// Types returns the keys of the provider's type sections that are set. A valid provider has exactly one.
func (p IdentityProvider) Types() (keys []string) {
	for field, value := range reflect.ValueOf(p).Fields() {
		if value.Kind() == reflect.Pointer && !value.IsNil() {
			keys = append(keys, jsonKey(field))
		}
	}
	return keys
}

func checkGitHub(ps *Problems, path string, g GitHub) {
	if (len(g.Organizations) == 0) == (len(g.Teams) == 0) {
		ps.Add(path+".organizations", "exactly one of organizations and teams is required", "set either organizations or teams")
	}
	if strings.HasSuffix("."+g.Hostname, ".github.com") {
		ps.Add(path+".hostname", "is only for GitHub Enterprise Server", "remove it")
	} else if g.Hostname == "" && g.CAFile != "" {
		ps.Add(path+".caFile", "is only for GitHub Enterprise Server", "remove it, or set hostname")
	}
}

func checkLDAP(ps *Problems, path string, l LDAP) {
	if l.Insecure && strings.HasPrefix(strings.ToLower(l.URL), "ldaps:") {
		ps.Add(path+".insecure", "turns TLS off, but the URL is ldaps", "remove it")
	}
	if l.Insecure && l.CAFile != "" {
		ps.Add(path+".caFile", "cannot be combined with insecure, which turns TLS off", "remove caFile or insecure")
	}
	if hasPassword := l.BindPassword != (Secret{}); l.BindDN != "" && !hasPassword {
		ps.Add(path+".bindPassword", "is missing, and bindDN needs it", howToGiveASecret)
	} else if l.BindDN == "" && hasPassword {
		ps.Add(path+".bindDN", "is missing, and bindPassword needs it", "set it to the DN of the account that searches the directory")
	}
}
