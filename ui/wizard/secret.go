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

// secretFiles store the typed secrets during the review. They are kept only after a yes. They are local files
// even if the runs are shared, and the operation then moves them to the storage.
type secretFiles struct {
	home state.Home
	// prefix is random, so that writing or removing a file cannot touch a secret that any run uses.
	prefix string
	// editing says that the run is meant to be live.
	editing bool
	paths   []string
}

func newSecretFiles(o Options) *secretFiles {
	return &secretFiles{home: o.Home, prefix: state.TypedPrefix + strings.ToLower(rand.Text()[:10]), editing: o.Edit != nil}
}

// checkFree reads the journal itself. It fails if the name has a live run, or if that cannot be ruled out.
func (f *secretFiles) checkFree(name string) error {
	home := f.home.Snapshot()
	run, err := home.Read(name)
	if state.FromStorage(err) || errors.Is(err, state.ErrMoved) {
		return err
	}
	if free := errors.Is(err, state.ErrNotFound) || err == nil && run.Ended(state.PhaseDestroyed); !free || home.Busy(name) {
		return fmt.Errorf(nameInUse+"; choose another name", name)
	}
	return nil
}

// store returns the spec that names the files. While the answers are unchanged, each secret gets the same file.
func (f *secretFiles) store(iv *questions.Interview) (spec.Spec, error) {
	saved := 0
	return iv.SpecWithSecrets(func(run string, secret state.Secret) (string, error) {
		if !f.editing {
			if err := f.checkFree(run); err != nil {
				return "", err
			}
		}
		saved++
		path, err := f.home.Local().SaveSecret(run, fmt.Sprintf("%s-%d", f.prefix, saved), secret)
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
	if f.checkFree(draft) == nil {
		// It is tried again the next time.
		_ = f.home.Local().DropSecrets(draft)
	}
}
