package reliability

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// homeFiles has the name and content of every file in the state directory.
func (w *world) homeFiles() (all string) {
	flowtest.Must(0, filepath.WalkDir(w.Home.Dir(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all += path + string(flowtest.Must(os.ReadFile(path)))
		}
		return err
	}))
	return all
}

// storedIsUnchanged checks that the stored spec plans nothing and writes nothing, and returns the plan's checks.
func (w *world) storedIsUnchanged() string {
	w.Helper()
	const name = "c"
	w.restart()
	writes, files := len(w.Writes()), w.homeFiles()
	p := flowtest.Must(w.PreviewStored(w.Context(), name))
	if p.Rejection() != nil || len(p.Changes) > 0 || len(w.Writes()) > writes || w.homeFiles() != files {
		w.Errorf("problems: %v; changes: %v; writes: %v", p.Problems(), p.Changes, w.Writes()[writes:])
	}
	return fmt.Sprint(p.Checks)
}

func TestAStoredSpecIsPlannedWithoutItsSecretsAndFiles(t *testing.T) {
	t.Parallel()
	files := saveUserFiles(t)
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		w.applyNew(files.parse("product: rosa-hcp" + managedBefore))
		// Without a kubeconfig the profiles cannot be read, which is not drift either.
		w.Kubeconfig = ""
		w.storedIsUnchanged()
		paths := []string{string(files.secrets[0]), string(files.certificates[0])}
		for _, path := range paths {
			flowtest.Must(0, os.Remove(path))
		}
		w.Mentions(w.storedIsUnchanged(), "clientSecret: its file does not exist, so shiftwiz assumes that the value is unchanged")
		for _, path := range paths {
			if err := os.Symlink(os.DevNull, path); err != nil {
				t.Skip(err)
			}
		}
		w.Mentions(w.storedIsUnchanged(),
			"clientSecret: its file is a pipe", "password: its file is a pipe", "caFile: its file is a pipe")
	})
}

func TestAStoredSpecIsPlannedOnlyWhileItsRunIsApplied(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, s := newWorld(t), parse("product: osd\nregion: us-east-2")
		fails := func(want error) {
			t.Helper()
			if _, err := w.PreviewStored(t.Context(), "c"); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		conflicts := func(why string) {
			t.Helper()
			_, err := w.PreviewStored(t.Context(), "c")
			if _, ok := errors.AsType[*flows.Conflict](err); !ok {
				t.Fatalf("got %v, want a conflict", err)
			}
			w.Mentions(err.Error(), why)
		}
		fails(state.ErrNotFound)
		flowtest.Must(0, w.Home.SaveDraft(state.Draft{Name: "c"}))
		conflicts("c is a draft")
		w.Expect(w.Apply(s), state.PhaseReady)

		journal := flowtest.Must(w.Home.Open("c"))
		fails(state.ErrBusy)
		flowtest.Must(0, journal.Close())

		own := w.Home
		w.Home = state.InDirectory(t.TempDir())
		w.Expect(w.Import(s), state.PhaseReady)
		w.storedIsUnchanged()
		w.Home = own

		p := flowtest.Must(w.PreviewDestroy(t.Context(), "c"))
		w.fault(sandbox.Fault{}, "deny")
		w.Operate(p)
		conflicts("c is partly destroyed")
		w.clearFaults()
		w.Expect(w.Destroy("c"), state.PhaseDestroyed)
		conflicts("c is destroyed")
	})
}
