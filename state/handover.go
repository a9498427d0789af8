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

// ErrExportNotRecorded is in the error of a MarkExported that failed.
var ErrExportNotRecorded = errors.New("nothing was exported, because the hand-over could not be recorded")

// The mark is a file of its own, so that an export adds nothing to the journal.
func (h Home) exportedPath(name string) string { return filepath.Join(h.runDir(name), "exported") }

// MarkExported records that another tool is given the run's resources, in that format. The mark is all that
// protects them from a later destroy, so the export must not go ahead after an error.
func (h Home) MarkExported(run *Run, format string) error {
	switch err := h.markExported(run, format); {
	case readOnly(err):
		return fmt.Errorf("%w: %w; make that folder writable, and export again", ErrExportNotRecorded, err)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrExportNotRecorded, err)
	}
	return nil
}

func (h Home) markExported(run *Run, format string) error {
	// A command that is writing the run has already looked for the mark.
	lock, err := h.lock(run.Name)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	// A screen can hold a run for hours. Its export would be out of date, and could replace the mark of a later run.
	if now, err := h.Read(run.Name); err != nil {
		return err
	} else if now.RunID != run.RunID || now.Seq != run.Seq {
		return fmt.Errorf("another command has changed %s since it was read; run shiftwiz export again", run.Name)
	}
	if err := probe(h.runDir(run.Name)); err != nil {
		return err
	}
	path := h.exportedPath(run.Name)
	if err := atomic.WriteFile(path, strings.NewReader(run.RunID+" "+format+"\n")); err != nil {
		return err
	}
	return h.syncFolders(path)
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
	lock, _, err := h.lockUnchanged(name, seq)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	// The journal goes last, so that a forget that is cut short can be repeated. The lock's file stays:
	// without it, a writer that waits for this lock and one that comes later would each hold one.
	if err := errors.Join(h.DropSecrets(name), h.DropDraft(name), h.dropReplacement(name)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(h.journalPath(name)), os.RemoveAll(h.exportedPath(name)))
}
