package state

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/natefinch/atomic"
)

// replacementPath is fixed, so that killed writers leave at most one such file behind.
func (h directory) replacementPath(name string) string { return h.journalPath(name) + ".new" }

// replaceSteps puts the text in the journal's place. Until the last step has succeeded, the journal is as it was.
// The caller holds the lock and, because of Windows, does not have the journal open.
func (h directory) replaceSteps(name string, text []byte) []func() error {
	path, next := h.journalPath(name), h.replacementPath(name)
	return []func() error{
		func() error { return h.dropReplacement(name) },
		func() error { return writeSynced(next, text) },
		// A folder that cannot be synced must be found while the old journal can still be used.
		func() error { return h.syncFolders(next) },
		func() error { return retryWhileShared(func() error { return atomic.ReplaceFile(next, path) }) },
	}
}

// replaceJournal runs the steps. The new journal survives a power cut only once the caller has synced its folder.
func (h directory) replaceJournal(name string, steps []func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			// On a full disk, the journal needs the space back.
			return errors.Join(err, h.dropReplacement(name))
		}
	}
	return nil
}

func (h directory) dropReplacement(name string) error {
	if err := os.Remove(h.replacementPath(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func writeSynced(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// readJournal is os.ReadFile for a file that a writer may be replacing.
func readJournal(path string) (text []byte, err error) {
	err = retryWhileShared(func() error {
		text, err = os.ReadFile(path)
		return err
	})
	return text, err
}

// retryWhileShared is for Windows, which refuses to replace a file that is open, and to open one that is being replaced.
func retryWhileShared(try func() error) error {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	if runtime.GOOS != "windows" {
		return try()
	}
	retry := time.NewTicker(10 * time.Millisecond)
	defer retry.Stop()
	for began := time.Now(); ; <-retry.C {
		err := try()
		if !errors.Is(err, accessDenied) && !errors.Is(err, sharingViolation) || time.Since(began) > writerPatience {
			return err
		}
	}
}
