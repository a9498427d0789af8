package questions

import (
	"net/url"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (e *edit) proxyPage() *Page {
	stored := e.now.Network.Proxy
	var asked []*Question
	for _, p := range proxies {
		asked = append(asked, p.storedQuestions(*p.field(&e.now))...)
	}
	asked = append(asked, holding(strings.Join(stored.NoProxy, ", "), noProxyQuestion()), holding(string(stored.TrustBundleFile), trustBundleQuestion()))
	for _, q := range asked {
		q.Advanced = false
	}
	return &Page{ID: "network", Name: "Network", Title: "Proxy and trust bundle", Questions: asked, fixed: e.fixedAt("network"), complete: e.proxyLogins}
}

// splitLogin takes what stands before the @ out of a stored URL. Its password is only the place for one.
func splitLogin(u spec.ProxyURL) (address, login string) {
	scheme, rest, _ := strings.Cut(u.String(), "://")
	at := strings.LastIndex(rest, "@")
	if at < 0 {
		return u.String(), ""
	}
	return scheme + "://" + rest[at+1:], rest[:at]
}

func (p proxy) storedQuestions(stored spec.ProxyURL) []*Question {
	address, login := splitLogin(stored)
	user, _, _ := strings.Cut(login, ":")
	asked := p.questions()
	asked[0].was, asked[1].was = address, decoded(user)
	if user != "" {
		// Another user needs another password.
		asked[2].was, asked[2].fallback = unchanged, func(iv *Interview) string {
			if iv.differs(asked[1]) {
				return ""
			}
			return unchanged
		}
	}
	return asked
}

// proxyLogins is proxyCredentials for the URLs that have changed. A password that was not typed anew stays in the run's file.
func (e *edit) proxyLogins(iv *Interview, s *spec.Spec) {
	for _, p := range proxies {
		if !slices.ContainsFunc([]Key{p.key, p.user(), p.password()}, func(key Key) bool { _, q := iv.Find(key); return iv.differs(q) }) {
			continue
		}
		address := iv.Value(p.key)
		u, err := url.Parse(address)
		switch password := iv.Value(p.password()); {
		case err != nil || u.Host == "":
		case password == unchanged:
			_, login := splitLogin(*p.field(&e.now))
			address = strings.Replace(address, "://", "://"+login+"@", 1)
		case password != "":
			u.User = url.UserPassword(iv.Value(p.user()), iv.secrets[p.password()].Reveal())
			address = u.String()
		}
		*p.field(s) = spec.ParseProxyURL(address)
	}
}
