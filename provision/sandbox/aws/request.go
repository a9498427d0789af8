package aws

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// fault is an error reply from a service.
type fault struct {
	status        int
	code, message string
}

func (f *fault) Error() string { return f.code + ": " + f.message }

func refuse(status int, code, format string, args ...any) error {
	return &fault{status, code, fmt.Sprintf(format, args...)}
}

func invalid(code, format string, args ...any) error {
	return refuse(http.StatusBadRequest, code, format, args...)
}

// protocol is how one service reads requests and writes replies.
type protocol interface {
	// action names the operation that a request asks for.
	action(*Request) string
	answer(*call) (wire.Reply, error)
	refusal(*Request, *fault) wire.Reply
	// unknownKey returns the error for an access key that does not belong to the account.
	unknownKey() error
}

var protocols = map[string]protocol{
	"sts":            stsProtocol,
	"iam":            iamProtocol,
	"kms":            kmsProtocol,
	"ec2":            ec2Protocol{},
	"s3":             s3Protocol{},
	"secretsmanager": secretsProtocol,
	"servicequotas":  quotasProtocol,
	"pricing":        pricingProtocol,
}

// Request is an HTTP request that has been parsed far enough to be logged.
type Request struct {
	wire.Call
	// Denied reports whether a fault would deny a call, so that a simulation can agree with it.
	Denied func(wire.Call) bool

	http     *http.Request
	body     []byte
	form     url.Values
	id       string
	protocol protocol
	// keyID and regionName come from the signature's credential scope.
	keyID, regionName string
	// issuer is the account that the key is checked against.
	issuer *Account
}

// call is a Request being answered.
type call struct {
	*Request
	clock.Clock
	account *Account
	region  Region
	network *network
}

var credentialScope = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]*)/\d{8}/([^/]*)/([^/]+)/aws4_request,`)

// Signed reports whether a request carries an AWS signature.
func Signed(r *http.Request) bool { return credentialScope.MatchString(r.Header.Get("Authorization")) }

// Parse finds the service and the operation that a request is for.
func Parse(r *http.Request, body []byte) *Request {
	q := &Request{http: r, body: body, form: r.URL.Query(), id: wire.UUID(), protocol: stsProtocol}
	q.Service = "unknown"
	if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
		q.keyID, q.regionName, q.Service = scope[1], scope[2], scope[3]
	}
	if q.Service != "s3" && strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		// A parameter that does not parse is omitted, and is reported later as missing.
		q.form, _ = url.ParseQuery(string(body))
	}
	if p, ok := protocols[q.Service]; ok {
		q.protocol = p
	} else if r.Header.Get("X-Amz-Target") != "" {
		q.protocol = jsonProtocol{}
	}
	q.Action = q.protocol.action(q)
	q.Mutating = q.Action != "" && !readAction.MatchString(q.Action) && q.form.Get("DryRun") != "true"
	q.Storage = q.Service == "s3"
	q.Objects = q.Storage && strings.Contains(q.Action, "Object")
	return q
}

var readAction = regexp.MustCompile(`^(Get|List|Describe|Head|Simulate)`)

// SignIn sets the account that the request's access key is checked against. It may differ from the account that answers.
func (q *Request) SignIn(account *Account) { q.issuer = account }

// Answer executes the request. After an error reply the account may contain a partial change, which the caller must discard.
func (q *Request) Answer(account *Account, now clock.Clock) wire.Reply {
	region, known := account.Region(q.regionName)
	q.issuer = cmp.Or(q.issuer, account)
	_, issued := q.issuer.KeyOwner(q.keyID)
	switch {
	case !Signed(q.http):
		return q.Fail(refuse(http.StatusForbidden, "MissingAuthenticationToken", "Request is missing Authentication Token"))
	case protocols[q.Service] == nil:
		return q.Fail(invalid("UnknownOperationException", "The sandbox has no service named %s.", q.Service))
	// AWS answers in the same way for a region that the account has not enabled.
	case q.keyID != AccessKeyID && !issued || !known:
		return q.Fail(q.protocol.unknownKey())
	}
	c := &call{q, now, account, region, account.Networks[region.Name]}
	if err := c.authorize(); err != nil {
		return q.Fail(err)
	}
	reply, err := q.protocol.answer(c)
	if err != nil {
		return q.Fail(err)
	}
	return reply
}

// Fail converts an error to a reply in the service's format.
func (q *Request) Fail(err error) wire.Reply {
	f := &fault{http.StatusInternalServerError, "InternalFailure", err.Error()}
	errors.As(err, &f)
	return q.protocol.refusal(q, f)
}

func (q *Request) reply(status int, contentType string, body []byte) wire.Reply {
	header := http.Header{}
	if q.Service == "s3" {
		header.Set("X-Amz-Request-Id", q.id)
	} else {
		header.Set("X-Amzn-Requestid", q.id)
	}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	return wire.Reply{Status: status, Header: header, Body: body}
}
