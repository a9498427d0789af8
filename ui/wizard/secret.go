package wizard

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// secretFiles store the typed secrets during the review. They are kept only after a yes.
type secretFiles struct {
	home state.Home
	// prefix is random, so that writing or removing a file cannot touch a secret that any run uses.
	prefix string
	// editing says that the run is meant to be live.
	editing bool
	paths   []string
}

func newSecretFiles(o Options) *secretFiles {
	return &secretFiles{home: o.Home, prefix: "typed-" + strings.ToLower(rand.Text()[:10]), editing: o.Edit != nil}
}

// live reads the journal itself, and is also true if the journal cannot be read.
func (f *secretFiles) live(name string) bool {
	run, err := f.home.Read(name)
	free := errors.Is(err, state.ErrNotFound) || err == nil && run.Ended(state.PhaseDestroyed)
	return !free || f.home.Busy(name)
}

// store returns the spec that names the files. While the answers are unchanged, each secret gets the same file.
func (f *secretFiles) store(iv *questions.Interview) (spec.Spec, error) {
	saved := 0
	return iv.SpecWithSecrets(func(run string, secret state.Secret) (string, error) {
		if !f.editing && f.live(run) {
			return "", fmt.Errorf(nameInUse+"; choose another name", run)
		}
		saved++
		path, err := f.home.SaveSecret(run, fmt.Sprintf("%s-%d", f.prefix, saved), secret)
		if err == nil {
			f.paths = append(f.paths, path)
		}
		return path, err
	})
}

func (f *secretFiles) remove() {
	for _, path := range f.paths {
		// A file that stays is swept when its draft is opened, or is deleted with its run.
		_ = os.Remove(path)
	}
	f.paths = nil
}

// sweep removes what a wizard that was killed at the review left under a draft's name.
func (f *secretFiles) sweep(draft string) {
	if !f.live(draft) {
		// It is tried again the next time.
		_ = f.home.DropSecrets(draft)
	}
}
