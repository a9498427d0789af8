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

// maxBody bounds what one request can add to a store that is rewritten whole.
const maxBody = 4 << 20

// exchange is a request that one of the clouds has recognised.
type exchange struct {
	wire.Call
	answer func(*world, clock.Clock) wire.Reply
	// signIn, if set, checks the credentials against the present, before the past answers.
	signIn func(present *world)
	// earliest, if set, is how far back the server can look.
	earliest func(present *world, now time.Time) time.Time
	refuser
	header http.Header
	body   []byte
}

// refuser puts errors in a service's own format.
type refuser interface {
	// Fail is for the sandbox's own.
	Fail(error) wire.Reply
	Refuse(trouble wire.Trouble, message string) wire.Reply
}

// route knows Azure and the clusters by the name that TLS was asked for. AWS
// and OCM answer under any other, such as a loopback address or a test
// server's, but GovCloud's OCM only under its own. AWS's signature goes first,
// since a bucket may be named "api".
func (s *Sandbox) route(r *http.Request, body []byte) exchange {
	if r.TLS != nil && azure.Serves(r.TLS.ServerName) {
		q := azure.Parse(r, r.TLS.ServerName, body)
		return exchange{Call: q.Call, refuser: q, answer: func(w *world, now clock.Clock) wire.Reply { return q.Answer(w.Azure, &w.Kube, s.trust.clusters, now) }}
	}
	if r.TLS != nil && kube.MayServe(r.TLS.ServerName) {
		q := kube.Parse(r, r.TLS.ServerName, body)
		return exchange{Call: q.Call, refuser: q, answer: func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.Kube, s.trust.clusters, now) },
			earliest: func(w *world, now time.Time) time.Time { return q.ServingSince(&w.Kube, now) }}
	}
	if !aws.Signed(r) && (strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == ocm.TokenPath || r.URL.Path == ocm.GovTokenPath) {
		host := strings.TrimSuffix(r.Host, ":80")
		q, gov := ocm.Parse(r, body), host == ocmGovHost || host == ssoGovHost
		return exchange{Call: q.Call, refuser: q, answer: func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.in(gov).OCM, &w.in(gov).AWS, now) }}
	}
	q := aws.Parse(r, body)
	return exchange{Call: q.Call, refuser: q, answer: func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.in(q.Gov()).AWS, now) },
		signIn: func(w *world) { q.SignIn(&w.in(q.Gov()).AWS) }}
}

// ServeHTTP answers a request to any of the stand-in services.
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
	var met mishap
	if answer := func() { reply, met = s.answer(request, e) }; s.options.Around != nil {
		s.options.Around(request, answer)
	} else {
		answer()
	}

	// The delay follows the effect, as on a slow link: a client that is killed
	// while it waits has lost the reply to something that did happen.
	if s.options.Latency > 0 {
		select {
		case <-time.After(s.options.Latency):
		case <-r.Context().Done():
		}
	}
	deliver(w, r, reply, met.delivery)
}

func deliver(w http.ResponseWriter, r *http.Request, reply wire.Reply, how delivery) {
	if how == withheld {
		<-r.Context().Done()
	}
	if how == withheld || how == dropped || how == halved && len(reply.Body) == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header)
	if how == halved {
		// The server closes a connection on which less was written than was announced.
		w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
		reply.Body = reply.Body[:len(reply.Body)/2]
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // A client that has gone cannot be told.
}

// answer logs the request, with the fault that it meets.
func (s *Sandbox) answer(request Request, e exchange) (reply wire.Reply, met mishap) {
	err := s.store.Locked(func() (err error) {
		switch met, err = s.draw(e.Call); {
		case err != nil:
		case met.instead != nil:
			reply = met.instead(met, e)
		default:
			reply, err = s.act(e, met)
		}
		if err != nil {
			reply = e.Fail(err)
		} else if met.afterwards != nil {
			reply = met.afterwards(met, e)
		}
		request.Time, request.Status, request.Fault = time.Now().UTC(), reply.Status, met.Name
		line, err := json.Marshal(request)
		if err != nil {
			return err
		}
		return s.store.Append(line)
	})
	if err != nil {
		return e.Fail(err), met
	}
	return reply, met
}

func succeeded(reply wire.Reply) bool { return reply.Status < http.StatusMultipleChoices }

// act has the service carry the request out.
func (s *Sandbox) act(e exchange, met mishap) (reply wire.Reply, err error) {
	failure := s.transact(func(w *world, now clock.Clock) outcome {
		var final bool
		if reply, final, err = s.lookBack(e, met, w, now); final || err != nil {
			return untouched
		}
		if met.within != nil {
			reply = met.within(met, e, w, now)
		} else {
			reply = e.answer(w, now)
		}
		switch {
		case !e.Mutating:
			return untouched
		case !succeeded(reply):
			return refused
		}
		return changed
	})
	return reply, errors.Join(failure, err)
}
