package provision

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

// Preflight, the observations and the listings of one plan send many of the same reads, and each waits for the one before it.
// This file lets them share one reply, which a prefetch may have requested earlier. Only replies are shared. Every conclusion is
// still drawn in the same order, and from a reply to the very request that the reader would have sent.

// shareFor is how long a reply is shared after it has arrived.
const shareFor = 10 * time.Second

type (
	sharedReadsKey struct{}
	freshKey       struct{}
)

// sharedReads has the reads of one plan.
type sharedReads struct {
	began      time.Time
	background sync.WaitGroup

	mu     sync.Mutex
	latest map[readKey]*sharedRead
}

// readKey has the client because that determines the credentials, region and service.
type readKey struct {
	client  *byte
	request string
}

// sharedRead is one request. The other fields are set before done is closed, and arrived stays zero if the sender gave up.
type sharedRead struct {
	done    chan struct{}
	arrived time.Time
	reply   any
	err     error
}

// WithSharedReads returns a context in which identical reads share one request. Nothing may be written with that context.
// The stop function cancels the reads that were started in the background, and waits for them.
func WithSharedReads(ctx context.Context) (_ context.Context, stop func()) {
	reads := &sharedReads{began: time.Now(), latest: map[readKey]*sharedRead{}}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, sharedReadsKey{}, reads))
	return ctx, func() {
		cancel()
		reads.background.Wait()
	}
}

func sharedReadsOf(ctx context.Context) *sharedReads {
	reads, _ := ctx.Value(sharedReadsKey{}).(*sharedReads)
	return reads
}

// oldest returns the greatest age that a shared reply can have. It is 0 if reads are not shared.
func (r *sharedReads) oldest() time.Duration {
	if r == nil {
		return 0
	}
	return min(time.Since(r.began), shareFor)
}

// SharesReads reports whether the context is from WithSharedReads.
func SharesReads(ctx context.Context) bool { return sharedReadsOf(ctx) != nil }

// Fresh returns a context in which every read sends its own request. Use it for a read that must confirm, or be newer than, another.
func Fresh(ctx context.Context) context.Context {
	if !SharesReads(ctx) || isFresh(ctx) {
		return ctx
	}
	return context.WithValue(ctx, freshKey{}, true)
}

func isFresh(ctx context.Context) bool { return ctx.Value(freshKey{}) != nil }

// ShareRead calls send, unless the context has a reply to the same request of the limiter's client, or is waiting for one.
// The request's text must determine the reply. An error is shared like a reply, and callers must change neither.
func ShareRead[Reply any](ctx context.Context, l *Limiter, request string, send func() (Reply, error)) (reply Reply, err error) {
	reads := sharedReadsOf(ctx)
	if reads == nil {
		return send()
	}
	for key := (readKey{l.client, request}); ctx.Err() == nil; {
		read, own := reads.join(key, isFresh(ctx))
		if own {
			defer close(read.done)
			if reply, err = send(); ctx.Err() == nil {
				read.arrived, read.reply, read.err = time.Now(), reply, err
			}
			return reply, err
		}
		select {
		case <-read.done:
			if read.usable() {
				return read.reply.(Reply), read.err
			}
		case <-ctx.Done():
		}
	}
	return reply, context.Cause(ctx)
}

// join returns the read to wait for, or else a new one that the caller must send. The new one replaces any earlier read, so
// that no later reader sees an older state.
func (r *sharedReads) join(key readKey, fresh bool) (read *sharedRead, own bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if read = r.latest[key]; read != nil && !fresh && read.usable() {
		return read, false
	}
	read = &sharedRead{done: make(chan struct{})}
	r.latest[key] = read
	return read, true
}

// usable reports whether the read is in flight, or has a recent reply.
func (r *sharedRead) usable() bool {
	select {
	case <-r.done:
		return time.Since(r.arrived) < shareFor
	default:
		return true
	}
}

// ShareHTTP is ShareRead for a GET request, and only calls send for any other. Each caller gets its own copy of the response.
// The send function must have read the whole body from the network.
func ShareHTTP(l *Limiter, request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
	if request.Method != http.MethodGet || !SharesReads(request.Context()) {
		return send()
	}
	type stored struct {
		response http.Response
		body     []byte
	}
	reply, err := ShareRead(request.Context(), l, request.URL.String(), func() (stored, error) {
		response, err := send()
		if err != nil {
			return stored{}, err
		}
		defer response.Body.Close() //nolint:errcheck // The body is in memory.
		body, err := io.ReadAll(response.Body)
		return stored{*response, body}, err
	})
	if err != nil {
		return nil, err
	}
	reply.response.Header, reply.response.Body = reply.response.Header.Clone(), io.NopCloser(bytes.NewReader(reply.body))
	return &reply.response, nil
}
