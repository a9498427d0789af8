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
		case waited > readerPatience, waited > writerPatience && h.checkFree(name) != nil:
			return nil, fmt.Errorf("%s: %w", name, ErrBusy)
		}
	}
}

// Busy reports whether a living process is writing the run. It is also true if shared storage cannot be read.
func (h Home) Busy(name string) bool { return h.CheckFree(name) != nil }

// CheckFree returns ErrBusy if a living process is writing the run. On shared state, the error says which one.
func (h Home) CheckFree(name string) error {
	if !namePattern.MatchString(name) {
		return nil
	}
	return h.runs().checkFree(name)
}

func (h directory) checkFree(name string) error {
	// The only way to detect a lock is to try to take it. A writer waits for this probe to finish.
	lock := flock.New(h.lockPath(name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close() //nolint:errcheck // The probe wrote nothing.
	if free, err := lock.TryRLock(); err == nil && !free {
		return fmt.Errorf("%s: %w", name, ErrBusy)
	}
	return nil
}

// Exclusive waits for a lock that all runs in the Home share, and returns a function that releases it.
// The next holder sees the records that were noted before the release.
func (h Home) Exclusive(ctx context.Context, purpose string) (release func(), err error) {
	return h.runs().exclusive(ctx, purpose)
}

// ExclusiveToRead is Exclusive for a caller that may be unable to write. On shared state, it only waits until the lock is free.
func (h Home) ExclusiveToRead(ctx context.Context, purpose string) (release func(), err error) {
	if h.IsShared() {
		return func() {}, h.shared.awaitLock(ctx, purpose)
	}
	return h.Exclusive(ctx, purpose)
}

func (h directory) exclusive(ctx context.Context, purpose string) (release func(), err error) {
	lock := flock.New(filepath.Join(string(h), purpose+".lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the %s lock: %w", purpose, err)
	}
	return func() { _ = lock.Close() }, nil
}
