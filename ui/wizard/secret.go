package wizard

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/shiftwiz/shiftwiz/state"
)

// secretFile is where the typed secret lies while the review shows, and stays only after a yes.
type secretFile struct {
	home state.Home
	// name is random, so that writing or removing the file cannot touch a secret of anyone else's run.
	name string
	path string
}

func newSecretFile(home state.Home) *secretFile {
	return &secretFile{home: home, name: "typed-" + strings.ToLower(rand.Text()[:10])}
}

// live reads the journal itself, and counts one that cannot be read.
func (f *secretFile) live(name string) bool {
	run, err := f.home.Read(name)
	free := errors.Is(err, state.ErrNotFound) || err == nil && run.Ended(state.PhaseDestroyed)
	return !free || f.home.Busy(name)
}

func (f *secretFile) save(run string, secret state.Secret) (string, error) {
	if f.live(run) {
		return "", fmt.Errorf("a run named %q exists already; choose another name", run)
	}
	path, err := f.home.SaveSecret(run, f.name, secret)
	if err != nil {
		return "", err
	}
	f.path = path
	return path, nil
}

func (f *secretFile) remove() {
	if f.path != "" {
		// A file that stays is swept when its draft is opened.
		_ = os.Remove(f.path)
		f.path = ""
	}
}

// sweep removes what a wizard that was killed at the review left under a draft's name.
func (f *secretFile) sweep(draft string) {
	if !f.live(draft) {
		// It is tried again the next time.
		_ = f.home.DropSecrets(draft)
	}
}
