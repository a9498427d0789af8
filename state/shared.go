package state

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// attemptDeadline and writePatience end a failing renewal before the writer stops trusting its lease.
	attemptDeadline = 8 * time.Second
	writePatience   = 12 * time.Second
	// readPatience is short, because a person is waiting.
	readPatience = 5 * time.Second
	// inFlight limits the requests of one batch, such as the reads of all runs.
	inFlight = 32
)

// ErrUnreachable means that shared storage gave no answer, even after retries.
var ErrUnreachable = errors.New("could not reach the shared state")

// StorageError is a request to shared storage that has failed. It is ErrUnreachable, or one of an ObjectStore's final errors.
type StorageError struct {
	Location Location
	Err      error
}

func (e *StorageError) Error() string {
	if e.Is(ErrUnreachable) {
		return fmt.Sprintf("%v in %s: %v", ErrUnreachable, e.Location, e.Err)
	}
	return fmt.Sprintf("could not use the shared state in %s: %v", e.Location, e.Err)
}

func (e *StorageError) Unwrap() error { return e.Err }

func (e *StorageError) Is(target error) bool { return target == ErrUnreachable && !isFinal(e.Err) }

// FromStorage reports whether the error has a StorageError.
func FromStorage(err error) bool {
	_, ok := errors.AsType[*StorageError](err)
	return ok
}

func isFinal(err error) bool {
	return errors.Is(err, ErrNoStorage) || errors.Is(err, ErrPublicStorage) || errors.Is(err, ErrStorageRefused)
}

// bucket is one process's connection to shared state, and what it remembers of it.
type bucket struct {
	location Location
	store    ObjectStore
	// dir is the local directory.
	dir string
	// Only reading is cancelled with the command.
	reading, writing context.Context
	// clock orders the requests, even if no time passes between them.
	clock atomic.Uint64

	mu sync.Mutex
	// objects has the last reply for each key, and listed is the last listing of the runs.
	objects map[string]*reply
	listed  *listing
	// writers has the runs whose leases this process holds, by key.
	writers map[string]*runWriter
	locks   map[string]*sharedLock
	privacy *privacyCheck
}

func newBucket(ctx context.Context, dir string, location Location, store ObjectStore) *bucket {
	return &bucket{location: location, store: store, dir: dir, reading: ctx, writing: context.WithoutCancel(ctx),
		objects: map[string]*reply{}, writers: map[string]*runWriter{}, locks: map[string]*sharedLock{}}
}

func (b *bucket) url(key string) string { return b.location.String() + "/" + key }

func checkSize(key string, body []byte) error {
	if len(body) > MaxObjectSize {
		return fmt.Errorf("%w, because %s is larger than %d MiB", ErrStorageRefused, key, MaxObjectSize>>20)
	}
	return nil
}

// retry repeats a request after errors that may be temporary. It makes two attempts at least, in case the process was paused.
func (b *bucket) retry(ctx context.Context, patience time.Duration, request func(context.Context) error) error {
	for began, pause, attempts := time.Now(), 100*time.Millisecond, 1; ; pause, attempts = min(2*pause, 2*time.Second), attempts+1 {
		bounded, cancel := context.WithTimeout(ctx, attemptDeadline)
		err := request(bounded)
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case isFinal(err), attempts > 1 && time.Since(began)+pause > patience:
			return &StorageError{b.location, err}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

func (b *bucket) list(ctx context.Context, prefix string) (infos []ObjectInfo, err error) {
	err = b.retry(ctx, readPatience, func(ctx context.Context) (err error) {
		infos, err = b.store.List(ctx, prefix)
		return err
	})
	return infos, err
}

// each calls do concurrently. After an error it starts no more calls, and returns that error.
func each(keys []string, do func(key string) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(inFlight)
	for _, key := range keys {
		group.Go(func() error {
			if failed.Err() != nil {
				return context.Cause(failed)
			}
			return do(key)
		})
	}
	return group.Wait()
}
