package provision

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// spellings are the forms that a secret has as plain text, in a URL, in a form, in JSON and in base 64.
func spellings(secret string) []string {
	// Only one of these two escapes < > and &.
	encoded, _ := json.Marshal(secret)
	quoted := strconv.Quote(secret)
	return distinct([]string{secret, url.UserPassword("", secret).String()[1:], url.QueryEscape(secret),
		string(encoded[1 : len(encoded)-1]), quoted[1 : len(quoted)-1], base64.RawStdEncoding.EncodeToString([]byte(secret))})
}

// registryLogins are the credentials inside a pull secret, each of which a service may quote alone. Other secrets have none.
func registryLogins(secret string) (logins []string) {
	var pull struct {
		Auths map[string]struct{ Auth, Password string }
	}
	_ = json.Unmarshal([]byte(secret), &pull) // Most secrets are not JSON.
	for _, registry := range pull.Auths {
		login, _ := base64.StdEncoding.DecodeString(registry.Auth)
		_, password, _ := strings.Cut(string(login), ":")
		logins = append(logins, registry.Auth, registry.Password, password)
	}
	return distinct(logins)
}

// distinct sorts texts, and drops those that are empty or repeated.
func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}
