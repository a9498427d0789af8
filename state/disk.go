package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// ErrUnwritable means that the disk refused a write: it is full, read-only or failing.
var ErrUnwritable = errors.New("could not write to the state directory")

func unwritable(err error) error { return fmt.Errorf("%w: %w", ErrUnwritable, err) }

func readOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// probe creates a file in each folder that exists, because permission bits alone do not show whether that is possible.
func probe(folders ...string) error {
	for _, folder := range folders {
		file, err := os.CreateTemp(folder, ".probe")
		if err == nil {
			err = errors.Join(file.Close(), os.Remove(file.Name()))
		} else if refusal, ok := errors.AsType[*fs.PathError](err); ok {
			refusal.Op, refusal.Path = "write in", folder
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// syncFolders syncs the folders above a new file. Until then, the file may not survive a power cut.
func (h directory) syncFolders(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	for home := filepath.Clean(string(h)); path != home; {
		path = filepath.Dir(path)
		folder, err := os.Open(path)
		if err == nil {
			err = errors.Join(folder.Sync(), folder.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
