package spec

import (
	"fmt"
	"io"
	"net/url"
	"strings"
)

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
