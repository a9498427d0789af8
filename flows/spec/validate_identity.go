package spec

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	providerFormat = format{regexp.MustCompile(`^[0-9a-zA-Z]+([-_][0-9a-zA-Z]+)*$`), "a valid provider name",
		"use letters and digits, with single hyphens or underscores between them"}
	// A name is not . or .., which would be folders in the service's URLs, nor ~, which means the caller.
	userFormat = format{regexp.MustCompile(`^([^/:%\pC]{3,255}|[^/:%\pC.~]|[^/:%\pC.][^/:%\pC]|\.[^/:%\pC.])$`), "a valid user name",
		"use one without / : or %"}
	wordFormat         = format{regexp.MustCompile(`^[^\s\pC]+$`), "one word", "give the value alone, with no spaces"}
	clientIDFormat     = format{wordFormat.pattern, "a client id", "give the id of the application that you registered with the provider"}
	organizationFormat = format{regexp.MustCompile(`^[\w.-]+$`), "a GitHub organization", "use its name as its URL has it"}
	teamFormat         = format{regexp.MustCompile(`^[\w.-]+/[^/\pC]+$`), "a GitHub team", "write organization/team"}
	hostFormat         = format{certificateFormat.pattern, "a host name", "use one such as github.example.org, with no https://"}
	hostedDomainFormat = format{dnsNameFormat.pattern, "a domain", "give the one whose accounts may log in, such as example.org"}
)

func (ps *Problems) access(s Spec) {
	seen := map[string]bool{}
	for i, p := range s.IdentityProviders {
		path := index("identityProviders", i)
		ps.required(path+".name", p.Name, providerFormat)
		if seen[strings.ToLower(p.Name)] && p.Name != "" {
			ps.Add(path+".name", fmt.Sprintf("%q is listed twice", p.Name), "give each provider its own name")
		}
		seen[strings.ToLower(p.Name)] = true
		oneOf(ps, path+".mappingMethod", p.MappingMethod, false)
		ps.provider(path, p)
	}
	groups := []string{ClusterAdmins, DedicatedAdmins}
	for _, group := range slices.Sorted(maps.Keys(s.Groups)) {
		if !slices.Contains(groups, group) {
			ps.Add(child("groups", group), "is not a group that the service keeps", DidYouMean("%q", group, groups, "use "+strings.Join(groups, " or ")))
		}
		ps.distinct(child("groups", group), s.Groups[group], userFormat)
	}
}

func (ps *Problems) provider(path string, p IdentityProvider) {
	var blocks []string
	has := func(key string, set bool) bool {
		if set {
			blocks = append(blocks, key)
		}
		return set
	}
	if has("htpasswd", p.HTPasswd != nil) {
		ps.htpasswd(path+".htpasswd.users", p.HTPasswd.Users)
	}
	if has("github", p.GitHub != nil) {
		ps.github(path+".github", *p.GitHub)
	}
	if has("gitlab", p.GitLab != nil) {
		ps.oauthClient(path+".gitlab", p.GitLab.ClientID, p.GitLab.ClientSecret)
		ps.path(path+".gitlab.caFile", p.GitLab.CAFile)
		ps.httpsURL(path+".gitlab.url", p.GitLab.URL, "https://gitlab.example.org")
	}
	if has("google", p.Google != nil) {
		ps.oauthClient(path+".google", p.Google.ClientID, p.Google.ClientSecret)
		// Without a domain every Google account would get in, unless each must be mapped by hand.
		if p.Google.HostedDomain != "" || p.MappingMethod != "lookup" {
			ps.required(path+".google.hostedDomain", p.Google.HostedDomain, hostedDomainFormat)
		}
	}
	if has("ldap", p.LDAP != nil) {
		ps.ldap(path+".ldap", *p.LDAP)
	}
	if has("openid", p.OpenID != nil) {
		ps.openID(path+".openid", *p.OpenID)
	}
	if len(blocks) == 0 {
		ps.Add(path, "has no type", "add one of htpasswd, github, gitlab, google, ldap, openid, with its keys")
	} else if len(blocks) > 1 {
		ps.Add(path, "is both "+strings.Join(blocks, " and "), "give each type a provider of its own")
	}
}

func (ps *Problems) htpasswd(path string, users []User) {
	if len(users) == 0 {
		ps.Add(path, "is missing", "list at least one, such as {name: admin}")
	}
	seen := map[string]bool{}
	for i, user := range users {
		switch at := index(path, i) + ".name"; {
		case strings.Contains(user.Name, ":"):
			// It may be a line of an htpasswd file, so it is not quoted.
			ps.Add(at, "holds a colon", "give the name alone, and the password under its own key")
		case seen[user.Name] && user.Name != "":
			ps.Add(at, fmt.Sprintf("%q is listed twice", user.Name), "remove one")
		case userFormat.pattern.MatchString(user.Name):
			ps.optional(at, user.Name, wordFormat)
		default:
			ps.required(at, user.Name, userFormat)
		}
		seen[user.Name] = true
		ps.secret(index(path, i)+".password", user.Password)
	}
}

