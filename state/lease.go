package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// leaseTime is the age, on the storage's clock, beyond which an object's lease has lapsed. Every write renews the lease.
	leaseTime  = 45 * time.Second
	renewEvery = 10 * time.Second
	// trustedFor is how long the holder relies on a write. The rest of leaseTime lets its last requests take effect.
	trustedFor = 30 * time.Second
	// noteDelay is how long a change may wait for a write that it can share.
	noteDelay = time.Second
)

// ErrLeaseLost means that another process has taken over a run, so that this one can neither record nor send anything more.
var ErrLeaseLost = errors.New("another shiftwiz process has taken over")

var errReleased = errors.New("the lease was released")

// lease is the right to write one object. Each write is conditional on the last, so the write that takes
// a lapsed lease also stops the earlier holder. One goroutine sends the writes, and concurrent changes share them.
type lease struct {
	bucket *bucket
	// name is what messages call the object.
	key, name, token string
	// alive ends when the lease is released, is lost or cannot be renewed.
	alive context.Context
	end   context.CancelCauseFunc
	// urgent says that someone is waiting for a write, and due fires when one is needed anyway.
	urgent chan struct{}
	due    *time.Timer
	// Only the goroutine that writes uses these. took is the duration of the last write.
	etag string
	took time.Duration

	mu     sync.Mutex
	object object
	ids    int
	// next is closed when the unsent changes are stored, and sending when those in flight are. Either may be nil.
	next, sending chan struct{}
	// changed is when the object last changed, and renewed is when the last successful write was first sent.
	changed time.Time
	renewed instant
}

// acquire takes an object's lease, or returns ErrBusy. It starts from the last reply, which the conditional write verifies.
func (b *bucket) acquire(key, name string) (*lease, error) {
	last := b.remembered(key)
	fresh := last == nil || last.err != nil
	if fresh {
		last = b.fetch(key)
	}
	for attempts := 0; ; attempts++ {
		o, err := b.decode(key, last)
		switch {
		case (err != nil || o.Holder != nil) && !fresh:
			last, fresh = b.fetch(key), true
			continue
		case err != nil:
			return nil, err
		case o.Holder != nil:
			return nil, busy(name, o.Holder, last.age)
		case attempts > 5:
			return nil, fmt.Errorf("%s: %w", name, ErrBusy)
		}
		if err := b.provePrivacy(b.reading); err != nil {
			return nil, err
		}
		o.Format, o.Previous, o.Holder = objectFormat, o.Write, thisProcess()
		l := &lease{bucket: b, key: key, name: name, token: strings.ToLower(rand.Text()[:26]), etag: last.etag, object: o.clone()}
		l.object.Write, l.renewed = l.newID(), thisInstant()
		unlock := b.lockLeaseFile(l.token)
		if last, err = l.put(l.object); err == nil && last == nil {
			l.start(unlock)
			return l, nil
		}
		// A write that has failed may have taken effect.
		if unlock(err != nil); err != nil {
			return nil, err
		}
		fresh = true
	}
}

// start renews a lease that has just been taken.
func (l *lease) start(unlock func(keep bool)) {
	alive, cancel := context.WithCancelCause(context.Background())
	var once sync.Once
	l.alive, l.end = alive, func(cause error) {
		// This comes first, because the process may exit as soon as the lease has ended.
		once.Do(func() { unlock(!errors.Is(cause, errReleased)) })
		cancel(cause)
	}
	l.urgent, l.due = make(chan struct{}, 1), time.NewTimer(renewEvery-l.took)
	go l.keep()
}

// newID needs the mutex once the lease is in use.
func (l *lease) newID() string {
	l.ids++
	return fmt.Sprintf("%s-%d", l.token, l.ids)
}

// change edits the object. The change is stored by the next sync, or within noteDelay.
func (l *lease) change(edit func(*object)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := context.Cause(l.alive); err != nil {
		return err
	} else if l.object.Holder == nil {
		return errReleased
	}
	edit(&l.object)
	if l.changed = time.Now(); l.next == nil {
		l.next = make(chan struct{})
		l.due.Reset(noteDelay)
	}
	return nil
}

// sync returns once the changes so far are stored.
func (l *lease) sync() error {
	l.mu.Lock()
	stored := l.sending
	if l.next != nil {
		stored = l.next
		select {
		case l.urgent <- struct{}{}:
		default:
		}
	}
	l.mu.Unlock()
	if stored != nil {
		select {
		case <-stored:
		case <-l.alive.Done():
		}
	}
	if err := context.Cause(l.alive); !errors.Is(err, errReleased) {
		return err
	}
	return nil
}

// commit is change and sync.
func (l *lease) commit(edit func(*object)) error {
	if err := l.change(edit); err != nil {
		return err
	}
	return l.sync()
}

// confirm fails unless the lease is certain to last. If it may have lapsed, only a conditional write can show that nobody took it.
func (l *lease) confirm() error {
	for {
		l.mu.Lock()
		renewed := l.renewed
		l.mu.Unlock()
		if renewed.age() < trustedFor {
			return context.Cause(l.alive)
		}
		if err := l.commit(func(*object) {}); err != nil {
			return err
		}
	}
}

func (l *lease) held() context.Context { return l.alive }

func (l *lease) current() object {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.object.clone()
}

// release stores the remaining changes with the same write. It may be repeated.
func (l *lease) release() error {
	if err := l.change(func(o *object) { o.Holder = nil }); err != nil && !errors.Is(err, errReleased) {
		return err
	}
	return l.sync()
}
