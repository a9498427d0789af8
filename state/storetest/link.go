package storetest

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// ErrDown is a temporary error for an Interceptor to return.
var ErrDown = errors.New("connection reset")

// Request is a call to a store. Call is the name of an ObjectStore's method.
type Request struct{ Call, Key string }

// Writes reports whether the request can change the store.
func (r Request) Writes() bool { return r.Call == "Put" || r.Call == "Purge" }

// Interceptor handles a request. It may delay it, fail it, send it and lose the reply, or send it later.
type Interceptor func(r Request, send func() error) error

// Link is one process's connection to a store.
type Link struct {
	state.ObjectStore
	// Latency is added to each request. Set it before the first.
	Latency time.Duration

	ahead     atomic.Int64
	mu        sync.Mutex
	intercept Interceptor
	requests  []Request
}

// Intercept passes later requests to the function, or directly to the store if that is nil.
func (l *Link) Intercept(intercept Interceptor) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.intercept = intercept
}

// Age makes every object look that much older, so that a test need not wait for a lease to lapse.
func (l *Link) Age(by time.Duration) { l.ahead.Store(int64(by)) }

// Requests returns the requests since the last call.
func (l *Link) Requests() (requests []Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	requests, l.requests = l.requests, nil
	return requests
}

// pass returns the result of the call only if the interceptor returns no error.
func pass[Result any](l *Link, r Request, call func() (Result, error)) (none Result, _ error) {
	l.mu.Lock()
	intercept := l.intercept
	l.requests = append(l.requests, r)
	l.mu.Unlock()
	if intercept == nil {
		intercept = func(_ Request, send func() error) error { return send() }
	}
	var result atomic.Pointer[Result]
	err := intercept(r, func() error {
		time.Sleep(l.Latency / 2)
		defer time.Sleep(l.Latency / 2)
		got, err := call()
		result.Store(&got)
		return err
	})
	if err != nil || result.Load() == nil {
		return none, err
	}
	return *result.Load(), nil
}

func (l *Link) Get(ctx context.Context, key string) (state.ObjectInfo, []byte, error) {
	type object struct {
		info state.ObjectInfo
		body []byte
	}
	o, err := pass(l, Request{"Get", key}, func() (o object, err error) {
		o.info, o.body, err = l.ObjectStore.Get(ctx, key)
		return o, err
	})
	o.info.Age += time.Duration(l.ahead.Load())
	return o.info, o.body, err
}

func (l *Link) Put(ctx context.Context, key string, body []byte, etag string) (string, error) {
	return pass(l, Request{"Put", key}, func() (string, error) { return l.ObjectStore.Put(ctx, key, body, etag) })
}

func (l *Link) List(ctx context.Context, prefix string) ([]state.ObjectInfo, error) {
	infos, err := pass(l, Request{"List", prefix}, func() ([]state.ObjectInfo, error) { return l.ObjectStore.List(ctx, prefix) })
	for i := range infos {
		infos[i].Age += time.Duration(l.ahead.Load())
	}
	return infos, err
}

func (l *Link) Purge(ctx context.Context, key string) error {
	_, err := pass(l, Request{"Purge", key}, func() (bool, error) { return true, l.ObjectStore.Purge(ctx, key) })
	return err
}

func (l *Link) CheckPrivate(ctx context.Context) error {
	_, err := pass(l, Request{Call: "CheckPrivate"}, func() (bool, error) { return true, l.ObjectStore.CheckPrivate(ctx) })
	return err
}
