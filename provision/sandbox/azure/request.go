package azure

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/pki"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/kube"
)

const pageSize = 10

type operation func(*call) (wire.Reply, error)

// Request is an HTTP request that has been parsed far enough to be logged.
type Request struct {
	wire.Call
	http      *http.Request
	body      []byte
	query     url.Values
	cloudName string
	route     route
	// id is the path with its fixed words in canonical case. names are the other segments.
	id    string
	names []string
	// scope is the part of the path that an authorization call is about.
	scope string
}

// call is a Request being answered.
type call struct {
	*Request
	*cloud
	clock.Clock
	clouds    *Clouds
	fleet     *kube.Fleet
	authority *pki.Authority
	caller    claims
}

// Parse finds the operation for a request. The host must be one for which Serves is true.
func Parse(r *http.Request, host string, body []byte) *Request {
	q := &Request{http: r, body: body, query: r.URL.Query()}
	q.cloudName, q.Service = locate(host)
	q.resolve(routesOf(q.Service))
	q.Action = q.route.action
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead || strings.HasPrefix(q.Action, "List") ||
		q.Action == "CheckStorageAccountName"
	q.Mutating = !reads && q.Service != loginService
	return q
}

// Answer executes the request. After an error reply the clouds may contain a partial change, which the caller must discard.
// The authority signs the clusters' client certificates.
func (q *Request) Answer(clouds *Clouds, fleet *kube.Fleet, authority *pki.Authority, now clock.Clock) wire.Reply {
	c := &call{Request: q, cloud: clouds.ByName[q.cloudName], Clock: now, clouds: clouds, fleet: fleet, authority: authority}
	var err error
	switch q.Service {
	case armService:
		err = c.authorizeARM()
	case graphService:
		err = c.authorizeGraph()
	case vaultService:
		err = c.authorizeVault()
	}
	if err == nil && q.route.operation == nil {
		err = q.unknown()
	}
	if err != nil {
		return q.Fail(err)
	}
	reply, err := q.route.operation(c)
	if err != nil {
		return q.Fail(err)
	}
	return reply
}

func (q *Request) unknown() error {
	return invalid("InvalidResourceType", "The sandbox does not serve %s %s.", q.http.Method, q.http.URL.Path)
}

// fault is an error reply from a service, or the error of a failed operation.
type fault struct {
	status  int
	Code    string      `json:"code"`
	Message string      `json:"message"`
	Target  string      `json:"target,omitempty"`
	Inner   *innerError `json:"innererror,omitempty"`
}

func (f *fault) Error() string { return f.Message }

func refuse(status int, code, format string, args ...any) error {
	return &fault{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(code, format string, args ...any) error {
	return refuse(http.StatusBadRequest, code, format, args...)
}

func faultOf(err error) *fault {
	if err == nil {
		return nil
	}
	f := &fault{status: http.StatusInternalServerError, Code: "InternalServerError", Message: err.Error()}
	errors.As(err, &f)
	return f
}

// Fail converts an error to a reply in the service's format.
func (q *Request) Fail(err error) wire.Reply {
	f := faultOf(err)
	if q.Service == loginService {
		return jsonReply(f.status, map[string]string{"error": f.Code, "error_description": f.Message})
	}
	reply := jsonReply(f.status, map[string]*fault{"error": f})
	if f.Code == mfaRequired {
		reply.Header.Set("WWW-Authenticate", q.challenge())
	} else if q.Service == vaultService && f.status == http.StatusUnauthorized {
		reply.Header.Set("WWW-Authenticate", q.vaultChallenge())
	}
	return reply
}

func emptyReply(status int) wire.Reply {
	id := wire.UUID()
	return wire.Reply{Status: status, Header: http.Header{"X-Ms-Request-Id": {id}, "Request-Id": {id}}}
}

func jsonReply[T any](status int, body T) wire.Reply {
	reply := emptyReply(status)
	reply.Body = encode(body)
	reply.Header.Set("Content-Type", "application/json; charset=utf-8")
	return reply
}

func encode[T any](value T) json.RawMessage {
	raw, _ := json.Marshal(value) // The values are plain data, which always encodes.
	return raw
}

func ok[T any](body T) (wire.Reply, error) { return jsonReply(http.StatusOK, body), nil }

func noContent() (wire.Reply, error) { return emptyReply(http.StatusNoContent), nil }

func putStatus(existed bool) int {
	if existed {
		return http.StatusOK
	}
	return http.StatusCreated
}

// decode merges the request's body into a value, and rejects unknown properties.
func (c *call) decode(into any) error {
	code := "InvalidRequestContent"
	if c.Service == graphService {
		code = graphBadRequest
	}
	if !json.Valid(c.body) {
		return invalid(code, "The request content is not JSON.")
	}
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return invalid(code, "The request content could not be read: %s.", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

type list[T any] struct {
	Value    []T    `json:"value"`
	NextLink string `json:"nextLink,omitempty"`
}

func page[T any](c *call, items []T, size int) (wire.Reply, error) {
	items, start := visible(c, items), 0
	if token := c.query.Get("$skipToken"); token != "" {
		raw, _ := base64.RawURLEncoding.DecodeString(token) // A token that does not decode fails the next check.
		number, err := strconv.ParseUint(string(raw), 10, 16)
		if err != nil {
			return wire.Reply{}, invalid("InvalidSkipToken", "The skip token is not valid.")
		}
		start = min(int(number), len(items))
	}
	end := min(start+size, len(items))
	out := list[T]{Value: append([]T{}, items[start:end]...)}
	if end < len(items) {
		query := c.http.URL.Query()
		query.Set("$skipToken", base64.RawURLEncoding.EncodeToString([]byte(strconv.Itoa(end))))
		out.NextLink = c.environment().url(armService) + c.http.URL.EscapedPath() + "?" + query.Encode()
	}
	return ok(out)
}

// equality reads a $filter of the form: field eq 'value'.
func equality(filter string) (field, value string) {
	field, value, _ = strings.Cut(strings.TrimSpace(filter), " eq ")
	if len(value) < 2 || value[0] != '\'' || strings.IndexByte(value[1:], '\'') != len(value)-2 {
		return "", ""
	}
	return field, value[1 : len(value)-1]
}
