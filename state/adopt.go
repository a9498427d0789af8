package state

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/natefinch/atomic"
)

// Adopt gives a run its secrets, and then all of the records or none: a journal that knew only some of what
// exists would have the rest made twice. It refuses a run that is being written, or that has other than seq records by now.
func (h Home) Adopt(name string, seq int, secrets map[string]Secret, records []Record) error {
	lock, err := h.lock(name)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	path := h.journalPath(name)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the journal: %w", err)
	}
	run, whole, err := replay(path, text, true)
	if err != nil {
		return err
	} else if run.Seq != seq {
		return fmt.Errorf("%s: %w", name, ErrBusy)
	}
	text = text[:whole]
	for i, record := range records {
		record.Time = time.Now().UTC()
		line, err := encode(seq+1+i, record)
		if err != nil {
			return err
		}
		text = append(text, line...)
	}
	for file, secret := range secrets {
		if _, err := h.SaveSecret(name, file, secret); err != nil {
			return err
		}
	}
	if err = atomic.WriteFile(path, bytes.NewReader(text)); err == nil {
		err = h.syncFolders(path)
	}
	if err != nil {
		return unwritable(err)
	}
	return nil
}
