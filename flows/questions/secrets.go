package questions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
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
	q.detail = "The secret is saved in the state directory, where only you can read it. No draft, journal, log or export has it."
	return q
}

// secretQuestions ask where a secret comes from, and then for the secret or for the variable that contains it.
func secretQuestions(q *Question) []*Question {
	const typed, fromEnv = "typed", "env"
	noun, asked := strings.ToLower(q.Label), q.when
	source := &Question{
		Key: q.Key + "Source", path: q.path + "Source", Kind: One, Label: "Secret from", Advanced: q.Advanced,
		when: both(asked, both(online, always(!q.noSource))), hint: "Where the " + noun + " comes from.",
		detail: "Type the secret now, or name an environment variable that each apply reads. Use a variable if the spec goes into Git.",
	}
	sources := []Option{
		{Value: typed, Label: "Typed here", Summary: noun + " typed", Note: "Masked, and saved in the state directory"},
		{Value: fromEnv, Label: "A variable", Summary: noun + " from a variable", Note: "Read from the environment when it is needed"},
	}
	if q.exists {
		sources = slices.Insert(sources, 0, Option{Value: unchanged, Label: "Unchanged", Note: cmp.Or(q.was, "Not set")})
		source.was, source.otherPaths, source.Advanced = unchanged, []string{q.path}, q.Advanced || q.was == ""
	}
	source.options = fixed(sources...)

	variable := variableQuestion(q)
	variable.when = both(asked, func(iv *Interview) bool { return iv.Offline() || source.Value() == fromEnv })
	q.onlyIf(func(iv *Interview) bool { return online(iv) && (q.noSource || source.Value() == typed) })
	q.was, q.summary = "", "secret %s"
	q.set = func(s *spec.Spec, value string) *spec.Problem {
		q.in(s).SetSecret(spec.Secret{File: value})
		return nil
	}
	return []*Question{source, typedSecret(q), variable}
}

var upperCaseName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// isVariable tells a variable's name from a secret that was pasted instead, which can be just as valid a name.
func isVariable(name string) bool {
	_, set := os.LookupEnv(name)
	return set || upperCaseName.MatchString(name)
}

func variableQuestion(secret *Question) *Question {
	return &Question{
		Key: secret.Key + ".env", path: secret.path + ".env", otherPaths: []string{secret.path}, Label: "Variable",
		Advanced: secret.Advanced, summary: "$%s", suggest: always(secret.variable), suggests: true, hint: "Its name, not its value.",
		offlineHint: "The name of the variable that will contain the " + strings.ToLower(secret.Label) + ".",
		detail:      "Each plan and apply reads the secret from this environment variable. The spec contains only the name.",
		forDraft: func(value string) string {
			if !isVariable(strings.TrimSpace(value)) {
				return ""
			}
			return value
		},
		set: func(s *spec.Spec, value string) *spec.Problem {
			if !isVariable(value) {
				secret.in(s).SetSecret(spec.Secret{Env: secret.variable})
				return problem("is not the name of a variable that is set", "enter only the name, without $ or the value")
			}
			return secret.in(s).SetText("$" + value)
		},
	}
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
	// A draft may be opened from another directory.
	q.forDraft = func(value string) string {
		if value == pastedPEM {
			return value
		}
		return string(spec.Path(strings.TrimSpace(value)).From("."))
	}
}

// typedSecrets are those that need a file. A proxy's password is not among them: it travels inside its spec.ProxyURL.
func (iv *Interview) typedSecrets() []*Question {
	return filter(iv.Questions(), func(q *Question) bool { return q.Kind == Secret && q.set != nil && q.Value() != "" })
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
		q.in(&portable).SetSecret(spec.Secret{Env: q.variable})
		notes = append(notes, fmt.Sprintf("The %s that you typed is not exported: put it in $%s before you apply this.",
			strings.ToLower(q.Label), q.variable))
	}
	return portable, strings.Join(notes, " "), err
}
