package ocm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Request is an HTTP request that has been parsed far enough to be logged.
type Request struct {
	wire.Call
	http      *http.Request
	body      []byte
	query     url.Values
	operation operation
	// ids are the parts of the path that name objects.
	ids []string
}

// call is a Request being answered.
type call struct {
	*Request
	clock.Clock
	org     *Organization
	account *aws.Account
	caller  string
}

// Parse finds the operation that a request is for.
func Parse(r *http.Request, body []byte) *Request {
	q := &Request{http: r, body: body, query: r.URL.Query()}
	if r.URL.Path == TokenPath || r.URL.Path == GovTokenPath {
		q.Call = wire.Call{Service: "sso", Action: "Token"}
		return q
	}
	q.operation = refusing(notFound("The requested resource '%s' doesn't exist", r.URL.Path))
	for _, route := range routes {
		ids, ok := route.match(r.URL.Path)
		if ok && route.method == r.Method {
			q.Action, q.operation, q.ids = route.action, route.operation, ids
			break
		}
		if ok {
			q.operation = refusing(refuse(http.StatusMethodNotAllowed, "Method '%s' isn't supported for path '%s'", r.Method, r.URL.Path))
		}
	}
	// Creates use dryRun and the delete uses dry_run. Each ignores the other spelling.
	creates := q.Action == "CreateCluster" || strings.HasPrefix(q.Action, "Create") && strings.HasSuffix(q.Action, "UpgradePolicy")
	q.DryRun = creates && q.query.Get("dryRun") == "true" || q.Action == "DeleteCluster" && q.query.Get("dry_run") == "true"
	q.Service = "ocm"
	q.Mutating = r.Method != http.MethodGet && r.Method != http.MethodHead && !q.DryRun && !strings.HasPrefix(r.URL.Path, inquiriesPath)
	return q
}

func refusing(err error) operation {
	return func(*call) (wire.Reply, error) { return wire.Reply{}, err }
}

// Answer executes the request. After an error reply the organization and the account may contain a partial change, which the
// caller must discard.
func (q *Request) Answer(org *Organization, account *aws.Account, now clock.Clock) wire.Reply {
	if q.Service == "sso" {
		return q.signIn(org, now.Now)
	}
	caller, err := q.authenticate(org, now.Now)
	if err != nil {
		return q.Fail(err)
	}
	reply, err := q.operation(&call{q, now, org, account, caller})
	if err != nil {
		return q.Fail(err)
	}
	return reply
}

// fault is an error reply from the service.
type fault struct {
	status int
	reason string
}

func (f *fault) Error() string { return f.reason }

func refuse(status int, format string, args ...any) error {
	return &fault{status, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse(http.StatusBadRequest, format, args...) }

func notFound(format string, args ...any) error { return refuse(http.StatusNotFound, format, args...) }

// Fail converts an error to a reply in the service's format. It omits the id, which the SDK reads only as a string and the
// OpenAPI document allows only as a number.
func (q *Request) Fail(err error) wire.Reply {
	f := &fault{http.StatusInternalServerError, err.Error()}
	errors.As(err, &f)
	if q.Service == "sso" {
		return tokenError(f.status, "server_error", f.reason)
	}
	api, prefix, number := clustersAPI, "CLUSTERS-MGMT-", strconv.Itoa(f.status)
	if strings.HasPrefix(q.http.URL.Path, accountsAPI) {
		api, prefix = accountsAPI, "ACCT-MGMT-"
	}
	var details []versionGate
	if gated, ok := errors.AsType[*gateFault](err); ok {
		details = gated.missing
	}
	return jsonReply(f.status, struct {
		Code    string        `json:"code"`
		Details []versionGate `json:"details,omitempty"`
		Href    string        `json:"href"`
		Kind    string        `json:"kind"`
		Reason  string        `json:"reason"`
	}{prefix + number, details, api + "/errors/" + number, "Error", f.reason})
}

func jsonReply[T any](status int, body T) wire.Reply {
	raw, _ := json.Marshal(body) // The bodies are plain data, which always encodes.
	return wire.Reply{Status: status, Body: raw, Header: http.Header{"Content-Type": {"application/json"}, "X-Operation-Id": {wire.UUID()}}}
}

func ok[T any](body T) (wire.Reply, error) { return jsonReply(http.StatusOK, body), nil }

func created[T any](body T) (wire.Reply, error) { return jsonReply(http.StatusCreated, body), nil }

func noContent() (wire.Reply, error) {
	return wire.Reply{Status: http.StatusNoContent, Header: http.Header{"X-Operation-Id": {wire.UUID()}}}, nil
}

// decode reads the request's body, and rejects properties that T does not have.
func decode[T any](c *call) (T, error) {
	var body T
	err := decodeOver(c, &body)
	return body, err
}

func decodeOver[T any](c *call, into *T) error {
	if !json.Valid(c.body) {
		return invalid("The request body isn't valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return invalid("Can't read the request body: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// differs reports whether a PATCH sets a value that differs from the current one.
func differs(given, current string) bool { return given != "" && given != current }

func setDiffers(given, current []string) bool {
	return given != nil && !slices.Equal(slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(current)))
}

func (c *call) integer(name string, fallback int) (int, error) {
	if !c.query.Has(name) {
		return fallback, nil
	}
	value, err := strconv.Atoi(c.query.Get(name))
	if err != nil {
		return 0, invalid("Value '%s' isn't valid for the '%s' parameter", c.query.Get(name), name)
	}
	return value, nil
}
