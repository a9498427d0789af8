package state

import (
	"context"
	"errors"
	"time"
)

// ObjectStore is a folder of a bucket or container, with strongly consistent reads and conditional writes. Keys are relative
// to that folder. Its methods may be called concurrently, and never retry. An error that is none of those below may be temporary,
// and a write that returns one may have taken effect.
type ObjectStore interface {
	// Get returns ErrNoObject if the storage itself says that the key has no object. It reads one byte beyond MaxObjectSize at most.
	Get(ctx context.Context, key string) (ObjectInfo, []byte, error)
	// Put stores the body, encrypted at rest, if the object still has the ETag, or if it does not exist and the ETag is empty.
	// It returns the new ETag, or else ErrObjectChanged. Equal bodies may get equal ETags.
	Put(ctx context.Context, key string, body []byte, etag string) (string, error)
	// List returns the objects whose keys start with the prefix, in order.
	List(ctx context.Context, prefix string) ([]ObjectInfo, error)
	// Purge deletes every version of an object or, if the key ends in a slash, of every object under it. There may be none.
	Purge(ctx context.Context, key string) error
	// CheckPrivate returns ErrPublicStorage if anyone can read the objects without signing in.
	CheckPrivate(ctx context.Context) error
	// Init creates private, versioned storage, or checks what exists. It is safe to interrupt and repeat.
	// It reports each thing that it creates, changes or finds as a sentence.
	Init(ctx context.Context, report func(string)) error
}

// MaxObjectSize is far above the size of any run. Shared state neither writes nor accepts a larger object.
const MaxObjectSize = 64 << 20

// ObjectInfo describes the current version of an object.
type ObjectInfo struct {
	Key, ETag string
	// Age is the time since the object was written. It is measured on the storage's clock, in whole seconds.
	Age time.Duration
}

// The errors of an ObjectStore that a retry does not fix.
var (
	ErrNoObject      = errors.New("the object does not exist")
	ErrObjectChanged = errors.New("the object has changed")
	ErrNoStorage     = errors.New("the storage does not exist")
	ErrPublicStorage = errors.New("the storage is public")
	// ErrStorageRefused covers every other final refusal, such as a denial or missing credentials.
	ErrStorageRefused = errors.New("the storage refused the request")
)
