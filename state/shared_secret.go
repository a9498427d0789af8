package state

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Each value of a secret is an object with a new id, which is written once. It counts only when the run's header names it,
// and is purged only after the header has retired it. A writer that has lost its lease cannot change the header, so it
// can neither replace nor remove a secret of the next writer.

func (v view) secretNames(run string) ([]string, error) {
	o, err := v.run(run)
	return slices.Sorted(maps.Keys(o.Secrets)), err
}

func (v view) secret(run, name string) (Secret, error) {
	o, err := v.run(run)
	for err == nil && o.Secrets[name] != "" {
		id := o.Secrets[name]
		if r := v.remembered(secretsPrefix(run) + id); r != nil && r.etag != "" {
			return NewSecret(string(r.body)), nil
		}
		// A command that reads one secret reads them all.
		if err := each(slices.Collect(maps.Values(o.Secrets)), func(id string) error { return v.getSecret(run, id).err }); err != nil {
			return Secret{}, err
		}
		if r := v.getSecret(run, id); r.etag != "" {
			return NewSecret(string(r.body)), nil
		}
		// A writer has replaced it since the header was read, unless someone has deleted the object.
		if o, err = (view{bucket: v.bucket}).run(run); o.Secrets[name] == id {
			break
		}
	}
	return Secret{}, err
}

func (v view) getSecret(run, id string) *reply {
	key := secretsPrefix(run) + id
	if r := v.remembered(key); r != nil && r.err == nil {
		return r
	}
	return v.get(key)
}

