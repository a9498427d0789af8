package state

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"
)

// reservedFor is how long a lock that was taken ahead of time stays unused.
const reservedFor = 2 * time.Second

// sharedLock is an Exclusive lock in shared storage. The process holds its lease, and the process's runs take turns.
type sharedLock struct {
	bucket  *bucket
	purpose string
	// turn is full while a goroutine has the lock, or is taking or releasing the lease.
	turn  chan struct{}
	lease atomic.Pointer[lease]
	// inUse is set while a caller has the lock, and expected means that the next Open should take the lease.
	inUse, expected atomic.Bool
}

// ExpectExclusive says that the next operation starts with that lock. Shared storage then takes it along with the run's lease.
func (h Home) ExpectExclusive(purpose string) {
	if h.IsShared() {
		h.shared.lockFor(purpose).expected.Store(true)
	}
}

// PrefetchLocks reads the expected locks, so that taking one needs only a write.
func (h Home) PrefetchLocks() {
	if !h.IsShared() {
		return
	}
	for _, l := range h.shared.allLocks() {
		if key := lockKey(l.purpose); l.expected.Load() {
			h.shared.get(key)
		}
	}
}

func (b *bucket) lockFor(purpose string) *sharedLock {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.locks[purpose] == nil {
		b.locks[purpose] = &sharedLock{bucket: b, purpose: purpose, turn: make(chan struct{}, 1)}
	}
	return b.locks[purpose]
}

func (b *bucket) allLocks() []*sharedLock {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Values(b.locks))
}

func (b *bucket) allWriters() []*runWriter {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Values(b.writers))
}

func (b *bucket) exclusive(ctx context.Context, purpose string) (release func(), err error) {
	l := b.lockFor(purpose)
	if err := l.wait(ctx); err != nil {
		return nil, fmt.Errorf("wait for the %s lock: %w", purpose, err)
	}
	l.inUse.Store(true)
	return func() {
		l.inUse.Store(false)
		if <-l.turn; len(b.allWriters()) == 0 {
			l.releaseIfIdle()
		} else {
			// The last writer waits for this when it closes.
			go l.releaseIfIdle()
		}
	}, nil
}

// wait takes the turn and the lease.
func (l *sharedLock) wait(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := whileBusy(ctx, l.take)
	if err != nil {
		<-l.turn
	}
	return err
}

// awaitLock waits until nobody holds a lock, and writes nothing.
func (b *bucket) awaitLock(ctx context.Context, purpose string) error {
	err := whileBusy(ctx, func() error {
		o, err := b.decode(lockKey(purpose), b.fetch(lockKey(purpose)))
		if o.Holder != nil {
			return ErrBusy
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("wait for the %s lock: %w", purpose, err)
	}
	return nil
}

func whileBusy(ctx context.Context, try func() error) error {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		if err := try(); !errors.Is(err, ErrBusy) {
			return err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// take makes sure that the process has the lease. The caller has the turn.
func (l *sharedLock) take() error {
	if held := l.lease.Load(); held != nil && held.confirm() == nil {
		return nil
	}
	held, err := l.bucket.acquire(lockKey(l.purpose), "the "+l.purpose+" lock")
	l.lease.Store(held)
	return err
}

func (l *sharedLock) tryTurn() bool {
	select {
	case l.turn <- struct{}{}:
		return true
	default:
		return false
	}
}

// releaseIfIdle leaves the lease to another run of this process that has taken its turn.
func (l *sharedLock) releaseIfIdle() {
	if l.tryTurn() {
		l.release()
	}
}

// release ends the lease and the caller's turn. A failure is not reported, because the lease then lapses.
func (l *sharedLock) release() {
	if held := l.lease.Swap(nil); held != nil {
		// The next holder must find what was created under the lock in its run's journal.
		for _, w := range l.bucket.allWriters() {
			_ = w.sync()
		}
		_ = held.release()
	}
	<-l.turn
}

// reserveLocks starts to take the expected locks. One that is not free is left to Exclusive.
func (b *bucket) reserveLocks() {
	for _, l := range b.allLocks() {
		if l.expected.Swap(false) && l.tryTurn() {
			go func() {
				err := l.take()
				if <-l.turn; err == nil {
					time.AfterFunc(reservedFor, l.releaseIfIdle)
				}
			}()
		}
	}
}

// settleLocks releases the locks once the process writes no run, because it may be about to exit.
func (b *bucket) settleLocks() {
	for _, l := range b.allLocks() {
		if len(b.allWriters()) == 0 && !l.inUse.Load() {
			l.turn <- struct{}{}
			l.release()
		}
	}
}

func (b *bucket) confirmLocks() error {
	for _, l := range b.allLocks() {
		if held := l.lease.Load(); held != nil && l.inUse.Load() {
			if err := held.confirm(); err != nil && !errors.Is(err, errReleased) {
				return err
			}
		}
	}
	return nil
}
