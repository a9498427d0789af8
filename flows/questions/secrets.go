package questions

import (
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
	// secretGiven stands for a typed secret, on the screen and in a spec that has no file for it yet.
	secretGiven = "given, not shown"
	secretHelp  = "Goes to a file that only you can read, never to a draft."
)

// secretPlace is where a spec names a secret, and the variable that usually holds it.
type secretPlace struct {
	field    func(*spec.Spec) *spec.Secret
	variable string
}

func (p secretPlace) typedQuestion(key Key, label string, when func(*Interview) bool) *Question {
	return &Question{
		Key: key, Kind: Secret, Label: label, brief: "secret %s", when: when, Help: secretHelp, secret: p,
		set: text(func(s *spec.Spec) *string { return &p.field(s).File }),
	}
}

var usualVariable = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// isVariable tells a variable's name from a secret that was pasted in its place, which can be as valid a name.
func isVariable(name string) bool {
	_, set := os.LookupEnv(name)
	return set || usualVariable.MatchString(name)
}

func (p secretPlace) variableQuestion(key Key, label string, when func(*Interview) bool) *Question {
	return &Question{
		Key: key + ".env", Label: "Variable", brief: "$%s", when: when, paths: []string{string(key)},
		Help: "Its name, not its value.", fallback: always(p.variable),
		unlisted: unlisted{help: "The name of the one that will hold the " + strings.ToLower(label) + "."},
		stored: func(value string) string {
			if !isVariable(strings.TrimSpace(value)) {
				return ""
			}
			return value
		},
		set: func(s *spec.Spec, value string) *spec.Problem {
			if !isVariable(value) {
				p.field(s).Env = p.variable
				return &spec.Problem{Message: "is not the name of a variable that is set", Fix: "give the name alone, with no $ and not its value"}
			}
			p.field(s).Env = value
			return nil
		},
	}
}

// typedSecrets are those that need a file. A new cluster has at most one: a proxy's password travels inside its spec.ProxyURL.
func (iv *Interview) typedSecrets() []*Question {
	return slices.DeleteFunc(iv.Questions(), func(q *Question) bool { return q.secret.field == nil || iv.Value(q.Key) == "" })
}

// SpecWithSecret is Stated, with the file that save puts each typed secret in. Without such a secret, save is not called.
func (iv *Interview) SpecWithSecret(save func(run string, secret state.Secret) (path string, err error)) (s spec.Spec, err error) {
	s = iv.Stated()
	files := map[Key]string{}
	for _, q := range iv.typedSecrets() {
		if files[q.Key], err = save(s.Name, iv.secrets[q.Key]); err != nil {
			return s, err
		}
		if iv.edit == nil {
			q.secret.field(&s).File = files[q.Key]
		}
	}
	if iv.edit != nil {
		s, _ = iv.amend(files)
	}
	return s, nil
}

// Portable copies a spec that came of these answers, for an export. The file of a typed secret
// goes with the review, so the copy names a variable in its place, and the note says so.
func (iv *Interview) Portable(s spec.Spec) (portable spec.Spec, note string, err error) {
	// The encoding also leaves out a proxy's password.
	encoded, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(encoded, &portable)
	}
	if typed := iv.typedSecrets(); len(typed) > 0 && err == nil {
		q := typed[0]
		*q.secret.field(&portable) = spec.Secret{Env: q.secret.variable}
		note = fmt.Sprintf("The %s that you typed is not exported: put it in $%s before you apply this.", strings.ToLower(q.Label), q.secret.variable)
	}
	return portable, note, err
}
