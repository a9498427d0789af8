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
var ErrExportNotRecorded = errors.New("nothing was exported, because the export could not be recorded")

// The mark is a file of its own, so that an export adds nothing to the journal.
func (h directory) exportedPath(name string) string { return filepath.Join(h.runDir(name), "exported") }

// MarkExported records that the run's resources were exported to another tool, in that format. Only this mark
// protects them from a later destroy, so the export must not continue after an error.
func (h directory) MarkExported(run *Run, format string) error {
	switch err := h.markExported(run, format); {
	case readOnly(err):
		return fmt.Errorf("%w: %w; make that directory writable, and export again", ErrExportNotRecorded, err)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrExportNotRecorded, err)
	}
	return nil
}

func (h directory) markExported(run *Run, format string) error {
	// A command that is writing the run has already looked for the mark.
	lock, err := h.lock(run.Name)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	// The finished screen can stay open for hours. Its export would be out of date, and could replace the mark of a later run.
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

// Exported returns the format of the last marked export, or "". An export of an earlier run with the same name is ignored.
func (h directory) Exported(run *Run) (string, error) {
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
// written, or whose Seq is no longer seq.
func (h directory) Forget(name string, seq int) error {
	lock, _, err := h.lockUnchanged(name, seq)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	// The journal is removed last, so that an interrupted forget can be repeated. The lock file stays:
	// without it, a writer that is waiting for this lock and a later writer would each acquire their own.
	if err := errors.Join(h.DropSecrets(name), h.DropDraft(name), h.dropReplacement(name), os.RemoveAll(h.healthPath(name))); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(h.journalPath(name)), os.RemoveAll(h.exportedPath(name)))
}
