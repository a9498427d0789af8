package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// The mark is a file of its own, so that an export needs no lock and stays a reader of the journal.
func (h Home) exportedPath(name string) string { return filepath.Join(h.runDir(name), "exported") }

// MarkExported records that another tool has been given the run's resources, in that format.
// A read-only run goes without the mark, which only serves a destroy's warning, so that it can still be exported.
func (h Home) MarkExported(run *Run, format string) error {
	if readOnly(probe(h.runDir(run.Name))) {
		return nil
	}
	if err := atomic.WriteFile(h.exportedPath(run.Name), strings.NewReader(run.RunID+" "+format+"\n")); err != nil {
		return fmt.Errorf("record the export: %w", err)
	}
	return nil
}

// Exported gives the format of the last such export, or is empty. One of an earlier run of the name does not count.
func (h Home) Exported(run *Run) (string, error) {
	text, err := os.ReadFile(h.exportedPath(run.Name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the record of exports: %w", err)
	}
	if format, ok := strings.CutPrefix(string(text), run.RunID+" "); ok {
		return strings.TrimSpace(format), nil
	}
	return "", nil
}

// Forget removes the journal, the secrets and the draft of a name. It refuses a run that is being
// written, or that has other than seq records by now.
func (h Home) Forget(name string, seq int) error {
	lock, err := h.lock(name)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	if run, _, err := replayFile(h.journalPath(name)); err != nil {
		return err
	} else if run.Seq != seq {
		return fmt.Errorf("%s: %w", name, ErrBusy)
	}
	// The journal goes last, so that a forget that is cut short can be repeated. The lock's file stays:
	// without it, a writer that waits for this lock and one that comes later would each hold one.
	if err := errors.Join(h.DropSecrets(name), h.DropDraft(name)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(h.journalPath(name)), os.RemoveAll(h.exportedPath(name)))
}
