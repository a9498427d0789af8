package flows

import (
	"os"
	"strings"

	"github.com/shiftwiz/shiftwiz/state"
)

// A spec refers to a secret that was typed into the wizard by the path of a local file. The Home has
// the secret under that file's name, so the run also works on another machine, and after it has been moved.

// typedIn returns the typed secret that a path stands for. It is empty if the file exists, or the Home has no such secret.
func (s *Secrets) typedIn(path string) (state.Secret, error) {
	run, name, ok := state.TypedSecret(path)
	if _, err := os.Stat(path); !ok || err == nil {
		return state.Secret{}, nil
	}
	secret, err := s.home.Secret(run, name)
	if !state.FromStorage(err) {
		// Reading the file itself gives the better message.
		err = nil
	}
	return state.NewSecret(strings.TrimSpace(secret.Reveal())), err
}

// stagedSecrets returns the spec's typed secrets that a run in shared storage so far has only on this machine, by name.
func (r *Runner) stagedSecrets(p *Preview) (map[string]state.Secret, error) {
	staged := map[string]state.Secret{}
	if !r.Home.IsShared() {
		return staged, nil
	}
	for _, ref := range p.Typed.References() {
		if run, name, ok := state.TypedSecret(ref.Secret.File); ok && strings.EqualFold(run, p.begin.Name) {
			if secret, err := r.Home.Local().Secret(run, name); err != nil {
				return nil, err
			} else if secret.Reveal() != "" {
				staged[name] = secret
			}
		}
	}
	return staged, nil
}
