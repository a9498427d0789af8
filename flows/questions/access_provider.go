package questions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	// provider is answered with the name of its block in the spec. It also begins the keys of
	// the provider's questions, which cannot hold a place in the list: the administrator moves that.
	provider Key = "identityProvider"

	noProvider = "none"
	htpasswd   = "htpasswd"
	github     = "github"
	gitlab     = "gitlab"
	google     = "google"
	ldap       = "ldap"
	openID     = "openid"

	callbackHelp = "The callback URL is printed when the cluster is ready."
)

func hasProvider(iv *Interview) bool { return iv.Value(provider) != noProvider }

// locate turns a question's path into the spec's.
func (iv *Interview) locate(path string) string {
	if iv.edit != nil {
		return iv.edit.locate(path)
	}
	if !within(path, string(provider)) {
		return path
	}
	at := "identityProviders[0]"
	if iv.Value(administrator) == on {
		at = "identityProviders[1]"
	}
	return at + strings.TrimPrefix(path, string(provider))
}

// askedProvider is the last in the list, with or without the administrator's.
func askedProvider(s *spec.Spec) *spec.IdentityProvider {
	return &s.IdentityProviders[len(s.IdentityProviders)-1]
}

// providerQuestions have keys that begin with at. The other option stands before the types that they all serve.
func providerQuestions(at Key, other Option) []*Question {
	chosen := func(iv *Interview) bool { return iv.Value(at) != noProvider }
	first := []*Question{
		{
			Key: at, Kind: One, Label: "Identity provider", Help: "Where your people log in.", set: setProvider,
			options: fixed(
				other,
				Option{Value: github, Label: "GitHub", Note: "Members of organizations or teams"},
				Option{Value: gitlab, Label: "GitLab", Note: "The users of one instance"},
				Option{Value: google, Label: "Google", Note: "The accounts of one domain"},
				Option{Value: ldap, Label: "LDAP", Note: "The entries of a directory"},
				Option{Value: openID, Label: "OpenID", Note: "Such as Keycloak, Okta or Entra ID"},
			),
		},
		{
			Key: at + ".name", Label: "Provider name", brief: "named %s", when: chosen, Help: "Shown on the login page.",
			fallback: func(iv *Interview) string { return iv.Value(at) },
			set:      text(func(s *spec.Spec) *string { return &askedProvider(s).Name }),
		},
		{
			Key: at + ".mappingMethod", Kind: One, Label: "Mapping", brief: "mapping %s", Advanced: true, when: chosen,
			Help: "How an identity becomes a user.",
			options: fixed(
				Option{Value: "claim", Label: "claim", Note: "Takes its name, and fails if that is taken"},
				Option{Value: "lookup", Label: "lookup", Note: "Only as you have mapped it by hand"},
				Option{Value: "generate", Label: "generate", Note: "Takes its name, or a new one if that is taken"},
				Option{Value: "add", Label: "add", Note: "Joins the user that has its name"},
			),
			set: text(func(s *spec.Spec) *spec.MappingMethod { return &askedProvider(s).MappingMethod }),
		},
	}
	return slices.Concat(first, githubQuestions(at), gitlabQuestions(at), googleQuestions(at), ldapQuestions(at), openIDQuestions(at))
}

func setProvider(s *spec.Spec, value string) *spec.Problem {
	var p spec.IdentityProvider
	switch value {
	case htpasswd:
		p.HTPasswd = &spec.HTPasswd{}
	case github:
		p.GitHub = &spec.GitHub{}
	case gitlab:
		p.GitLab = &spec.GitLab{}
	case google:
		p.Google = &spec.Google{}
	case ldap:
		p.LDAP = &spec.LDAP{}
	case openID:
		p.OpenID = &spec.OpenID{}
	default:
		return nil
	}
	s.IdentityProviders = append(s.IdentityProviders, p)
	return nil
}

// block makes the questions of one type of provider.
type block struct {
	at   Key
	name string
}

func (b block) key(field string) Key { return b.at + Key("."+b.name+"."+field) }

func (b block) chosen(iv *Interview) bool { return iv.Value(b.at) == b.name }

// client asks for the application that the user has registered with the provider.
func (b block) client(id func(*spec.Spec) *string, secret func(*spec.Spec) *spec.Secret) []*Question {
	first := &Question{Key: b.key("clientID"), Label: "Client id", brief: "client %s", when: b.chosen, Help: callbackHelp, set: text(id)}
	return append([]*Question{first}, b.secret("clientSecret", "Client secret", b.chosen, secret)...)
}

// secret asks for one to be typed, or for the variable that holds it.
func (b block) secret(name, label string, when func(*Interview) bool, field func(*spec.Spec) *spec.Secret) []*Question {
	const typed, fromEnv = "typed", "env"
	key, source, noun := b.key(name), b.key(name+"Source"), strings.ToLower(label)
	place := secretPlace{field, strings.ToUpper(b.name + "_" + strings.ReplaceAll(label, " ", "_"))}
	return []*Question{
		{
			Key: source, Kind: One, Label: "Secret from", when: both(online, when), Help: "Where the " + noun + " comes from.",
			options: fixed(
				Option{Value: typed, Label: "Typed here", brief: noun + " typed", Note: "Masked, and kept in a file of the run"},
				Option{Value: fromEnv, Label: "A variable", brief: noun + " from a variable", Note: "Read from the environment when it is needed"},
			),
		},
		place.typedQuestion(key, label, is(source, typed)),
		place.variableQuestion(key, label, func(iv *Interview) bool { return iv.Value(source) == fromEnv || iv.Offline() && when(iv) }),
	}
}

var userInURL = regexp.MustCompile(`^(\s*\w+://)[^/]*@`)

// address asks for a URL. No provider takes a user or password in one, so they are not kept.
func (b block) address(name, label, example string, field func(*spec.Spec) *string) *Question {
	return &Question{
		Key: b.key(name), Label: label, when: b.chosen, Help: "Such as " + example, set: text(field),
		sift: func(value string) string { return userInURL.ReplaceAllString(value, "$1") },
	}
}

// names asks for a list that is seldom changed.
func (b block) names(name, label, usual string, field func(*spec.Spec) *[]string) *Question {
	return &Question{
		Key: b.key(name), Label: label, brief: strings.ToLower(label) + " %s", Advanced: true, when: b.chosen,
		Help: "One, or several with commas between.", fallback: always(usual), set: list(field),
	}
}

func (b block) authority(field func(*spec.Spec) *spec.Path) *Question {
	return certificatesQuestion(b.key("caFile"), "CA file", "CA %s", b.chosen, field)
}
