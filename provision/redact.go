package provision

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

const (
	// piece is the shortest part of a long secret that is taken for it. A service may cut, wrap or escape what it quotes.
	piece = 20
	// longest is well above any key or token. Of a longer text, such as a bundle of certificates, only the whole is looked for.
	longest = 16 << 10
)

// Redactor keeps the secrets that a client has handled out of what a service says. The zero Redactor is ready for use.
type Redactor struct {
	mu sync.Mutex
	// wholes are the spellings of the secrets, and pieces all their parts of that length.
	wholes, pieces map[string]bool
}

// Conceal adds secrets, in the spellings that they have in a URL, in a form, in JSON and in base 64.
func (r *Redactor) Conceal(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.wholes == nil {
		r.wholes, r.pieces = map[string]bool{}, map[string]bool{}
	}
	for _, secret := range secrets {
		if secret == "" || r.wholes[secret] {
			continue
		}
		// Only one of these two escapes < > and &.
		encoded, _ := json.Marshal(secret)
		quoted := strconv.Quote(secret)
		for _, spelling := range []string{secret, url.UserPassword("", secret).String()[1:], url.QueryEscape(secret),
			string(encoded[1 : len(encoded)-1]), quoted[1 : len(quoted)-1], base64.RawStdEncoding.EncodeToString([]byte(secret))} {
			r.wholes[spelling] = true
			for i := 0; i+piece <= len(spelling) && len(secret) <= longest; i++ {
				r.pieces[spelling[i:i+piece]] = true
			}
		}
	}
}

// Redact replaces each stretch of the text that belongs to a secret.
func (r *Redactor) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Secrets may overlap, so all are marked before any is replaced.
	hidden := make([]bool, len(text))
	hide := func(from, length int) {
		for i := range length {
			hidden[from+i] = true
		}
	}
	for i := 0; i+piece <= len(text); i++ {
		if r.pieces[text[i:i+piece]] {
			hide(i, piece)
		}
	}
	for whole := range r.wholes {
		for at := 0; strings.Contains(text[at:], whole); at++ {
			at += strings.Index(text[at:], whole)
			hide(at, len(whole))
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString("[redacted]")
		}
	}
	return shown.String()
}
