package sandbox

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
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
	// fail reports the sandbox's own trouble in the service's format.
	fail func(error) wire.Reply
}

// route knows Azure and the clusters by the name that TLS was asked for. AWS
// and OCM answer under any other, such as a loopback address or a test
// server's, but GovCloud's OCM only under its own. AWS's signature goes first,
// since a bucket may be named "api".
func (s *Sandbox) route(r *http.Request, body []byte) exchange {
	if r.TLS != nil && azure.Serves(r.TLS.ServerName) {
		q := azure.Parse(r, r.TLS.ServerName, body)
		return exchange{q.Call, func(w *world, now clock.Clock) wire.Reply { return q.Answer(w.Azure, &w.Kube, s.trust.clusters, now) }, q.Fail}
	}
	if r.TLS != nil && kube.MayServe(r.TLS.ServerName) {
		q := kube.Parse(r, r.TLS.ServerName, body)
		return exchange{q.Call, func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.Kube, s.trust.clusters, now) }, q.Fail}
	}
	if !aws.Signed(r) && (strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == ocm.TokenPath || r.URL.Path == ocm.GovTokenPath) {
		host := strings.TrimSuffix(r.Host, ":80")
		q, gov := ocm.Parse(r, body), host == ocmGovHost || host == ssoGovHost
		return exchange{q.Call, func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.in(gov).OCM, &w.in(gov).AWS, now) }, q.Fail}
	}
	q := aws.Parse(r, body)
	return exchange{q.Call, func(w *world, now clock.Clock) wire.Reply { return q.Answer(&w.in(q.Gov()).AWS, now) }, q.Fail}
}

// ServeHTTP answers a request to any of the stand-in services.
func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, "reading the request: "+err.Error(), http.StatusBadRequest)
		return
	}
	reply := s.answer(r, s.route(r, body))

	// The delay follows the effect, as on a slow link: a client that is killed
	// while it waits has lost the reply to something that did happen.
	if s.options.Latency > 0 {
		select {
		case <-time.After(s.options.Latency):
		case <-r.Context().Done():
		}
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // A client that has gone cannot be told.
}

func (s *Sandbox) answer(r *http.Request, e exchange) wire.Reply {
	var reply wire.Reply
	err := s.store.Locked(func() error {
		err := s.transact(func(w *world, now clock.Clock) outcome {
			reply = e.answer(w, now)
			switch {
			case !e.Mutating:
				return untouched
			case reply.Status >= http.StatusMultipleChoices:
				return refused
			}
			return changed
		})
		if err != nil {
			reply = e.fail(err)
		}
		line, err := json.Marshal(Request{time.Now().UTC(), e.Service, r.Method, r.URL.Path, e.Action, reply.Status, e.Mutating})
		if err != nil {
			return err
		}
		return s.store.Append(line)
	})
	if err != nil {
		return e.fail(err)
	}
	return reply
}
