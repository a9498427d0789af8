package flowtest

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/shiftwiz/shiftwiz/flows"
)

// Call is a request, named by its AWS action or by its method and path.
type Call struct {
	Name, Body string
	Request    *http.Request
}

// Fault intercepts a request between the client and the services. It calls send to let the request take effect.
type Fault func(c Call, send func() *http.Response) (*http.Response, error)

// Inject sets the fault that applies to every request, or clears it if f is nil.
func (w *World) Inject(f Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fault = f
}

func (w *World) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	c := Call{Name: request.Method + " " + strings.TrimPrefix(request.URL.Path, "/api/clusters_mgmt/v1"), Request: request}
	if request.Body != nil {
		c.Body = string(Must(io.ReadAll(request.Body)))
	}
	if form, _ := url.ParseQuery(c.Body); form.Has("Action") {
		c.Name = form.Get("Action")
	} else if _, action, ok := strings.Cut(request.Header.Get("X-Amz-Target"), "."); ok {
		c.Name = action
	}
	send := func() *http.Response {
		reply, copied := httptest.NewRecorder(), request.Clone(context.Background())
		copied.Body = io.NopCloser(strings.NewReader(c.Body))
		copied.Host = request.URL.Host
		if request.URL.Scheme == "https" {
			copied.TLS = &tls.ConnectionState{ServerName: request.URL.Hostname()}
		}
		w.serve(reply, copied)
		response := reply.Result()
		response.Request = request
		return response
	}
	w.mu.Lock()
	f := w.fault
	w.mu.Unlock()
	if f == nil {
		return send(), nil
	}
	return f(c, send)
}

// When applies a fault to the calls that match.
func When(matches func(Call) bool, f Fault) Fault {
	return func(c Call, send func() *http.Response) (*http.Response, error) {
		if matches(c) {
			return f(c, send)
		}
		return send(), nil
	}
}

// On applies a fault to the calls whose name starts with prefix.
func On(prefix string, f Fault) Fault {
	return When(func(c Call) bool { return strings.HasPrefix(c.Name, prefix) }, f)
}

// Once applies a fault to the first write of a sort.
func (w *World) Once(sort string, f Fault) Fault {
	var done atomic.Bool
	return When(func(c Call) bool { return w.services.sort(c) == sort && !done.Swap(true) }, f)
}

// Answer replies in the services' place.
func Answer(status int, contentType, body string) Fault {
	return func(c Call, _ func() *http.Response) (*http.Response, error) {
		return &http.Response{StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Request: c.Request,
			Header: http.Header{"Content-Type": {contentType}, "X-Amzn-Requestid": {"r-1"}},
			Body:   io.NopCloser(strings.NewReader(body))}, nil
	}
}

// Edit changes the replies.
func Edit(change func(body []byte) []byte) Fault {
	return func(_ Call, send func() *http.Response) (*http.Response, error) {
		response := send()
		body := change(Must(io.ReadAll(response.Body)))
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		return response, nil
	}
}

// Rewrite replaces text in the replies.
func Rewrite(old, with string) Fault {
	return Edit(func(body []byte) []byte { return bytes.ReplaceAll(body, []byte(old), []byte(with)) })
}

// LoseReply lets the request take effect, and drops the connection.
func LoseReply(_ Call, send func() *http.Response) (*http.Response, error) {
	Must(0, send().Body.Close())
	return nil, io.ErrUnexpectedEOF
}

// LoseRequest drops the connection first.
func LoseRequest(Call, func() *http.Response) (*http.Response, error) {
	return nil, io.ErrUnexpectedEOF
}

// Die stops the operation as a kill would, just before or just after the request takes effect.
func (w *World) Die(applied bool) Fault {
	return func(_ Call, send func() *http.Response) (*http.Response, error) {
		if applied {
			Must(0, send().Body.Close())
		}
		w.stop(flows.ErrInterrupted)
		return nil, io.ErrUnexpectedEOF
	}
}
