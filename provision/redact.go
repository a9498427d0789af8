package provision

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// minFragment is the shortest part of a long secret that is redacted. A service may truncate, wrap or escape what it quotes.
	minFragment = 20
	// maxFragmented is well above the length of any key or token. A longer text, such as a certificate bundle, is matched only in full.
	maxFragmented = 16 << 10

	redacted = "[redacted]"
)

// Redactor keeps the secrets of one run out of text. The run's clients, events and journal all share it.
// The zero Redactor is ready for use.
type Redactor struct {
	mu sync.RWMutex
	// wholes are the encodings of the secrets, and fragments are all their substrings of length minFragment.
	wholes, fragments map[string]bool
	// unread are the secrets for which only a fingerprint, made with key, is available.
	unread []Fingerprint
	key    string
	// notice replaces a service's text if there is a secret that cannot be searched for.
	notice string
}

// Conceal adds secrets, in all their encodings.
func (r *Redactor) Conceal(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.wholes == nil {
		r.wholes, r.fragments = map[string]bool{}, map[string]bool{}
	}
	for _, secret := range secrets {
		if secret == "" || r.wholes[secret] {
			continue
		}
		for _, whole := range append(registryLogins(secret), secret) {
			// Text on its way to a terminal has already had its control characters removed.
			if shown := Printable(whole); strings.TrimSpace(shown) != "" {
				r.wholes[shown] = true
			}
			for _, encoded := range encodings(whole) {
				r.wholes[encoded] = true
				for i := 0; i+minFragment <= len(encoded) && len(whole) <= maxFragmented; i++ {
					r.fragments[encoded[i:i+minFragment]] = true
				}
			}
		}
	}
}

// Recognize sets the secrets whose text is not available.
func (r *Redactor) Recognize(key string, unread []Fingerprint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.key, r.unread = key, unread
}

// Withhold makes Quote return the notice in place of any text.
func (r *Redactor) Withhold(notice string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notice = notice
}

// Withholding reports whether Quote shows nothing of a service's text.
func (r *Redactor) Withholding() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.notice != ""
}

// Redact replaces each span of the text that belongs to a secret. It suits any text, and a second call changes nothing.
func (r *Redactor) Redact(text string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.mask(text).apply(text)
}

// Quote redacts a service's free text. Call it before the text is trimmed or becomes part of a message, while it is still
// separate from the error code and shiftwiz's own words, which remain visible when the text has to be withheld.
func (r *Redactor) Quote(text string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.notice != "" && text != "" {
		return r.notice
	}
	m := r.mask(text)
	// Blanked, so that the words on both sides of a known secret do not join into one long span.
	rest := []byte(text)
	for i, label := range m {
		if label != "" {
			rest[i] = ' '
		}
	}
	for _, f := range r.unread {
		f.findParts(string(rest), m.cover("[possibly part of "+f.Source+"]"))
	}
	return m.apply(text)
}

// mask has, for each byte of a text, the label that replaces it, if any. Secrets may overlap, so all are marked before any is replaced.
type mask []string

func (r *Redactor) mask(text string) mask {
	m := make(mask, len(text))
	hide := m.cover(redacted)
	for i := 0; i+minFragment <= len(text); i++ {
		if r.fragments[text[i:i+minFragment]] {
			hide(i, minFragment)
		}
	}
	for whole := range r.wholes {
		findAll(text, whole, hide)
	}
	sums := runningSums(text)
	for _, f := range r.unread {
		f.find(r.key, text, sums, hide)
	}
	if slices.Contains(m, redacted) {
		// A short secret may occur in the label itself.
		findAll(text, redacted, hide)
	}
	return m
}

func findAll(text, part string, found func(from, length int)) {
	for at := 0; strings.Contains(text[at:], part); at++ {
		at += strings.Index(text[at:], part)
		found(at, len(part))
	}
}

func (m mask) cover(label string) func(from, length int) {
	return func(from, length int) {
		for i := from; i < from+length; i++ {
			if m[i] == "" {
				m[i] = label
			}
		}
	}
}

func (m mask) apply(text string) string {
	var shown strings.Builder
	for i, label := range m {
		if label == "" {
			shown.WriteByte(text[i])
		} else if i == 0 || m[i-1] != label {
			shown.WriteString(label)
		}
	}
	return shown.String()
}

// encodings are the forms that a secret has as plain text, in a URL, in a form, in JSON and in base 64.
func encodings(secret string) []string {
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
