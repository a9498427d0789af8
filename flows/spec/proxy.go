package spec

import (
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
)

// Proxy is how a cluster reaches the internet, and what further certificates it trusts.
type Proxy struct {
	HTTP            ProxyURL `json:"http,omitzero"`
	HTTPS           ProxyURL `json:"https,omitzero"`
	NoProxy         []string `json:"noProxy,omitempty"`
	TrustBundleFile Path     `json:"trustBundleFile,omitzero"`
}

// IsZero reports whether the spec says nothing of a proxy or a trust bundle.
func (p Proxy) IsZero() bool { return !p.Forwards() && len(p.NoProxy) == 0 && p.TrustBundleFile == "" }

// Forwards reports whether any traffic goes through a proxy.
func (p Proxy) Forwards() bool { return p.HTTP != ProxyURL{} || p.HTTPS != ProxyURL{} }

// withheld stands for a password. A URL cannot hold it unencoded, so it is never a real one.
const withheld = "[redacted]"

// ProxyURL prints and encodes without its password, so a spec that was stored has only the place for one.
type ProxyURL struct {
	shown string
	// A pointer, because fmt prints an unexported field of another struct without asking its methods.
	password *string
}

// ParseProxyURL keeps nothing of text that is no proxy's URL, since any part of it may be a password.
// Validate reports that.
func ParseProxyURL(text string) ProxyURL {
	u, err := url.Parse(strings.Replace(text, ":"+withheld+"@", ":@", 1))
	switch {
	case text == "":
		return ProxyURL{}
	case err != nil || u.Scheme == "" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || strings.ContainsAny(text, "?#"):
		return ProxyURL{shown: withheld}
	}
	password, _ := u.User.Password()
	if password == "" {
		return ProxyURL{shown: text}
	}
	u.User = url.UserPassword(u.User.Username(), "")
	return ProxyURL{shown: strings.Replace(u.String(), ":@", ":"+withheld+"@", 1), password: &password}
}

func (u ProxyURL) String() string { return u.shown }

// Format implements fmt.Formatter.
func (u ProxyURL) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, u.shown) }

// MarshalText implements encoding.TextMarshaler.
func (u ProxyURL) MarshalText() ([]byte, error) { return []byte(u.shown), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *ProxyURL) UnmarshalText(text []byte) error {
	*u = ParseProxyURL(string(text))
	return nil
}

// Password is empty if the URL has none, or only the place for one. Then needed tells which.
func (u ProxyURL) Password() (password string, needed bool) {
	if u.password != nil {
		return *u.password, true
	}
	return "", u.Bare() != u.shown
}

// Bare is the URL with no password, and no place for one.
func (u ProxyURL) Bare() string { return strings.Replace(u.shown, ":"+withheld+"@", "@", 1) }

const howToEncode = "percent-encode any @ : / ? # % or comma in its user and password, such as %40 for @"

var noProxyFormat = format{regexp.MustCompile(`^(\.?` + dnsLabel + `(\.` + dnsLabel + `)*|(\d{1,3}\.){3}\d{1,3}/(3[0-2]|[12]?\d))$`),
	"a domain, an address or a range", "list each on its own, such as .example.org or 10.1.0.0/16, in lower case and with no *"}

func (ps *Problems) proxy(p Proxy) {
	const path = "network.proxy"
	ps.proxyURL(path+".http", p.HTTP, "http://")
	ps.proxyURL(path+".https", p.HTTPS, "http://", "https://")
	ps.path(path+".trustBundleFile", p.TrustBundleFile)
	ps.noProxy(path+".noProxy", p.NoProxy)
	if len(p.NoProxy) > 0 && !p.Forwards() {
		ps.Add(path+".noProxy", "there is no proxy to go round", "give http or https, or remove it")
	}
}

// IsNoProxyEntry reports whether the text can be an item of noProxy.
func IsNoProxyEntry(text string) bool { return noProxyFormat.pattern.MatchString(text) }

// noProxy quotes no item. The key is next to the proxy's URL, and a comma may have cut a pasted password into parts that look like none.
func (ps *Problems) noProxy(path string, items []string) {
	seen := map[string]bool{}
	for i, item := range items {
		if !IsNoProxyEntry(item) {
			ps.Add(index(path, i), fmt.Sprintf("item %d is not %s", i+1, noProxyFormat.noun), noProxyFormat.fix)
		} else if seen[item] {
			ps.Add(index(path, i), fmt.Sprintf("item %d is listed twice", i+1), "remove one")
		}
		seen[item] = true
	}
}

func (ps *Problems) proxyURL(path string, u ProxyURL, schemes ...string) {
	if u.shown == withheld {
		ps.Add(path, "is not a proxy's URL", "use one such as http://proxy.example.org:3128, and "+howToEncode)
		return
	}
	for _, scheme := range schemes {
		if u.shown == "" || strings.HasPrefix(u.shown, scheme) {
			return
		}
	}
	ps.Add(path, "has a scheme that the service does not take here", "start it with "+strings.Join(schemes, " or "))
}
