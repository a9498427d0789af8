package questions

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// secretGiven stands for a typed secret, on the screen and in a spec that has no file for it yet.
	secretGiven = "given, not shown"
	secretHelp  = "Goes to a file that only you can read, never to a draft."
)

// SpecWithSecret is Spec, with the file that save puts the typed secret in. Without such a secret, save is not called.
// At most one that is asked needs a file: a proxy's password travels inside its spec.ProxyURL.
func (iv *Interview) SpecWithSecret(save func(run string, secret state.Secret) (path string, err error)) (spec.Spec, error) {
	s := iv.Spec()
	for _, q := range iv.Questions() {
		if q.Kind == Secret && q.set != nil && iv.Value(q.Key) != "" {
			path, err := save(s.Name, iv.secrets[q.Key])
			q.set(&s, path)
			return s, err
		}
	}
	return s, nil
}
