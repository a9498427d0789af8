package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// FaultKind is one way for a request to go wrong.
type FaultKind struct {
	Name, Does string
	// Seconds is the length of time that it works with by default, if it has one.
	Seconds float64

	// suits is nil if it can befall any request.
	suits func(wire.Call) bool
	// instead replies in the service's place, and afterwards once the service has acted.
	instead, afterwards func(mishap, exchange) wire.Reply
	// within has the service answer in a world that it has altered.
	within func(mishap, exchange, *world, clock.Clock) wire.Reply
	// looksBack gives a world to ask first, and then to throw away.
	looksBack func(e exchange, past, present *world) (*world, error)
	delivery  delivery
}

// delivery is what becomes of a reply on its way.
type delivery int

const (
	whole delivery = iota
	halved
	dropped
	withheld
)

// FaultKinds lists them all.
func FaultKinds() []FaultKind { return slices.Clone(faultKinds) }

var faultKinds = []FaultKind{
	{Name: "throttle", Does: "the service's own throttling error, with Retry-After", Seconds: 1, instead: throttle},
	{Name: "error", Does: "a server error", instead: troubled(wire.Unavailable, "The service is unavailable.")},
	{Name: "late-error", Does: "a server error, after the request has taken effect", afterwards: troubled(wire.Unavailable, "The service is unavailable.")},
	{Name: "lose-request", Does: "the connection drops before the request arrives", instead: nothing, delivery: dropped},
	{Name: "lose-reply", Does: "the request takes effect, and the connection drops", delivery: dropped},
	{Name: "cut-reply", Does: "the request takes effect, and half of the reply arrives", delivery: halved},
	{Name: "hang", Does: "the request takes effect, and no reply ever comes", delivery: withheld},
	{Name: "html", Does: "a proxy answers with a page, 502 by default", instead: proxyPage},
	{Name: "empty", Does: "a proxy answers with no body, 500 by default", instead: emptyBody},
	{Name: "stale", Does: "reads show the past", Seconds: 10, looksBack: thePast,
		suits: func(c wire.Call) bool { return !c.Mutating && !c.DryRun && !signsIn(c) }},
	{Name: "lag", Does: "IAM, EC2, Graph, OCM's use of IAM and a new Azure group refuse a write that the past would not allow",
		Seconds: 10, looksBack: laggingPart,
		suits: func(c wire.Call) bool {
			return c.Mutating && slices.Contains([]string{"iam", "ec2", "graph", "ocm"}, c.Service) ||
				slices.Contains([]string{"PutVirtualNetwork", "PutRouteTable", "PutSecurityGroup"}, c.Action)
		}},
	{Name: "short-tokens", Does: "new OCM and Azure tokens expire early", Seconds: 300, suits: signsIn, within: shortenTokens},
	{Name: "expired", Does: "the credentials have expired", instead: troubled(wire.Expired, "The credentials have expired.")},
	{Name: "deny", Does: "the caller lacks the permission", instead: troubled(wire.Denied, "The caller is not authorized to do this.")},
	{Name: "echo", Does: "the request is refused with an error that quotes it, credentials included", instead: echo},
	{Name: "fail-install", Does: "a cluster is accepted, and its install fails", within: failInstall,
		suits: func(c wire.Call) bool { return c.Mutating && (c.Action == "CreateCluster" || c.Action == "PutCluster") }},
}

func signsIn(c wire.Call) bool { return c.Service == "sso" || c.Service == "login" }

func troubled(trouble wire.Trouble, message string) func(mishap, exchange) wire.Reply {
	return func(m mishap, e exchange) wire.Reply { return e.Refuse(trouble, cmp.Or(m.message, message)) }
}

func throttle(m mishap, e exchange) wire.Reply {
	reply := e.Refuse(wire.Throttled, cmp.Or(m.message, "Rate exceeded."))
	reply.Header.Set("Retry-After", strconv.Itoa(int(math.Ceil(m.Seconds))))
	return reply
}

func nothing(mishap, exchange) wire.Reply { return wire.Reply{} }

func proxyPage(m mishap, _ exchange) wire.Reply {
	status := cmp.Or(m.status, http.StatusBadGateway)
	return wire.Reply{Status: status, Header: http.Header{"Content-Type": {"text/html"}},
		Body: fmt.Appendf(nil, "<html><body><h1>%s</h1></body></html>\n", cmp.Or(m.message, http.StatusText(status)))}
}

func emptyBody(m mishap, _ exchange) wire.Reply {
	return wire.Reply{Status: cmp.Or(m.status, http.StatusInternalServerError), Header: http.Header{"Content-Type": {"application/json"}}}
}

func echo(m mishap, e exchange) wire.Reply {
	return e.Refuse(wire.Invalid, fmt.Sprintf("%s %s %s %s", cmp.Or(m.message, "Cannot use this request:"),
		e.header.Get("Authorization"), e.header.Get("X-Amz-Security-Token"), e.body))
}

func shortenTokens(m mishap, e exchange, w *world, now clock.Clock) wire.Reply {
	before := w.OCM.TokenLife
	w.OCM.TokenLife, w.Gov.OCM.TokenLife, w.Azure.TokenLife = m.time(), m.time(), m.time()
	defer func() { w.OCM.TokenLife, w.Gov.OCM.TokenLife, w.Azure.TokenLife = before, before, 0 }()
	return e.answer(w, now)
}

func failInstall(m mishap, e exchange, w *world, now clock.Clock) wire.Reply {
	code := "OCM3999"
	if e.Service == "arm" {
		code = "DeploymentFailed"
	}
	w.doom(code, cmp.Or(m.message, "The cluster could not be installed."))
	return e.answer(w, now)
}
