package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/kube"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
)

// maxBody limits how much one request can add to the store, which is rewritten in full on every change.
const maxBody = 4 << 20

// exchange is a request that has been routed to one of the simulators.
type exchange struct {
	wire.Call
	answer func(*world, clock.Clock) wire.Reply
	// signIn, if set, checks the credentials against the current world before an earlier world answers.
	signIn func(present *world)
	// earliest, if set, returns the earliest time from which the server can return stale data.
	earliest func(present *world, now time.Time) time.Time
	errorWriter
	header http.Header
	body   []byte
}

// errorWriter converts errors to replies in a service's format.
type errorWriter interface {
	// Fail reports an error of the sandbox itself.
	Fail(error) wire.Reply
	Refuse(failure wire.Failure, message string) wire.Reply
}

// route recognizes Azure and the clusters by the TLS server name. AWS, OCM and Azure's price list answer under any other
// name, such as a loopback address, except that OCM in GovCloud answers only under its own. The AWS signature is checked before
// the path, because a bucket may be named "api".
func (s *Sandbox) route(r *http.Request, body []byte) exchange {
	if r.TLS != nil && azure.Serves(r.TLS.ServerName) {
		q := azure.Parse(r, r.TLS.ServerName, body)
		answer := func(w *world, now clock.Clock) wire.Reply { return q.Answer(w.Azure, &w.Kube, s.trust.clusters, now) }
		return exchange{Call: q.Call, errorWriter: q, answer: answer}
	}
	if r.TLS != nil && azure.ServesBlobs(r.TLS.ServerName) {
		q := azure.ParseBlobs(r, r.TLS.ServerName, body)
		answer := func(w *world, now clock.Clock) wire.Reply { return q.Answer(w.Azure, s.objects(), now) }
		return exchange{Call: q.Call, errorWriter: q, answer: answer}
	}
	if r.TLS != nil && kube.MayServe(r.TLS.ServerName) {
		q := kube.Parse(r, r.TLS.ServerName, body)
		answer := func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.Kube, s.trust.clusters, now) }
		earliest := func(w *world, now time.Time) time.Time { return q.ServingSince(&w.Kube, now) }
		return exchange{Call: q.Call, errorWriter: q, answer: answer, earliest: earliest}
	}
	if !aws.Signed(r) && r.URL.Path == azure.PricesPath {
		q := azure.ParsePrices(r)
		return exchange{Call: q.Call, errorWriter: q, answer: func(*world, clock.Clock) wire.Reply { return q.Answer() }}
	}
	if !aws.Signed(r) && (strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == ocm.TokenPath || r.URL.Path == ocm.GovTokenPath) {
		host := strings.TrimSuffix(r.Host, ":80")
		q, gov := ocm.Parse(r, body), host == ocmGovHost || host == ssoGovHost
		answer := func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.in(gov).OCM, &w.in(gov).AWS, now) }
		return exchange{Call: q.Call, errorWriter: q, answer: answer}
	}
	q := aws.Parse(r, body)
	q.Denied = s.denies
	answer := func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.in(q.Gov()).AWS, now) }
	return exchange{Call: q.Call, errorWriter: q, answer: answer, signIn: func(w *world) { q.SignIn(&w.in(q.Gov()).AWS) }}
}

// ServeHTTP answers a request to any of the simulated services.
func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, "reading the request: "+err.Error(), http.StatusBadRequest)
		return
	}
	e := s.route(r, body)
	e.header, e.body = r.Header, body
	request := Request{Service: e.Service, Method: r.Method, Path: r.URL.Path, Action: e.Action, Mutating: e.Mutating}
	var reply wire.Reply
	var injected injection
	if answer := func() { reply, injected = s.answer(request, e) }; s.options.Around != nil {
		s.options.Around(request, answer)
	} else {
		answer()
	}

	// The delay comes after the effect, as on a slow link: a client that is killed while it waits loses the reply to a
	// request that succeeded.
	if s.options.Latency > 0 {
		select {
		case <-time.After(s.options.Latency):
		case <-r.Context().Done():
		}
	}
	deliver(w, r, reply, injected.delivery)
}

func deliver(w http.ResponseWriter, r *http.Request, reply wire.Reply, how delivery) {
	if how == withheld {
		<-r.Context().Done()
	}
	if how == withheld || how == dropped || how == truncated && len(reply.Body) == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header)
	if how == truncated {
		// The server closes the connection when the body is shorter than Content-Length.
		w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
		reply.Body = reply.Body[:len(reply.Body)/2]
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // A write fails only if the client has disconnected.
}

// answer handles a request and logs it, with any injected fault.
func (s *Sandbox) answer(request Request, e exchange) (reply wire.Reply, injected injection) {
	err := s.store.Locked(func() (err error) {
		switch injected, err = s.chooseFault(e.Call); {
		case err != nil:
		case injected.instead != nil:
			reply = injected.instead(injected, e)
		default:
			reply, err = s.execute(e, injected)
		}
		if err != nil {
			reply = e.Fail(err)
		} else if injected.afterwards != nil {
			reply = injected.afterwards(injected, e)
		}
		request.Time, request.Status, request.Fault = time.Now().UTC(), reply.Status, injected.Name
		line, err := json.Marshal(request)
		if err != nil {
			return err
		}
		return s.store.Append(line)
	})
	if err != nil {
		return e.Fail(err), injected
	}
	return reply, injected
}

func succeeded(reply wire.Reply) bool { return reply.Status < http.StatusMultipleChoices }

// execute passes the request to the service, in a transaction.
func (s *Sandbox) execute(e exchange, injected injection) (reply wire.Reply, err error) {
	failure := s.transact(e.Storage, func(w *world, now clock.Clock) outcome {
		var final bool
		if reply, final, err = s.answerStale(e, injected, w, now); final || err != nil {
			return untouched
		}
		if injected.within != nil {
			reply = injected.within(injected, e, w, now)
		} else {
			reply = e.answer(w, now)
		}
		switch {
		case !e.Mutating, e.Objects:
			return untouched
		case !succeeded(reply):
			return refused
		}
		return changed
	})
	return reply, errors.Join(failure, err)
}
