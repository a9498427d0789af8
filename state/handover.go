package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrExportNotRecorded is in the error of a MarkExported that failed.
var ErrExportNotRecorded = errors.New("nothing was exported, because the export could not be recorded")

// The mark is a file of its own, so that an export adds nothing to the journal.
func (h directory) exportedPath(name string) string { return filepath.Join(h.runDir(name), "exported") }

// MarkExported records that the run's resources were exported to another tool, in that format. Only this mark
// protects them from a later destroy, so the export must not continue after an error.
func (h Home) MarkExported(run *Run, format string) error {
	switch err := h.markExported(run, format); {
	case readOnly(err):
		return fmt.Errorf("%w: %w; make that directory writable, and export again", ErrExportNotRecorded, err)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrExportNotRecorded, err)
	}
	return nil
}

func (h Home) markExported(run *Run, format string) error {
	// A command that is writing the run has already looked for the mark.
	return h.withClaim(run.Name, func(c claim) error {
		// The finished screen can stay open for hours. Its export would be out of date, and could replace the mark of a later run.
		if now, err := h.Read(run.Name); err != nil {
			return err
		} else if now.RunID != run.RunID || now.Seq != run.Seq {
			return fmt.Errorf("another command has changed %s since it was read; run shiftwiz export again", run.Name)
		}
		return c.setExportMark(run.RunID + " " + format)
	})
}

// Exported returns the format of the last marked export, or "". An export of an earlier run with the same name is ignored.
func (h Home) Exported(run *Run) (string, error) {
	mark, err := h.runs().exportMark(run.Name)
	if format, ok := strings.CutPrefix(mark, run.RunID+" "); ok {
		return format, err
	}
	return "", err
}

func (h directory) exportMark(name string) (string, error) {
	text, err := os.ReadFile(h.exportedPath(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the record of exports: %w", err)
	}
	return strings.TrimRight(string(text), " \t\r\n"), nil
}

// Forget removes the journal, the secrets and the draft of a name, or the note that a finished Move has left.
// It refuses a run that is being written, or whose Seq is no longer seq.
func (h Home) Forget(name string, seq int) error {
	if h.IsShared() && seq == 0 && h.Local().Has(name) && !h.shared.hasJournal(name) {
		// It is only a draft, of which the storage knows nothing.
		return h.Local().Forget(name, seq)
	}
	return h.withClaim(name, func(c claim) error {
		run, _, err := replayClaimed(c)
		if errors.Is(err, ErrNotFound) {
			run = &Run{}
		} else if err != nil {
			return err
		}
		if run.Seq != seq {
			return fmt.Errorf("%s: %w", name, ErrBusy)
		}
		// The journal is removed last, so that an interrupted forget can be repeated.
		if err := errors.Join(h.DropSecrets(name), h.DropDraft(name), os.RemoveAll(h.healthPath(name))); err != nil {
			return err
		}
		if err := c.replaceJournal(nil); err != nil {
			return err
		}
		return c.setExportMark("")
	})
}
