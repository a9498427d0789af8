package state

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/gofrs/flock"
)

// journalFile is the sink of a journal on a local disk. Its lock is released if the process dies.
type journalFile struct {
	lock *flock.Flock
	file *os.File

	mu      sync.Mutex // Guards written and broken.
	written int
	// broken stops all writing, because a line after a partial line would look like damage.
	broken error

	syncing sync.Mutex
	synced  int
}

func (h directory) open(name string) (*Journal, error) {
	lock, err := h.lock(name)
	if err != nil {
		return nil, err
	}
	f := &journalFile{lock: lock}
	j := &Journal{sink: f}
	var text []byte
	if j.run, text, err = replayFile(h.journalPath(name)); err == nil {
		if err = h.prepare(j, f, name, text); err != nil {
			err = unwritable(err)
		}
	}
	if err != nil {
		_ = j.Close()
		return nil, err
	}
	return j, nil
}

// prepare opens the journal for writing after text, which is its complete lines.
func (h directory) prepare(j *Journal, f *journalFile, name string, text []byte) error {
	path := h.journalPath(name)
	// Secrets and locks are created in the middle of an operation, which is too late to discover a read-only directory.
	err := probe(string(h), h.runDir(name), h.secretsDir(name))
	if err != nil {
		return err
	}
	// Opening comes first, because a rename would also replace a journal that is read-only.
	if f.file, err = openAt(path, len(text)); err != nil {
		return err
	}
	if short := compactIfLarge(text, j.run); short != nil {
		_ = f.file.Close()
		// After a failure the old journal is still valid, and the next writer tries again.
		if h.replaceJournal(name, h.replaceSteps(name, short)) == nil {
			text = short
		}
		if f.file, err = openAt(path, len(text)); err != nil {
			return err
		}
	}
	j.lines = countLines(text)
	// The writer that compacted it may have been killed before it synced the folder. A power cut
	// would then bring the old file back, without the records that are about to be written.
	if compacted := j.lines < j.run.Seq; compacted || j.lines == 0 {
		return h.syncFolders(path)
	}
	return nil
}

// openAt cuts the file to the size, and opens it for writing there.
func openAt(path string, size int) (file *os.File, err error) {
	if err := retryWhileShared(func() error {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		return err
	}); err != nil {
		return nil, err
	}
	_, err = file.Seek(int64(size), io.SeekStart)
	if err = errors.Join(err, file.Truncate(int64(size))); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *journalFile) write(line []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken == nil {
		if _, err := f.file.Write(line); err != nil {
			f.broken = unwritable(err)
		}
		f.written++
	}
	return f.broken
}

func (f *journalFile) progress() (written int, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.written, f.broken
}

// sync lets concurrent calls share one fsync.
func (f *journalFile) sync() error {
	wanted, err := f.progress()
	if err != nil {
		return err
	}
	f.syncing.Lock()
	defer f.syncing.Unlock()
	if f.synced >= wanted {
		return nil
	}
	written, err := f.progress()
	if err != nil {
		return err
	}
	if err := f.file.Sync(); err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.broken = unwritable(err)
		return f.broken
	}
	f.synced = written
	return nil
}

func (*journalFile) slow() bool { return false }

func (*journalFile) confirm() error { return nil }

func (*journalFile) held() context.Context { return context.Background() }

func (f *journalFile) Close() error {
	var err error
	if f.file != nil {
		err = f.file.Close()
	}
	return errors.Join(err, f.lock.Close())
}
