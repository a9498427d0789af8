package state

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// put stores the object. If someone else has written it, put returns what it read instead.
// Every attempt has the same body and condition, so at most one takes effect, however late it arrives.
func (l *lease) put(o object) (other *reply, err error) {
	b, body, began := l.bucket, o.encode(), time.Now()
	defer func() { l.took = time.Since(began) }()
	err = b.retry(b.writing, writePatience, func(ctx context.Context) error {
		if err := checkSize(l.key, body); err != nil {
			return err
		}
		etag, err := b.store.Put(ctx, l.key, body, l.etag)
		if err == nil {
			l.etag = etag
			b.remember(l.key, &reply{moment: moment{time.Now(), b.clock.Add(1)}, etag: etag, body: body})
			return nil
		} else if !errors.Is(err, ErrObjectChanged) {
			return err
		}
		now, unread := b.getOnce(ctx, l.key)
		if unread != nil {
			return unread
		}
		// An object that cannot be decoded is someone else's.
		switch found, _ := decodeObject("", now.body); {
		case now.etag == l.etag:
			// The storage refused because another write was in progress, and that one has not taken effect.
			return err
		case found.Write == o.Write, found.Previous == o.Write && o.Holder == nil:
			// The reply to an earlier attempt was lost.
			l.etag = now.etag
		default:
			other = now
		}
		return nil
	})
	return other, err
}

// keep sends the writes until the lease ends.
func (l *lease) keep() {
	defer l.due.Stop()
	for l.alive.Err() == nil {
		select {
		case <-l.alive.Done():
		case <-l.due.C:
			l.flush()
		case <-l.urgent:
			if l.gather() {
				l.flush()
			}
		}
	}
}

// gather waits until changes stop arriving, because one that just misses a write has to wait for two.
// It reports whether there is anything to write.
func (l *lease) gather() bool {
	quiet := min(l.took/16, 20*time.Millisecond)
	for began := time.Now(); ; {
		l.mu.Lock()
		unsent, releasing, wait := l.next != nil, l.object.Holder == nil, quiet-time.Since(l.changed)
		l.mu.Unlock()
		if !unsent || releasing || wait <= 0 || time.Since(began) > 4*quiet {
			return unsent
		}
		<-time.After(wait)
	}
}

func (l *lease) flush() {
	if err := l.bucket.watchPrivacy(l.bucket.writing)(); err != nil {
		l.end(err)
		return
	}
	l.mu.Lock()
	l.object.Write = l.newID()
	o, stored, sent := l.object.clone(), l.next, thisInstant()
	l.next, l.sending = nil, stored
	l.mu.Unlock()

	other, err := l.put(o)
	if other != nil {
		err = l.lostTo(other)
	}
	if err != nil {
		l.end(err)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.Holder == nil {
		l.end(errReleased)
	} else if l.next == nil {
		l.due.Reset(renewEvery - l.took)
	}
	if l.renewed, l.sending = sent, nil; stored != nil {
		close(stored)
	}
}

func (l *lease) lostTo(other *reply) error {
	by := ""
	if o, _ := decodeObject("", other.body); o.Holder != nil {
		by = ": " + o.Holder.String()
	}
	return fmt.Errorf("%w %s%s. This process has lost its lease, as happens after a long pause, so it has stopped",
		ErrLeaseLost, l.name, by)
}
