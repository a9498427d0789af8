package state

import (
	"slices"
	"sync"
)

// runWriter holds the lease of a run in shared storage. It is the run's sink or its claim.
type runWriter struct {
	*lease
	// found are the ids of the secrets' objects when the lease was taken, unless unlisted says why they are not known.
	found    []string
	unlisted error
}

func (b *bucket) writerOf(name string) *runWriter {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.writers[runKey(name)]
}

func (b *bucket) newWriter(name string) (*runWriter, error) {
	if w := b.writerOf(name); w != nil {
		return nil, busy(name, thisProcess(), 0)
	}
	w := &runWriter{}
	var listing sync.WaitGroup
	listing.Go(func() { w.found, w.unlisted = b.listSecrets(name) })
	var err error
	w.lease, err = b.acquire(runKey(name), name)
	if listing.Wait(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.writers[w.key] = w
	return w, nil
}

func (b *bucket) open(name string) (*Journal, error) {
	b.reserveLocks()
	w, err := b.newWriter(name)
	if err != nil {
		b.settleLocks()
		return nil, err
	}
	run, text, err := replayClaimed(w)
	if err == nil {
		if short := compactIfLarge(text, run); short != nil {
			text = short
		}
		if len(text) != len(w.current().text) {
			err = w.change(func(o *object) { o.text = slices.Clip(text) })
		}
	}
	if err != nil {
		// The lease lapses if it cannot be released.
		_ = w.Close()
		return nil, err
	}
	return &Journal{sink: w, run: run, lines: countLines(text)}, nil
}

func (b *bucket) claim(name string) (claim, error) {
	w, err := b.newWriter(name)
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (w *runWriter) write(line []byte) error {
	return w.change(func(o *object) { o.text = append(o.text, line...) })
}

func (*runWriter) slow() bool { return true }

// confirm also covers the locks, because a request may depend on one.
func (w *runWriter) confirm() error {
	if err := w.lease.confirm(); err != nil {
		return err
	}
	if err := w.bucket.confirmLocks(); err != nil {
		w.end(err)
		return err
	}
	return nil
}

func (w *runWriter) journal() ([]byte, string, error) {
	return w.current().text, w.bucket.journalPlace(w.name), nil
}

// replaceJournal leaves the header even without a journal, because a delete cannot be conditional.
func (w *runWriter) replaceJournal(text []byte) error {
	return w.commit(func(o *object) { o.text = slices.Clip(text) })
}

func (w *runWriter) setExportMark(mark string) error {
	if w.current().Exported == mark {
		return nil
	}
	return w.commit(func(o *object) { o.Exported = mark })
}

func (w *runWriter) arrivals() (map[string]bool, error) { return w.current().Arrivals, nil }

func (w *runWriter) setArrivals(arrivals map[string]bool) error {
	return w.commit(func(o *object) { o.Arrivals = arrivals })
}

func (w *runWriter) Close() error {
	err := w.release()
	b := w.bucket
	b.mu.Lock()
	if b.writers[w.key] == w {
		delete(b.writers, w.key)
	}
	b.mu.Unlock()
	b.settleLocks()
	return err
}
