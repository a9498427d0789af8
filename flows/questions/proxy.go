package questions

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// proxy is one of a cluster's two. Its user and password are answers of their own, so that its URL can be shown and saved.
type proxy struct {
	key   Key
	label string
	field func(*spec.Spec) *spec.ProxyURL
}

var proxies = []proxy{
	{"network.proxy.http", "HTTP proxy", func(s *spec.Spec) *spec.ProxyURL { return &s.Network.Proxy.HTTP }},
	{"network.proxy.https", "HTTPS proxy", func(s *spec.Spec) *spec.ProxyURL { return &s.Network.Proxy.HTTPS }},
}

func (p proxy) user() Key     { return p.key + ".user" }
func (p proxy) password() Key { return p.key + ".password" }

func proxyQuestions() []*Question {
	return slices.Concat(proxies[0].questions(), proxies[1].questions(), []*Question{noProxyQuestion(), trustBundleQuestion()})
}

func noProxyQuestion() *Question {
	return &Question{
		Key: "network.proxy.noProxy", Label: "No proxy for", brief: "no proxy for %s", Advanced: true, when: (*Interview).OwnAccount,
		Help: "Such as .example.org, 10.1.0.0/16",
		set:  list(func(s *spec.Spec) *[]string { return &s.Network.Proxy.NoProxy }),
		stored: func(value string) string {
			// The valid items before the first invalid one cannot be parts of a pasted password.
			items := Split(value)
			if invalid := slices.IndexFunc(items, func(item string) bool { return !spec.IsNoProxyEntry(item) }); invalid >= 0 {
				return Join(items[:invalid])
			}
			return value
		},
	}
}

func trustBundleQuestion() *Question {
	return certificatesQuestion("network.proxy.trustBundleFile", "Trust bundle", "trust bundle %s", (*Interview).OwnAccount,
		func(s *spec.Spec) *spec.Path { return &s.Network.Proxy.TrustBundleFile })
}

// questions are those of its URL, its user and its password.
func (p proxy) questions() []*Question {
	return []*Question{
		{
			Key: p.key, Label: p.label, brief: p.label + " %s", Advanced: true, when: (*Interview).OwnAccount, divide: p.divideURL,
			Help: "Such as http://proxy.example.org:3128. The port is masked until you move on, since it could be a password.",
			set: func(s *spec.Spec, value string) *spec.Problem {
				if *p.field(s) = spec.ParseProxyURL(value); strings.HasSuffix(value, ":") {
					return &spec.Problem{Message: "has no port after its colon", Fix: "add the port; a password has a question of its own"}
				}
				return nil
			},
		},
		{
			Key: p.user(), Label: p.label + " user", brief: "as %s", Advanced: true, when: given(p.key), divide: p.divideUser,
			Help: "Left empty, the proxy gets no login.",
		},
		{Key: p.password(), Kind: Secret, Label: p.label + " password", brief: "password %s", when: both(online, given(p.user())), Help: secretHelp},
	}
}

var (
	// opening is a scheme, whole or still being typed, and an IPv6 address: their colons begin no password.
	opening = regexp.MustCompile(`^(\s*(?i:https?):(?://|/?$))?(?:\[[0-9a-fA-F:]*\]?)?`)
	port    = regexp.MustCompile(`^\d{1,5}/?\s*$`)
)

// Conceal cuts text that is being typed after the colon at which a password could begin, if the question's
// answer may hold one. Until the text is whole, a port cannot be told from a password: a front end masks
// what is hidden, and answers with what is shown. Answer then takes the whole text apart.
func (q *Question) Conceal(text string) (shown, hidden string, cut bool) {
	if q.divide == nil {
		return text, "", false
	}
	return conceal(text)
}

func conceal(text string) (shown, hidden string, cut bool) {
	lead := opening.FindString(text)
	before, hidden, cut := strings.Cut(text[len(lead):], ":")
	if !cut {
		return text, "", false
	}
	return lead + before + ":", hidden, true
}

func (p proxy) divideURL(iv *Interview, answer string) string {
	shown, hidden, _ := conceal(answer)
	// The last @, since a password may hold one that is not encoded.
	if at := strings.LastIndex(hidden, "@"); at >= 0 {
		scheme := opening.FindStringSubmatch(shown)[1]
		iv.put(p.user(), provision.Printable(decoded(shown[len(scheme):len(shown)-1])))
		iv.secrets[p.password()] = state.NewSecret(decoded(hidden[:at]))
		shown, hidden, _ = conceal(scheme + hidden[at+1:])
	}
	if port.MatchString(hidden) {
		return shown + hidden
	}
	return shown
}

func (p proxy) divideUser(iv *Interview, answer string) string {
	user, password, _ := strings.Cut(answer, ":")
	if password != "" {
		iv.secrets[p.password()] = state.NewSecret(password)
	}
	return user
}

// decoded takes text that is not percent-encoded as it stands.
func decoded(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// proxyCredentials joins each URL with its user and password, inside the type that keeps the password from being printed.
func proxyCredentials(iv *Interview, s *spec.Spec) {
	for _, p := range proxies {
		password := iv.secrets[p.password()].Reveal()
		if iv.Offline() {
			// An export has only the place for one.
			password = secretGiven
		}
		if u, err := url.Parse(iv.Value(p.key)); err == nil && u.Host != "" && iv.Value(p.user()) != "" && password != "" {
			u.User = url.UserPassword(iv.Value(p.user()), password)
			*p.field(s) = spec.ParseProxyURL(u.String())
		}
	}
}
