package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// recentFor covers the steps with which a command starts, each of which reads the run.
	recentFor = time.Second
	// pollInterval is the least time between the listings of Contents.
	pollInterval = 3 * time.Second
)

// moment is when a reply arrived, and its request's place on the bucket's clock.
type moment struct {
	at   time.Time
	tick uint64
}

// reply is what is known of one key. It never changes. The ETag is empty if there is no object.
type reply struct {
	moment
	etag string
	age  time.Duration
	body []byte
	err  error
}

// listing has the runs' objects by key.
type listing struct {
	moment
	infos map[string]ObjectInfo
	err   error
}

// view is the backend on shared storage. Unless it reuses replies, each read sends a request.
type view struct {
	*bucket
	reuses bool
	// after is the tick after which requests are new enough. Replies from within maxAge before began are too.
	after  uint64
	began  time.Time
	maxAge time.Duration
}

// Snapshot returns a Home that reads each run from shared storage only once, and no earlier than now.
// Writes are conditional, so they never rely on a snapshot.
func (h Home) Snapshot() Home {
	if h.IsShared() {
		h.shared = h.shared.reusing(0)
	}
	return h
}

// Recent is a Snapshot that also uses what was read in the last second. A snapshot is returned as it is.
func (h Home) Recent() Home {
	if h.IsShared() && !h.shared.reuses {
		h.shared = h.shared.reusing(recentFor)
	}
	return h
}

// ReadAll returns a Snapshot and its Names. It reads the runs in shared storage concurrently, and skips those that are unchanged.
func (h Home) ReadAll() (Home, []string, error) {
	h = h.Snapshot()
	names, err := h.Names()
	if h.IsShared() && err == nil {
		var answered atomic.Bool
		err = each(names, func(name string) error {
			// One run's failure is for its reader to report. If the storage is down, the others are not worth their retries.
			if err := h.shared.get(runKey(name)).err; !errors.Is(err, ErrUnreachable) {
				answered.Store(true)
			} else if !answered.Load() {
				return err
			}
			return nil
		})
		if err != nil {
			return h, nil, err
		}
	}
	return h, names, err
}

func (v view) reusing(maxAge time.Duration) view {
	return view{bucket: v.bucket, reuses: true, after: v.clock.Load(), began: time.Now(), maxAge: maxAge}
}

func (v view) accepts(m moment) bool {
	return v.reuses && (m.tick > v.after || v.maxAge > 0 && v.began.Sub(m.at) < v.maxAge)
}

// remembered returns nil if the key has never been read.
func (b *bucket) remembered(key string) *reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.objects[key]
}

func (b *bucket) remember(key string, r *reply) *reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	if old := b.objects[key]; old == nil || old.tick < r.tick {
		b.objects[key] = r
	}
	return r
}

// getOnce makes one attempt.
func (b *bucket) getOnce(ctx context.Context, key string) (*reply, error) {
	tick := b.clock.Add(1)
	info, body, err := b.store.Get(ctx, key)
	if errors.Is(err, ErrNoObject) {
		info, body = ObjectInfo{}, nil
	} else if err = cmp.Or(err, checkSize(key, body)); err != nil {
		return nil, err
	}
	return b.remember(key, &reply{moment: moment{time.Now(), tick}, etag: info.ETag, age: info.Age, body: body}), nil
}

func (b *bucket) fetch(key string) (r *reply) {
	private := b.watchPrivacy(b.reading)
	err := b.retry(b.reading, readPatience, func(ctx context.Context) (err error) {
		if r, err = b.getOnce(ctx, key); err != nil && !errors.Is(err, ErrNoStorage) {
			// The other objects may be readable.
			return fmt.Errorf("read %s: %w", key, err)
		}
		return err
	})
	if err = cmp.Or(private(), err); err != nil {
		return b.remember(key, &reply{moment: moment{time.Now(), b.clock.Add(1)}, err: err})
	}
	return r
}

