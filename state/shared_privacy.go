package state

import (
	"context"
	"errors"
	"time"
)

const (
	// watchPrivacyEvery is how soon a reader or a lease's holder notices that the storage has become public.
	watchPrivacyEvery = time.Minute
	// privacyProvenFor is how long a check permits a new lease or the write of a secret.
	privacyProvenFor = 5 * time.Second
)

// privacyCheck is one CheckPrivate. Its other fields are set when done is closed.
type privacyCheck struct {
	done chan struct{}
	at   instant
	err  error
}

// watchPrivacy starts a check if one is due, and returns a function that waits for it. That function fails
// only for public storage, because a reader may lack the permission to check.
func (b *bucket) watchPrivacy(ctx context.Context) (wait func() error) {
	check := b.checkPrivacy(ctx, func(last *privacyCheck) bool {
		return last.at.age() > watchPrivacyEvery || errors.Is(last.err, ErrPublicStorage)
	})
	return func() error {
		if <-check.done; errors.Is(check.err, ErrPublicStorage) {
			return check.err
		}
		return nil
	}
}

// provePrivacy fails unless the storage has just been seen to be private.
func (b *bucket) provePrivacy(ctx context.Context) error {
	check := b.checkPrivacy(ctx, func(last *privacyCheck) bool { return last.at.age() > privacyProvenFor || last.err != nil })
	<-check.done
	return check.err
}

// checkPrivacy returns the last check, or starts another if that one has finished and is outdated.
func (b *bucket) checkPrivacy(ctx context.Context, outdated func(*privacyCheck) bool) *privacyCheck {
	b.mu.Lock()
	defer b.mu.Unlock()
	if last := b.privacy; last != nil {
		select {
		case <-last.done:
			if !outdated(last) {
				return last
			}
		default:
			return last
		}
	}
	check := &privacyCheck{done: make(chan struct{})}
	b.privacy = check
	go func() {
		defer close(check.done)
		check.err = b.retry(ctx, readPatience, b.store.CheckPrivate)
		check.at = thisInstant()
	}()
	return check
}
