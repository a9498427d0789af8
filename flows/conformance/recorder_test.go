//go:build conformance

package conformance

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

type body struct{ contentType, text string }

// exchange is one request, and its reply.
type exchange struct {
	method, target string
	request        body
	status         int
	reply          body
}

// recorder stores the exchanges of any number of sandboxes.
type recorder struct {
	mu        sync.Mutex
	exchanges []exchange
}

// setting is the kind of account that a scenario runs in.
type setting int

const (
	preparedAccount setting = iota
	bareAccount
	govCloud
)

// start returns a product with a new sandbox, and records every request that the product sends to OCM.
func (rec *recorder) start(t *testing.T, in setting) (product, *sandbox.Sandbox) {
	dir := t.TempDir()
	// At this speed an install takes under a second, but still shows its intermediate states.
	fast := openSandbox(t, sandbox.Options{Dir: dir, Bare: in == bareAccount, Speed: 1000})
	ocm := &pacer{fast: fast, slow: openSandbox(t, sandbox.Options{Dir: dir, Speed: 1})}
	if in == govCloud {
		return newROSAWith(t, serve(t, fast), govAccess(rec.around(t, ocm))), fast
	}
	return newROSA(t, serve(t, fast), serve(t, rec.around(t, ocm))), fast
}

func (rec *recorder) around(t *testing.T, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, err := io.ReadAll(r.Body)
		if err != nil {
			t.Errorf("read the request to %s: %v", r.URL, err)
		}
		r.Body = io.NopCloser(bytes.NewReader(sent))
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		rec.mu.Lock()
		rec.exchanges = append(rec.exchanges, exchange{r.Method, r.RequestURI, body{r.Header.Get("Content-Type"), string(sent)},
			answer.Code, body{answer.Header().Get("Content-Type"), answer.Body.String()}})
		rec.mu.Unlock()
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w) // An error means that the client has disconnected.
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// served returns a handler's response to a request, without a connection.
func served(handler http.Handler, r *http.Request) *http.Response {
	received, answer := r.Clone(r.Context()), httptest.NewRecorder()
	received.Host = r.URL.Host
	if received.RequestURI = r.URL.RequestURI(); r.Body == nil {
		received.Body = http.NoBody
	}
	handler.ServeHTTP(answer, received)
	response := answer.Result()
	response.Request = r
	return response
}

// pacer runs an uninstall in real time until its log has been read, because on a busy machine a fast
// uninstall would finish first. Both sandboxes share one store.
type pacer struct {
	fast, slow http.Handler
	holding    atomic.Bool
}

func (p *pacer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _, cluster := fits(clustersAPI+"/clusters/{id}", r.URL.Path); cluster && r.Method == http.MethodDelete {
		p.holding.Store(true)
	}
	box := p.fast
	if p.holding.Load() {
		box = p.slow
	}
	box.ServeHTTP(w, r)
	if strings.HasSuffix(r.URL.Path, "/logs/uninstall") {
		p.holding.Store(false)
	}
}