func (b *bucket) listSecrets(run string) (ids []string, _ error) {
	infos, err := b.list(b.writing, secretsPrefix(run))
	for _, info := range infos {
		if id := strings.TrimPrefix(info.Key, secretsPrefix(run)); idPattern.MatchString(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// asWriter uses the lease that this process has taken, even if it is lost, or else takes the lease for this change.
func (b *bucket) asWriter(run string, change func(*runWriter) error) error {
	if w := b.writerOf(run); w != nil {
		return change(w)
	}
	w, err := b.newWriter(run)
	if err != nil {
		return err
	}
	defer w.Close() //nolint:errcheck // The change is already durable, and the lease lapses.
	return change(w)
}

func (b *bucket) saveSecrets(run string, secrets map[string]Secret) error {
	return b.asWriter(run, func(w *runWriter) error {
		if err := w.lease.confirm(); err != nil {
			return err
		}
		ids := map[string]string{}
		old := w.current().Secrets
		w.mu.Lock()
		for name, secret := range secrets {
			if r := b.remembered(secretsPrefix(run) + old[name]); r == nil || r.etag == "" || string(r.body) != secret.Reveal() {
				ids[name] = w.newID()
			}
		}
		w.mu.Unlock()
		if len(ids) == 0 {
			return nil
		}
		if err := b.provePrivacy(b.writing); err != nil {
			return err
		}
		err := each(slices.Collect(maps.Keys(ids)), func(name string) error { return b.putSecret(run, ids[name], secrets[name]) })
		if err == nil {
			err = w.retire(ids)
		}
		if errors.Is(err, ErrLeaseLost) {
			b.purgeUnnamed(run, ids)
		} else if err == nil {
			// The secrets are saved. An old value that cannot be purged now stays retired, and a destroy insists on purging it.
			_ = w.purgeRetired()
		}
		return err
	})
}

func (b *bucket) putSecret(run, id string, secret Secret) error {
	key, body := secretsPrefix(run)+id, []byte(secret.Reveal())
	return b.retry(b.writing, writePatience, func(ctx context.Context) error {
		// Only an earlier attempt can have written an object with this id.
		if _, err := b.store.Put(ctx, key, body, ""); err != nil {
			if !errors.Is(err, ErrObjectChanged) {
				return err
			}
			if r, unread := b.getOnce(ctx, key); unread != nil || r.etag != "" {
				return unread
			}
			return err
		}
		b.remember(key, &reply{moment: moment{tick: b.clock.Add(1)}, etag: id, body: body})
		return nil
	})
}

// purgeUnnamed removes what a writer stored after it had lost its lease. If that fails, the next writer finds the objects.
func (b *bucket) purgeUnnamed(run string, ids map[string]string) {
	// A write whose reply was lost may have named them before the takeover.
	if o, err := b.decode(runKey(run), b.fetch(runKey(run))); err == nil {
		maps.DeleteFunc(ids, func(name, id string) bool { return o.Secrets[name] == id })
		_ = b.purge(run, slices.Collect(maps.Values(ids)))
	}
}

func (b *bucket) purge(run string, ids []string) error {
	return each(ids, func(id string) error {
		return b.retry(b.writing, writePatience, func(ctx context.Context) error { return b.store.Purge(ctx, secretsPrefix(run)+id) })
	})
}

// retire gives secrets new ids, or removes those whose id is empty. It retires every object that the header no longer names.
func (w *runWriter) retire(ids map[string]string) error {
	before := w.current()
	// An earlier writer may have stopped before it could name an object. The listing precedes the
	// conditional write below, so it cannot contain an object of a later writer if that write succeeds.
	named := slices.Collect(maps.Values(before.Secrets))
	w.mu.Lock()
	strays := slices.DeleteFunc(w.found, func(id string) bool { return slices.Contains(named, id) || strings.HasPrefix(id, w.token) })
	w.found = nil
	w.mu.Unlock()
	changes := len(strays) > 0
	for name, id := range ids {
		changes = changes || before.Secrets[name] != id
	}
	if !changes {
		return context.Cause(w.alive)
	}
	return w.commit(func(o *object) {
		if o.Retired = append(o.Retired, strays...); o.Secrets == nil {
			o.Secrets = map[string]string{}
		}
		for name, id := range ids {
			if old := o.Secrets[name]; old != "" {
				o.Retired = append(o.Retired, old)
			}
			if o.Secrets[name] = id; id == "" {
				delete(o.Secrets, name)
			}
		}
		o.Retired = slices.Compact(slices.Sorted(slices.Values(o.Retired)))
	})
}

// drop is retire, and then purges what has been retired.
func (w *runWriter) drop(ids map[string]string) error {
	if err := w.retire(ids); err != nil {
		return err
	}
	return w.purgeRetired()
}

func (w *runWriter) purgeRetired() error {
	retired := w.current().Retired
	if len(retired) == 0 {
		return nil
	}
	// A concurrent call may have retired an id that the stored header still names.
	if err := w.sync(); err != nil {
		return err
	}
	if err := w.bucket.purge(w.name, retired); err != nil {
		return err
	}
	return w.change(func(o *object) {
		o.Retired = slices.DeleteFunc(o.Retired, func(id string) bool { return slices.Contains(retired, id) })
	})
}

func (b *bucket) dropSecret(run, name string) error {
	return b.asWriter(run, func(w *runWriter) error { return w.drop(map[string]string{name: ""}) })
}

func (b *bucket) dropSecrets(run string) error {
	return b.asWriter(run, func(w *runWriter) error {
		if err := w.relist(); err != nil {
			return err
		}
		ids := map[string]string{}
		for name := range w.current().Secrets {
			ids[name] = ""
		}
		return w.drop(ids)
	})
}

// relist lists the secrets' objects if that failed when the lease was taken.
func (w *runWriter) relist() error {
	if w.unlisted == nil {
		return nil
	}
	found, err := w.bucket.listSecrets(w.name)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found = found
	return err
}

// PurgeStraySecrets removes the objects of a destroyed run's secrets, which a paused writer can store after the destroy.
// It never removes a secret that a run uses, and writes nothing if there are no such objects.
func (h Home) PurgeStraySecrets(run string) error {
	if !h.IsShared() || !namePattern.MatchString(run) {
		return nil
	}
	if ids, err := h.shared.listSecrets(run); err != nil || len(ids) == 0 {
		return err
	}
	return h.shared.asWriter(run, func(w *runWriter) error {
		if err := w.relist(); err != nil {
			return err
		}
		return w.drop(nil)
	})
}
