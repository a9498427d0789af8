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
var ErrUnwritable = errors.New("could not save the run")

func unwritable(err error) error { return fmt.Errorf("%w: %w", ErrUnwritable, err) }

func readOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// probe makes a file in each folder that exists, since modes alone do not say whether one can be made.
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

// syncFolders lets a new file outlive a power cut, which it does only once the folders that lead to it are synced.
func (h Home) syncFolders(path string) error {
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