func (ps *Problems) oauthClient(path, id string, secret Secret) {
	ps.required(path+".clientID", id, clientIDFormat)
	if ps.secret(path+".clientSecret", secret); secret == (Secret{}) {
		ps.Add(path+".clientSecret", "is missing", howToGiveASecret)
	}
}

func (ps *Problems) github(path string, g GitHub) {
	ps.oauthClient(path, g.ClientID, g.ClientSecret)
	ps.path(path+".caFile", g.CAFile)
	ps.distinct(path+".organizations", g.Organizations, organizationFormat)
	ps.distinct(path+".teams", g.Teams, teamFormat)
	if (len(g.Organizations) == 0) == (len(g.Teams) == 0) {
		ps.Add(path+".organizations", "who may log in must be named in exactly one way", "give either organizations or teams")
	}
	switch ps.optional(path+".hostname", g.Hostname, hostFormat); {
	case strings.HasSuffix("."+g.Hostname, ".github.com"):
		ps.Add(path+".hostname", "is only for GitHub Enterprise Server", "remove it")
	case g.Hostname == "" && g.CAFile != "":
		ps.Add(path+".caFile", "is only for GitHub Enterprise Server", "remove it, or give hostname")
	}
}

// httpsURL does not quote the text, which may hold a password.
func (ps *Problems) httpsURL(path, text, example string) {
	switch u, err := url.Parse(text); {
	case text == "":
		ps.Add(path, "is missing", "give one such as "+example)
	case err != nil || u.Scheme != "https" || u.Hostname() == "":
		ps.Add(path, "is not an https URL", "use one such as "+example)
	case strings.ContainsAny(text, "?#@"):
		ps.Add(path, "has a query, a fragment or a user", "remove that part")
	}
}

func (ps *Problems) ldap(path string, l LDAP) {
	const fix = "use one such as ldaps://ldap.example.org/ou=users,dc=example,dc=org?uid"
	switch u, err := url.Parse(l.URL); {
	case l.URL == "":
		ps.Add(path+".url", "is missing", fix)
	case err != nil || u.Scheme != "ldap" && u.Scheme != "ldaps" || u.Hostname() == "":
		ps.Add(path+".url", "is not an ldap or ldaps URL", fix)
	case u.User != nil:
		ps.Add(path+".url", "has a user", "give bindDN and bindPassword instead")
	case l.Insecure && u.Scheme == "ldaps":
		ps.Add(path+".insecure", "turns TLS off, and the URL is ldaps", "remove it")
	}
	if ps.path(path+".caFile", l.CAFile); l.Insecure && l.CAFile != "" {
		ps.Add(path+".caFile", "has no use with insecure, which turns TLS off", "remove one")
	}
	switch ps.secret(path+".bindPassword", l.BindPassword); {
	case l.BindDN != "" && l.BindPassword == Secret{}:
		ps.Add(path+".bindPassword", "is missing, and bindDN needs it", howToGiveASecret)
	case l.BindDN == "" && l.BindPassword != Secret{}:
		ps.Add(path+".bindDN", "is missing, and bindPassword needs it", "give the entry to search as")
	}
	ps.distinct(path+".attributes.id", l.Attributes.ID, wordFormat)
	ps.names(path+".attributes", l.Attributes.Email, l.Attributes.Name, l.Attributes.PreferredUsername)
}

func (ps *Problems) openID(path string, o OpenID) {
	ps.oauthClient(path, o.ClientID, o.ClientSecret)
	ps.httpsURL(path+".issuer", o.Issuer, "https://sso.example.org/realms/staff")
	ps.path(path+".caFile", o.CAFile)
	c := o.Claims
	if len(c.Email)+len(c.Name)+len(c.PreferredUsername)+len(c.Groups) == 0 {
		ps.Add(path+".claims", "is missing", "name at least one, such as preferredUsername: [preferred_username]")
	}
	ps.names(path+".claims", c.Email, c.Name, c.PreferredUsername)
	ps.distinct(path+".claims.groups", c.Groups, wordFormat)
	ps.distinct(path+".extraScopes", o.ExtraScopes, wordFormat)
}

func (ps *Problems) names(path string, email, name, preferred []string) {
	ps.distinct(path+".email", email, wordFormat)
	ps.distinct(path+".name", name, wordFormat)
	ps.distinct(path+".preferredUsername", preferred, wordFormat)
}
