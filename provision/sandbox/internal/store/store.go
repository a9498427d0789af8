// Package store keeps one JSON document and one append-only log in a directory. Several processes share the directory, and
// any of them may be killed at any time. It imports no project package.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const documentFile = "store.json"

// Store is the directory. Its document and log must only be used inside Locked.
type Store[T any] struct {
	dir     string
	version int

	// The file lock excludes other processes, and mu excludes other goroutines.
	mu   sync.Mutex
	lock *flock.Flock

	// cached is the decoded form of raw. Comparing bytes is much cheaper than decoding them and, unlike a modification time,
	// cannot miss a write.
	raw    []byte
	cached *T
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// New returns the store in dir, whose document has the given format version.
// It touches no file.
func New[T any](dir string, version int) *Store[T] {
	return &Store[T]{dir: dir, version: version, lock: flock.New(filepath.Join(dir, "store.lock"))}
}

// Locked runs work while no other goroutine or process uses the store.
func (s *Store[T]) Locked(work func() error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.lock.Lock(); err != nil {
		return fmt.Errorf("locking the sandbox's store: %w", err)
	}
	defer func() { err = errors.Join(err, s.lock.Unlock()) }()
	return work()
}

func (s *Store[T]) path() string { return filepath.Join(s.dir, documentFile) }

// Exists reports whether a document, readable or not, was ever saved.
func (s *Store[T]) Exists() bool {
	_, err := os.Stat(s.path())
	return !errors.Is(err, fs.ErrNotExist)
}

// Load returns the document. A caller that changes it must Save or Discard it.
func (s *Store[T]) Load() (*T, error) { return s.LoadFrom(s.path()) }

// Keep links the saved document to a second path, where it survives the next Save. It does nothing if that path exists.
func (s *Store[T]) Keep(path string) error {
	if err := os.Link(s.path(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// Not every file system has hard links.
	raw, err := os.ReadFile(s.path())
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(raw))
}

// LoadFrom is like Load, for a document that was saved with Keep.
func (s *Store[T]) LoadFrom(path string) (*T, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if s.cached != nil && bytes.Equal(raw, s.raw) {
		return s.cached, nil
	}
	// The version is read first, because the data of another format may not decode into T.
	var head envelope[json.RawMessage]
	if err := json.Unmarshal(raw, &head); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if head.Version != s.version {
		return nil, fmt.Errorf("%s has format %d, and this program reads format %d", path, head.Version, s.version)
	}
	document := new(T)
	if err := json.Unmarshal(head.Data, document); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	s.raw, s.cached = raw, document
	return document, nil
}

// Discard forgets changes that were made to the loaded document.
func (s *Store[T]) Discard() { s.cached = nil }

// Save replaces the document, and returns once it is on disk.
func (s *Store[T]) Save(document *T) error {
	unchanged := s.cached == document
	s.cached = nil
	raw, err := json.Marshal(envelope[*T]{s.version, document})
	if err != nil {
		return err
	}
	if !unchanged || !bytes.Equal(raw, s.raw) {
		if err := s.replace(raw); err != nil {
			return fmt.Errorf("saving the sandbox's store: %w", err)
		}
	}
	s.raw, s.cached = raw, document
	return nil
}

func (s *Store[T]) replace(raw []byte) error {
	// The lock makes a fixed name safe, so killed writers do not leave temporary files behind.
	next := s.path() + ".next"
	file, err := os.OpenFile(next, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(raw)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(next, s.path()); err != nil {
		return err
	}
	// Windows cannot sync a directory. Its rename is written through to disk instead.
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
