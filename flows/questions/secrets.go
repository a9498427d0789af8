package questions

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// secretGiven represents a typed secret, on the screen and in a spec that has no file for it yet.
	secretGiven = "given, not shown"
	// unchanged is the answer that keeps an existing secret.
	unchanged = "unchanged"
	// pastedPEM is all that is kept of a file's content that was pasted instead of its path, because it may include a key.
	pastedPEM = "-----BEGIN"
)

// typedSecret makes a question ask for a masked secret.
func typedSecret(q *Question) *Question {
	q.Kind, q.required, q.hint = Secret, always(true), "Saved in a file that only you can read, never in a draft."
	q.detail = "The secret is saved in the state directory, where only you can read it. No draft, journal, log or export has it. " +
		"With shared state, the apply moves it there, and anyone who can read that storage can read it."
	return q
}

// askForCertificates adjusts a question for the path of a PEM file.
func askForCertificates(q *Question) {
	q.hint = "The path of a PEM file with the certificates to trust."
	q.sanitize = func(value string) string {
		if strings.Contains(value, pastedPEM) {
			return pastedPEM
		}
		return value
	}
	q.forDraft = func(value string) string {
		if value == pastedPEM {
			return value
		}
		return absolutePath(value)
	}
	write := q.set
	q.set = func(s *spec.Spec, value string) *spec.Problem { return write(s, Unquoted(value)) }
}

// typedSecrets are those that need a file. A proxy's password is not among them: it travels inside its spec.ProxyURL.
func (iv *Interview) typedSecrets() []*Question {
	return slice.Filter(iv.Questions(), func(q *Question) bool { return q.Kind == Secret && q.set != nil && q.Value() != "" })
}

// SpecWithSecrets is Stated, with the file in which save stores each typed secret.
func (iv *Interview) SpecWithSecrets(save func(run string, secret state.Secret) (path string, err error)) (_ spec.Spec, err error) {
	w := writer{stated: true, files: map[Key]string{}}
	for _, q := range iv.typedSecrets() {
		if w.files[q.Key], err = save(iv.Spec().Name, iv.secrets[q.Key]); err != nil {
			return spec.Spec{}, err
		}
	}
	return w.interview(iv).spec, nil
}

// Portable copies a spec that came from these answers, for an export. The file of a typed secret is deleted after
// the review, so the copy names a variable instead, and the note says so.
func (iv *Interview) Portable(s spec.Spec) (portable spec.Spec, note string, err error) {
	// The encoding also omits a proxy's password.
	encoded, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(encoded, &portable)
	}
	var notes []string
	for _, q := range iv.typedSecrets() {
		q.in(&portable).SetSecret(spec.Secret{Env: suggestedVariable(q)})
		notes = append(notes, fmt.Sprintf("The %s that you typed is not exported: put it in $%s before you apply this.",
			strings.ToLower(q.Label), suggestedVariable(q)))
	}
	return portable, strings.Join(notes, " "), err
}