func (v view) get(key string) *reply {
	v.mu.Lock()
	last, listed := v.objects[key], v.listed
	v.mu.Unlock()
	if listed != nil && v.accepts(listed.moment) && strings.HasPrefix(key, runsPrefix) && (last == nil || last.tick < listed.tick) {
		switch info, exists := listed.infos[key]; {
		case !exists:
			return &reply{moment: listed.moment, err: listed.err}
		case last != nil && last.etag == info.ETag:
			return v.remember(key, &reply{moment: listed.moment, etag: info.ETag, age: info.Age, body: last.body})
		}
	} else if last != nil && v.accepts(last.moment) {
		return last
	}
	return v.fetch(key)
}

// decode returns the object of a reply, which is zero if there is none. It has no Holder if the lease has lapsed or its holder has exited.
func (b *bucket) decode(key string, r *reply) (object, error) {
	if r.err != nil || r.etag == "" {
		return object{}, r.err
	}
	o, err := decodeObject(b.url(key), r.body)
	if o.Holder != nil && (r.age > leaseTime || b.holderHasExited(o.header)) {
		o.Holder, o.text = nil, withLateSends(o.text, r.at.Add(min(trustedFor-r.age, 0)))
	}
	return o, err
}

// run returns a run's object. Nobody else can have changed one whose lease this process holds.
func (v view) run(name string) (object, error) {
	if w := v.writerOf(name); w != nil && w.held().Err() == nil {
		return w.current(), nil
	}
	return v.decode(runKey(name), v.get(runKey(name)))
}

func (b *bucket) place(name string) string { return b.url(runKey(name)) }

// journalPlace is for messages that count the journal's lines, and so not the header.
func (b *bucket) journalPlace(name string) string { return "the journal in " + b.place(name) }

func (v view) read(name string, withNodes bool) (*Run, error) {
	o, err := v.run(name)
	if err != nil {
		return nil, err
	}
	run, _, err := replay(v.journalPlace(name), o.text, withNodes)
	return run, err
}

func (v view) hasJournal(name string) bool {
	o, err := v.run(name)
	return err != nil || len(o.text) > 0
}

func (v view) exportMark(name string) (string, error) {
	o, err := v.run(name)
	return o.Exported, err
}

func (v view) checkFree(name string) error {
	if w := v.writerOf(name); w != nil && w.held().Err() == nil {
		return busy(name, w.current().Holder, 0)
	}
	r := v.get(runKey(name))
	o, err := v.decode(runKey(name), r)
	if o.Holder != nil {
		return busy(name, o.Holder, r.age)
	}
	return err
}

func (v view) listRuns() *listing {
	v.mu.Lock()
	last := v.listed
	v.mu.Unlock()
	if last != nil && v.accepts(last.moment) {
		return last
	}
	private, tick := v.watchPrivacy(v.reading), v.clock.Add(1)
	infos, err := v.list(v.reading, runsPrefix)
	l := &listing{infos: map[string]ObjectInfo{}, err: cmp.Or(private(), err)}
	if l.moment = (moment{time.Now(), tick}); l.err == nil {
		for _, info := range infos {
			l.infos[info.Key] = info
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.listed == nil || v.listed.tick < tick {
		v.listed = l
	}
	return l
}

func (v view) names() (names []string, _ error) {
	l := v.listRuns()
	for key := range l.infos {
		name := strings.TrimSuffix(strings.TrimPrefix(key, runsPrefix), runSuffix)
		if namePattern.MatchString(name) && runKey(name) == key {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, l.err
}

// stamp writes text that changes with the runs.
func (v view) stamp(w io.Writer) {
	l := v.listRuns()
	fmt.Fprintln(w, l.err)
	for _, key := range slices.Sorted(maps.Keys(l.infos)) {
		fmt.Fprintln(w, key, l.infos[key].ETag)
	}
}
