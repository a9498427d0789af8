package questions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
)

const (
	administrator Key = "administrator"
	adminName     Key = "administratorName"
	// firstProvider is answered with the type of a new cluster's provider, and starts the keys of that provider's questions.
	firstProvider Key = "identityProvider"

	noProvider = "none"
	htpasswd   = "htpasswd"
	ldap       = "ldap"
)

var userInURL = regexp.MustCompile(`^(\s*\w+://)[^/]*@`)

func accessOverrides() overrides {
	// No provider accepts a user or a password in its URL.
	dropLogin := func(q *Question) {
		q.sanitize = func(url string) string { return userInURL.ReplaceAllString(url, "$1") }
	}
	return overrides{
		"identityProviders":                        askForProviders,
		"identityProviders[].name":                 askForProviderType,
		"identityProviders[].htpasswd.users":       askForUsers,
		"identityProviders[].github.organizations": askForOrganizationsOrTeams,
		"identityProviders[].gitlab.url":           dropLogin,
		"identityProviders[].ldap.url":             dropLogin,
		"identityProviders[].openid.issuer":        dropLogin,
		"identityProviders[].ldap.bindPassword":    func(q *Question) { q.onlyIf(given(q.entry.keyOf("ldap.bindDN"))) },
		"identityProviders[].ldap.bindDN": func(q *Question) {
			q.set = func(s *spec.Spec, dn string) *spec.Problem {
				if dn == "" {
					s.IdentityProviders[q.entry.index()].LDAP.BindPassword = spec.Secret{}
				}
				return q.in(s).SetText(dn)
			}
		},
		"groups": func(q *Question) {
			q.when, q.after = always(false), []*Question{
				membersQuestion(q, spec.DedicatedAdmins, "Dedicated admins", "manage projects and most cluster settings"),
				membersQuestion(q, spec.ClusterAdmins, "Cluster admins", "do anything in the cluster"),
			}
		},
	}
}

func askForProviders(q *Question) {
	q.Editor = &Editor{
		Item: "provider", noun: "provider", title: "Identity provider", notes: providerNotes, traitKeys: []string{"mappingMethod"},
		trait: func(s spec.Spec, i int) string { return strings.Join(s.IdentityProviders[i].Types(), "") },
		prominent: func(f *spec.Field) bool {
			return slices.Contains([]string{"users", "clientSecret", "bindPassword", "caFile"}, f.Key())
		},
		override: func(q *Question) {
			if parts := strings.Split(q.field.Path, "."); len(parts) > 2 && !q.exists {
				q.onlyIf(is(q.entry.key, parts[1]))
			} else if !q.exists {
				q.onlyIf(not(is(q.entry.key, noProvider)))
			}
		},
	}
	// A new cluster is asked for an administrator, whose provider comes first, and for one more provider.
	if !q.exists {
		q.before, q.Editor.single = administratorQuestions(q), &entry{key: firstProvider, index: func() int {
			if q.iv.Value(administrator) == on {
				return 1
			}
			return 0
		}}
	}
}

func askForProviderType(name *Question) {
	list := name.entry.editor.question
	types := filter(list.field.Children(), func(f *spec.Field) bool { return len(f.Children()) > 0 })
	options := slice.Map(types, func(f *spec.Field) Option {
		return Option{Value: f.Key(), Label: f.Label, Note: strings.TrimSuffix(f.Doc, ".")}
	})
	q := &Question{
		Key: name.entry.key, path: "identityProviders[]", Kind: One, Label: "Type", omit: noProvider, hint: list.hint,
		detail: "The type says where the accounts are. With htpasswd, the cluster itself stores the names and passwords.",
		set: func(s *spec.Spec, section string) *spec.Problem {
			s.At(name.locate("identityProviders[]." + section))
			return nil
		},
	}
	if name.entry.page == nil {
		// The administrator's question replaces htpasswd.
		options = filter(options, func(o Option) bool { return o.Value != htpasswd })
		options = slices.Insert(options, 0, Option{Value: noProvider, Label: "None", Summary: "no additional provider"})
		q.Label, q.field, q.detail = "Identity provider", list.field, "Your users can log in with accounts that they already have."
	}
	q.options, name.before, name.suggest = fixed(options...), []*Question{q}, func(*Interview) string { return q.Value() }
}

// withoutPassword drops what follows a colon in a user's name. The colon stays, so that validation explains the problem.
func withoutPassword(value string) string { return strings.SplitAfter(value, ":")[0] }

func askForUsers(q *Question) {
	set := q.set
	q.sanitize, q.set = withoutPassword, func(s *spec.Spec, value string) *spec.Problem {
		if failed := set(s, value); failed != nil || q.in(s).IsSet() {
			return failed
		}
		return problem("the provider needs a user", "enter one, or go back and remove the provider")
	}
}

