package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process is writing the run.
var ErrBusy = errors.New("another shiftwiz process is working on it")

const (
	// writerPatience covers a writer that has ended its operation and is about to release the lock.
	writerPatience = 500 * time.Millisecond
	// readerPatience covers a reader that is delayed in the middle of Busy on a loaded machine.
	readerPatience = 30 * time.Second
)

func (h directory) lockPath(name string) string { return filepath.Join(h.runDir(name), "lock") }

// lock admits one writer of the run, until it is closed or its process dies.
func (h directory) lock(name string) (*flock.Flock, error) {
	if !namePattern.MatchString(name) {
		return nil, fmt.Errorf("%q is not a valid name", name)
	}
	if err := os.MkdirAll(h.runDir(name), 0o700); err != nil {
		return nil, unwritable(err)
	}
	lock, retry := flock.New(h.lockPath(name)), time.NewTicker(10*time.Millisecond)
	defer retry.Stop()
	for began := time.Now(); ; <-retry.C {
		waited := time.Since(began)
		switch got, err := lock.TryLock(); {
		case err != nil:
			return nil, unwritable(err)
		case got:
			return lock, nil
		case waited > readerPatience, waited > writerPatience && h.Busy(name):
			return nil, fmt.Errorf("%s: %w", name, ErrBusy)
		}
	}
}

// lockUnchanged takes the run's lock and returns the journal's complete lines. It fails if the run's Seq is no longer seq.
func (h directory) lockUnchanged(name string, seq int) (*flock.Flock, []byte, error) {
	lock, err := h.lock(name)
	if err != nil {
		return nil, nil, err
	}
	run, text, err := replayFile(h.journalPath(name))
	if err == nil && run.Seq != seq {
		err = fmt.Errorf("%s: %w", name, ErrBusy)
	}
	if err != nil {
		_ = lock.Close()
		return nil, nil, err
	}
	return lock, text, nil
}

// Busy reports whether a living process is writing the run.
func (h directory) Busy(name string) bool {
	if !namePattern.MatchString(name) {
		return false
	}
	// The only way to detect a lock is to try to take it. A writer waits for this probe to finish.
	lock := flock.New(h.lockPath(name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close() //nolint:errcheck // The probe wrote nothing.
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Exclusive waits for a lock that all runs in the state directory share, and returns a function that releases it.
func (h directory) Exclusive(ctx context.Context, purpose string) (release func(), err error) {
	lock := flock.New(filepath.Join(string(h), purpose+".lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the %s lock: %w", purpose, err)
	}
	return func() { _ = lock.Close() }, nil
}
