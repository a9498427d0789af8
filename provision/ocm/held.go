package ocm

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Mark stands in a kind's inputs for a text that the journal must not have and the service does
// not read back: a secret, or a file of certificates. It changes when the text does.
type Mark string

// vault has the texts behind the marks, and keeps every secret out of errors.
type vault struct {
	mu      sync.Mutex
	texts   map[Mark]state.Secret
	secrets []string
}

// Hold gives the client the text behind a mark.
func (c *Client) Hold(mark Mark, text state.Secret) {
	c.vault.conceal(text.Reveal())
	c.vault.mu.Lock()
	defer c.vault.mu.Unlock()
	c.vault.texts[mark] = text
}

// open is empty for no mark.
func (v *vault) open(mark Mark) (string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	text, held := v.texts[mark]
	if !held && mark != "" {
		return "", &provision.Fault{Class: provision.Permanent, Message: "it needs a secret or a file that can no longer be read"}
	}
	return text.Reveal(), nil
}

// conceal also takes the spellings that a secret has in a URL and in JSON, since an error may quote the request.
func (v *vault) conceal(secrets ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, secret := range given(secrets...) {
		// Only one of these two escapes < > and &.
		encoded, _ := json.Marshal(secret)
		quoted := strconv.Quote(secret)
		for _, spelling := range []string{secret, url.UserPassword("", secret).String()[1:], string(encoded[1 : len(encoded)-1]), quoted[1 : len(quoted)-1]} {
			if !slices.Contains(v.secrets, spelling) {
				v.secrets = append(v.secrets, spelling)
			}
		}
	}
	// One that is part of another would otherwise leave the rest of that one showing.
	slices.SortFunc(v.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (v *vault) redact(text string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, secret := range v.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