func askForOrganizationsOrTeams(q *Question) {
	const teamsPath = "identityProviders[].github.teams"
	if q.otherPaths = []string{teamsPath}; q.exists {
		q.was = cmp.Or(q.was, q.iv.run.text(q.entry.storedPath(teamsPath)))
	}
	q.set = func(s *spec.Spec, value string) *spec.Problem {
		teams, isTeam := s.At(q.locate(teamsPath)), func(item string) bool { return strings.Contains(item, "/") }
		items := splitKeeping(value, teams.Items())
		return cmp.Or(teams.SetItems(filter(items, isTeam)), q.in(s).SetItems(slices.DeleteFunc(items, isTeam)))
	}
}

// admin is how a product's own tools set up the first user.
type admin struct{ user, provider, group string }

func adminOf(iv *Interview) admin {
	if offering(iv).Subscription {
		return admin{user: "admin", provider: htpasswd, group: spec.DedicatedAdmins}
	}
	return admin{user: "cluster-admin", provider: "cluster-admin", group: spec.ClusterAdmins}
}

func credentialsCommand(iv *Interview) string {
	return "shiftwiz credentials " + cmp.Or(iv.Value(Name), iv.cache.header.Name)
}

func administratorQuestions(list *Question) []*Question {
	iv := list.iv
	return []*Question{{
		Key: administrator, Kind: One, Label: "Administrator", Heading: "Access", suggest: always(off),
		hint: "shiftwiz credentials NAME prints the password.", offlineHint: "Exports do not include the password.",
		detail: "Without an administrator or another provider, nobody can log in. Only you can read the generated password.",
		options: fixed(
			Option{Value: on, Label: "Yes", Note: "Administrator with a generated password"},
			Option{Value: off, Label: "No", Note: "Users can log in only through an identity provider"}),
		summarize: func(value string) string {
			if value != on {
				return "no administrator"
			} else if iv.Offline() {
				return "administrator"
			}
			return "administrator, password from: " + credentialsCommand(iv)
		},
	}, {
		Key: adminName, Label: "User name", summary: "user %s", otherPaths: []string{"identityProviders[0]", "groups"},
		hint: "The administrator's login name.", detail: "Enter this name in oc login, and on the console's login page.",
		when: is(administrator, on), sanitize: withoutPassword, suggest: func(*Interview) string { return adminOf(iv).user },
		// The password is omitted, so that shiftwiz generates one.
		set: func(s *spec.Spec, user string) *spec.Problem {
			users := &spec.HTPasswd{Users: []spec.User{{Name: user}}}
			s.IdentityProviders = []spec.IdentityProvider{{Name: adminOf(iv).provider, HTPasswd: users}}
			return nil
		},
		complete: func(s *spec.Spec) { join(s, adminOf(iv).group, iv.Value(adminName)) },
	}}
}

func membersQuestion(groups *Question, group, label, rights string) *Question {
	members := groups.iv.cache.header.Groups[group]
	q := &Question{
		Key: Key("groups." + group), Label: label, summary: group + " %s", was: strings.Join(slice.Map(members, printable), ", "),
		hint: "Members of " + group + ", separated by commas.", detail: "Members can " + rights + ". " + groups.detail,
		set: func(s *spec.Spec, value string) *spec.Problem {
			delete(s.Groups, group)
			join(s, group, splitKeeping(value, members)...)
			return nil
		},
	}
	if !groups.exists {
		q.when, q.hint = not(is(firstProvider, noProvider)), "Additional members of "+group+", separated by commas."
	}
	return q
}

func join(s *spec.Spec, group string, users ...string) {
	for _, user := range users {
		if s.Groups == nil {
			s.Groups = map[string][]string{}
		}
		if !slices.Contains(s.Groups[group], user) {
			s.Groups[group] = append(s.Groups[group], user)
		}
	}
}

func accessNotes(notes *noteList, iv *Interview) {
	provider := iv.Value(firstProvider)
	if user := iv.Value(adminName); user != "" {
		notes.add(user + " joins " + adminOf(iv).group + ".")
		if online(iv) {
			notes.add("To print the password: " + credentialsCommand(iv))
		}
	} else if provider == noProvider {
		notes.add("Nobody can log in until the cluster has an identity provider.")
	}
	if provider != noProvider && provider != ldap {
		notes.add("The callback URL is printed when the cluster is ready.")
	}
}

func unlistedAccessNotes(notes *noteList, _ *Interview) {
	notes.add("Providers and members that others added are not listed, and stay unchanged.")
}

func providerNotes(notes *noteList, e *entry) {
	if users := e.page.iv.Find(e.keyOf("htpasswd.users")); users != nil && users.asked() {
		notes.add("A new user's password is generated. To print it: " + credentialsCommand(e.page.iv))
	} else if e.exists() {
		notes.add("To change the name or type, remove the provider, apply that change, and add the provider again.")
	}
}
