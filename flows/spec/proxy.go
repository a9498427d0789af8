package spec

import (
	"fmt"
	"io"
	"net/url"
	"strings"
)

// IsZero reports whether the spec has neither a proxy nor a trust bundle.
func (p Proxy) IsZero() bool { return !p.Forwards() && len(p.NoProxy) == 0 && p.TrustBundleFile == "" }

// Forwards reports whether any traffic goes through a proxy.
func (p Proxy) Forwards() bool { return p.HTTP != ProxyURL{} || p.HTTPS != ProxyURL{} }

// withheld replaces a password. A URL cannot contain this text unencoded, so it is never a real password.
const withheld = "[redacted]"

// ProxyURL is printed and encoded without its password, so a stored spec has only a placeholder.
type ProxyURL struct {
	shown string
	// password is a pointer because fmt prints an unexported field of an enclosing struct without calling its methods.
	password *string
}

// ParseProxyURL parses a proxy URL. It discards invalid text entirely, because any part may be a password. Validate reports the error.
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

// Format prints the URL without its password, for every verb.
func (u ProxyURL) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, u.shown) }

func (u ProxyURL) MarshalText() ([]byte, error) { return []byte(u.shown), nil }

func (u *ProxyURL) UnmarshalText(text []byte) error {
	*u = ParseProxyURL(string(text))
	return nil
}

// Password returns the URL's password. If the URL has only a placeholder, the password is empty and needed is true.
func (u ProxyURL) Password() (password string, needed bool) {
	if u.password != nil {
		return *u.password, true
	}
	return "", u.Bare() != u.shown
}

// Bare returns the URL without a password or a placeholder.
func (u ProxyURL) Bare() string { return strings.Replace(u.shown, ":"+withheld+"@", "@", 1) }

const howToEncode = "percent-encode any @ : / ? # % or comma in its user and password, such as %40 for @"
