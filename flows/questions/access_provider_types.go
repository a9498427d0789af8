package questions

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func githubQuestions(at Key) []*Question {
	b := block{at, github}
	of := func(s *spec.Spec) *spec.GitHub { return askedProvider(s).GitHub }
	return append(
		b.client(func(s *spec.Spec) *string { return &of(s).ClientID }, func(s *spec.Spec) *spec.Secret { return &of(s).ClientSecret }),
		&Question{
			Key: b.key("organizations"), Label: "Who may log in", brief: "for %s", when: b.chosen, paths: []string{string(b.key("teams"))},
			Help: "Organizations, or teams as organization/team, with commas between.",
			set: func(s *spec.Spec, value string) *spec.Problem {
				for _, entry := range Split(value) {
					if g := of(s); strings.Contains(entry, "/") {
						g.Teams = append(g.Teams, entry)
					} else {
						g.Organizations = append(g.Organizations, entry)
					}
				}
				return nil
			},
		},
		&Question{
			Key: b.key("hostname"), Label: "Host name", brief: "at %s", Advanced: true, when: b.chosen,
			Help: "Only for GitHub Enterprise Server.",
			set:  text(func(s *spec.Spec) *string { return &of(s).Hostname }),
		},
		b.authority(func(s *spec.Spec) *spec.Path { return &of(s).CAFile }),
	)
}

func gitlabQuestions(at Key) []*Question {
	b := block{at, gitlab}
	of := func(s *spec.Spec) *spec.GitLab { return askedProvider(s).GitLab }
	return append(
		b.client(func(s *spec.Spec) *string { return &of(s).ClientID }, func(s *spec.Spec) *spec.Secret { return &of(s).ClientSecret }),
		b.address("url", "GitLab URL", "https://gitlab.example.org", func(s *spec.Spec) *string { return &of(s).URL }),
		b.authority(func(s *spec.Spec) *spec.Path { return &of(s).CAFile }),
	)
}

func googleQuestions(at Key) []*Question {
	b := block{at, google}
	of := func(s *spec.Spec) *spec.Google { return askedProvider(s).Google }
	return append(
		b.client(func(s *spec.Spec) *string { return &of(s).ClientID }, func(s *spec.Spec) *spec.Secret { return &of(s).ClientSecret }),
		&Question{
			Key: b.key("hostedDomain"), Label: "Hosted domain", brief: "for %s", when: b.chosen,
			Help: "Only its accounts may log in, such as example.org",
			set:  text(func(s *spec.Spec) *string { return &of(s).HostedDomain }),
		},
	)
}

func ldapQuestions(at Key) []*Question {
	b := block{at, ldap}
	of := func(s *spec.Spec) *spec.LDAP { return askedProvider(s).LDAP }
	usual := spec.Spec{Product: spec.ROSAHCP, IdentityProviders: []spec.IdentityProvider{{LDAP: &spec.LDAP{}}}}.WithDefaults().IdentityProviders[0].LDAP.Attributes
	return slices.Concat(
		[]*Question{
			b.address("url", "LDAP URL", "ldaps://ldap.example.org/ou=users,dc=example,dc=org?uid", func(s *spec.Spec) *string { return &of(s).URL }),
			{
				Key: b.key("bindDN"), Label: "Bind DN", brief: "as %s", when: b.chosen,
				Help: "The entry to search as. Left empty, the search is anonymous.",
				set:  text(func(s *spec.Spec) *string { return &of(s).BindDN }),
			},
		},
		b.secret("bindPassword", "Bind password", given(b.key("bindDN")), func(s *spec.Spec) *spec.Secret { return &of(s).BindPassword }),
		[]*Question{
			{
				Key: b.key("insecure"), Kind: One, Label: "Insecure", brief: "insecure %s", Advanced: true, when: b.chosen,
				options: offOrOn("No TLS: passwords cross the network in the clear"),
				set: func(s *spec.Spec, value string) *spec.Problem {
					of(s).Insecure = value == on
					return nil
				},
			},
			b.authority(func(s *spec.Spec) *spec.Path { return &of(s).CAFile }),
			b.names("attributes.id", "Id attribute", Join(usual.ID), func(s *spec.Spec) *[]string { return &of(s).Attributes.ID }),
			b.names("attributes.email", "Email attribute", Join(usual.Email), func(s *spec.Spec) *[]string { return &of(s).Attributes.Email }),
			b.names("attributes.name", "Name attribute", Join(usual.Name), func(s *spec.Spec) *[]string { return &of(s).Attributes.Name }),
			b.names("attributes.preferredUsername", "User attribute", Join(usual.PreferredUsername),
				func(s *spec.Spec) *[]string { return &of(s).Attributes.PreferredUsername }),
		},
	)
}

func openIDQuestions(at Key) []*Question {
	b := block{at, openID}
	of := func(s *spec.Spec) *spec.OpenID { return askedProvider(s).OpenID }
	return append(
		b.client(func(s *spec.Spec) *string { return &of(s).ClientID }, func(s *spec.Spec) *spec.Secret { return &of(s).ClientSecret }),
		b.address("issuer", "Issuer", "https://sso.example.org/realms/staff", func(s *spec.Spec) *string { return &of(s).Issuer }),
		b.names("claims.email", "Email claim", "email", func(s *spec.Spec) *[]string { return &of(s).Claims.Email }),
		b.names("claims.name", "Name claim", "name", func(s *spec.Spec) *[]string { return &of(s).Claims.Name }),
		b.names("claims.preferredUsername", "User claim", "preferred_username", func(s *spec.Spec) *[]string { return &of(s).Claims.PreferredUsername }),
		b.names("claims.groups", "Groups claim", "", func(s *spec.Spec) *[]string { return &of(s).Claims.Groups }),
		b.names("extraScopes", "Extra scopes", "", func(s *spec.Spec) *[]string { return &of(s).ExtraScopes }),
		b.authority(func(s *spec.Spec) *spec.Path { return &of(s).CAFile }),
	)
}
