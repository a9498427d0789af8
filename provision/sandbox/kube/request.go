package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/pki"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	operatorNamespace = "openshift-ingress-operator"
	routerNamespace   = "openshift-ingress"
	controllersPath   = "/apis/operator.openshift.io/v1/namespaces/" + operatorNamespace + "/ingresscontrollers"
	servicesPath      = "/api/v1/namespaces/" + routerNamespace + "/services"
	secretsPath       = "/api/v1/namespaces/" + routerNamespace + "/secrets"
)

type operation func(*call) (wire.Reply, error)

var routes = []struct {
	method, collection string
	named              bool
	action             string
	operation          operation
}{
	{http.MethodGet, controllersPath, false, "ListIngressControllers", listControllers},
	{http.MethodPost, controllersPath, false, "CreateIngressController", createController},
	{http.MethodGet, controllersPath, true, "GetIngressController", getController},
	{http.MethodPatch, controllersPath, true, "ApplyIngressController", applyController},
	{http.MethodDelete, controllersPath, true, "DeleteIngressController", deleteController},
	{http.MethodGet, servicesPath, true, "GetService", getService},
	{http.MethodGet, secretsPath, true, "GetSecret", getSecret},
	{http.MethodPost, secretsPath, false, "CreateSecret", createSecret},
}

// Request is an HTTP request that has been parsed far enough to be logged.
type Request struct {
	wire.Call
	http       *http.Request
	body       []byte
	host, name string
	operation  operation
	dryRun     bool
}

// call is a Request being answered.
type call struct {
	*Request
	clock.Clock
	cluster *cluster
}

// Parse finds the operation that a request to a cluster's host is for.
func Parse(r *http.Request, host string, body []byte) *Request {
	q := &Request{http: r, body: body, host: host, dryRun: r.URL.Query().Get("dryRun") == "All"}
	q.operation = refusing(refuse(http.StatusNotFound, "NotFound", "the server could not find the requested resource"))
	for _, route := range routes {
		name, named := strings.CutPrefix(r.URL.Path, route.collection+"/")
		if named != route.named || named && strings.Contains(name, "/") || !named && r.URL.Path != route.collection {
			continue
		}
		if route.method == r.Method {
			q.Action, q.operation, q.name = route.action, route.operation, name
			break
		}
		q.operation = refusing(refuse(http.StatusMethodNotAllowed, "MethodNotAllowed",
			"the sandbox does not serve %s on this resource", r.Method))
	}
	q.Service, q.Mutating = "kube", r.Method != http.MethodGet && r.Method != http.MethodHead && !q.dryRun
	return q
}

func refusing(err error) operation {
	return func(*call) (wire.Reply, error) { return wire.Reply{}, err }
}

// ServingSince returns when the request's cluster began to serve, or now if there is no such cluster.
func (q *Request) ServingSince(f *Fleet, now time.Time) time.Time {
	if k, _ := f.at(q.host); k != nil {
		return k.Installed
	}
	return now
}

// Answer executes the request. The authority is the one that signs client certificates.
func (q *Request) Answer(f *Fleet, authority *pki.Authority, now clock.Clock) wire.Reply {
	k, _ := f.at(q.host)
	if k == nil {
		return q.Fail(refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "the cluster is no longer serving"))
	}
	peers := q.http.TLS.PeerCertificates
	switch bearer := q.http.Header.Get("Authorization"); {
	case bearer == "Bearer "+k.dedicatedAdminToken():
		if q.http.Method != http.MethodGet || q.Action == "GetSecret" {
			return q.Fail(refuse(http.StatusForbidden, "Forbidden", `User "admin" cannot %s %s`, q.http.Method, q.http.URL.Path))
		}
	case bearer != "Bearer "+k.Token && (len(peers) == 0 || !authority.Admits(peers[0], k.Site.ID)):
		return q.Fail(refuse(http.StatusUnauthorized, "Unauthorized", "Unauthorized"))
	}
	reply, err := q.operation(&call{q, now, k})
	if err != nil {
		return q.Fail(err)
	}
	return reply
}

type typeMeta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// status is an error reply from the API.
type status struct {
	typeMeta
	Status  string         `json:"status"`
	Message string         `json:"message"`
	Reason  string         `json:"reason"`
	Details *statusDetails `json:"details,omitempty"`
	Code    int            `json:"code"`
}

type statusDetails struct {
	Causes []cause `json:"causes"`
}

type cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Field   string `json:"field"`
}

func (s *status) Error() string { return s.Message }

func refuse(code int, reason, format string, args ...any) *status {
	return &status{typeMeta{"v1", "Status"}, "Failure", fmt.Sprintf(format, args...), reason, nil, code}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, "BadRequest", format, args...)
}

// because adds causes, both as details and to the message.
func (s *status) because(causes []cause) error {
	var parts []string
	for _, c := range causes {
		parts = append(parts, c.Field+": "+c.Message)
	}
	s.Message, s.Details = s.Message+": "+strings.Join(parts, ", "), &statusDetails{causes}
	return s
}

// Fail converts an error to a reply in the API's format.
func (q *Request) Fail(err error) wire.Reply {
	s := refuse(http.StatusInternalServerError, "InternalError", "%v", err)
	errors.As(err, &s)
	return jsonReply(s.Code, s)
}

func jsonReply[T any](code int, body T) wire.Reply {
	return wire.Reply{Status: code, Body: encode(body),
		Header: http.Header{"Content-Type": {"application/json"}, "Audit-Id": {wire.UUID()}}}
}

func encode[T any](value T) json.RawMessage {
	raw, _ := json.Marshal(value) // The values are plain data, which always encodes.
	return raw
}
