package questions

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const unchanged = "unchanged"

func (e *edit) accessPage(iv *Interview) *Page {
	r := &roster{
		section: "identityProviders", item: "provider", fresh: e.newProvider,
		empty:   func(s *spec.Spec) { s.IdentityProviders = nil },
		entries: func(s spec.Spec) []Entry { return each(s.IdentityProviders, providerEntry) },
	}
	for _, p := range e.now.IdentityProviders {
		r.enrol(iv, func(at Key) *member { return e.storedProvider(at, p) })
	}
	return &Page{
		ID: "access", Name: "Access", Title: "Who can log in", notes: notes("Providers and members that others added are not listed, and are left alone."),
		Questions: []*Question{
			r.question("Identity providers", "Where your people log in."),
			e.membersQuestion(spec.DedicatedAdmins, "Dedicated admins"), e.membersQuestion(spec.ClusterAdmins, "Cluster admins"),
		},
	}
}

func (e *edit) membersQuestion(group, label string) *Question {
	q := &Question{Key: Key("groups." + group), Label: label, Help: "The members of " + group + ", with commas between."}
	return words(e.now.Groups[group]).question(q, func(s *spec.Spec, users []string) *spec.Problem {
		delete(s.Groups, group)
		join(s, group, users...)
		return nil
	})
}

// sent is a provider's type, and what the service can be sent again for it.
type sent struct {
	block  string
	secret *spec.Secret
	ca     *spec.Path
}

func sentFor(p *spec.IdentityProvider) sent {
	switch {
	case p.GitHub != nil:
		return sent{github, &p.GitHub.ClientSecret, &p.GitHub.CAFile}
	case p.GitLab != nil:
		return sent{gitlab, &p.GitLab.ClientSecret, &p.GitLab.CAFile}
	case p.Google != nil:
		return sent{google, &p.Google.ClientSecret, nil}
	case p.LDAP != nil:
		return sent{ldap, &p.LDAP.BindPassword, &p.LDAP.CAFile}
	case p.OpenID != nil:
		return sent{openID, &p.OpenID.ClientSecret, &p.OpenID.CAFile}
	default:
		return sent{block: htpasswd}
	}
}

func providerEntry(p spec.IdentityProvider) Entry {
	entry := Entry{Name: p.Name, Noun: "provider", Trait: sentFor(&p).block}
	if p.HTPasswd != nil {
		entry.Details = each(p.HTPasswd.Users, userName)
	}
	return entry
}

func userName(u spec.User) string { return u.Name }

func providerPage(asked []*Question) *Page {
	return &Page{ID: "access", Name: "Access", Title: "Identity provider", Questions: asked}
}

func (e *edit) passwordNote() string {
	return "A new user's password is generated. To print it: shiftwiz credentials " + e.now.Name
}

// newProvider puts nothing, since the answer to its first question appends it.
func (e *edit) newProvider(at Key) *member {
	asked := providerQuestions(at, Option{Value: htpasswd, Label: "htpasswd", Note: "Users that the cluster keeps, with generated passwords"})
	asked[0].Label = "Type"
	users := usersQuestion(at, nil)
	users.when, users.fallback = is(at, htpasswd), always("admin")
	page := providerPage(append(asked, users))
	page.notes = func(iv *Interview) []Note {
		if users.when(iv) {
			return []Note{{Text: e.passwordNote()}}
		}
		return nil
	}
	return &member{page: page, put: func(*spec.Spec) {}}
}

// usersQuestion keeps the password of each user that stays.
func usersQuestion(at Key, users []spec.User) *Question {
	q := &Question{Key: block{at, htpasswd}.key("users"), Label: "Users", Help: "Their names, with commas between.", sift: withoutPassword}
	named := func(name string) (spec.User, *spec.Problem) { return spec.User{Name: name}, nil }
	return commaList[spec.User]{users, userName, named}.question(q, func(s *spec.Spec, items []spec.User) *spec.Problem {
		if askedProvider(s).HTPasswd.Users = items; len(items) == 0 {
			return &spec.Problem{Message: "the provider needs a user", Fix: "name one, or go back and remove the provider"}
		}
		return nil
	})
}

func (e *edit) storedProvider(at Key, p spec.IdentityProvider) *member {
	m := &member{put: func(s *spec.Spec) { s.IdentityProviders = append(s.IdentityProviders, clone(p)) }}
	const remake = "To change what is fixed, remove the provider, apply that, and add it again."
	if p.HTPasswd != nil {
		m.page = providerPage([]*Question{usersQuestion(at, p.HTPasswd.Users)})
		m.page.fixed, m.page.notes = facts(spec.IdentityProvider{Name: p.Name, MappingMethod: p.MappingMethod}), notes(e.passwordNote())
		return m
	}
	fixed := clone(p)
	own := sentFor(&fixed)
	b := block{at, own.block}
	var asked []*Question
	if own.secret != nil && *own.secret != (spec.Secret{}) {
		asked, *own.secret = b.storedSecret(*own.secret), spec.Secret{}
	}
	if own.ca != nil {
		ca := holding(string(*own.ca), b.authority(func(s *spec.Spec) *spec.Path { return sentFor(askedProvider(s)).ca }))
		ca.when, ca.Advanced = nil, false
		asked, *own.ca = append(asked, ca), ""
	}
	m.page = providerPage(asked)
	m.page.fixed, m.page.notes = facts(fixed), notes(remake)
	return m
}

// storedSecret is secret, with the choice to leave it where it is.
func (b block) storedSecret(from spec.Secret) []*Question {
	field := func(s *spec.Spec) *spec.Secret { return sentFor(askedProvider(s)).secret }
	name, label := "clientSecret", "Client secret"
	if b.name == ldap {
		name, label = "bindPassword", "Bind password"
	}
	asked := b.secret(name, label, func(*Interview) bool { return true }, field)
	source := keeping(unchanged, asked[0])
	stays := Option{Value: unchanged, Label: "As it is", Note: "From the file " + shown(from.File)}
	if from.Env != "" {
		stays.Note = "From $" + shown(from.Env)
	}
	others := source.options
	source.options = func(iv *Interview) []Option { return slices.Insert(slices.Clone(others(iv)), 0, stays) }
	source.paths = []string{string(b.key(name))}
	source.set = func(s *spec.Spec, _ string) *spec.Problem {
		*field(s) = spec.Secret{}
		return nil
	}
	return asked
}
