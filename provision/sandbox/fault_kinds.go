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

// FaultKind is one way in which a request can fail.
type FaultKind struct {
	Name, Does string
	// Seconds is the default duration, for a kind that has one.
	Seconds float64

	// appliesTo is nil if the kind applies to every request.
	appliesTo func(wire.Call) bool
	// instead replies without calling the service. afterwards replaces the reply after the service has acted.
	instead, afterwards func(injection, exchange) wire.Reply
	// within alters the world, and then calls the service.
	within func(injection, exchange, *world, clock.Clock) wire.Reply
	// staleWorld returns a temporary, out-of-date world that answers the request first.
	staleWorld func(e exchange, past, present *world) (*world, error)
	delivery   delivery
}

// delivery says how much of a reply reaches the client.
type delivery int

const (
	whole delivery = iota
	truncated
	dropped
	withheld
)

// FaultKinds lists every kind of fault.
func FaultKinds() []FaultKind { return slices.Clone(faultKinds) }

var faultKinds = []FaultKind{
	{Name: "throttle", Does: "the service's own throttling error, with Retry-After", Seconds: 1, instead: throttle},
	{Name: "error", Does: "a server error", instead: failWith(wire.Unavailable, "The service is unavailable.")},
	{Name: "late-error", Does: "a server error, after the request has taken effect",
		afterwards: failWith(wire.Unavailable, "The service is unavailable.")},
	{Name: "lose-request", Does: "the connection drops before the request arrives", instead: noReply, delivery: dropped},
	{Name: "lose-reply", Does: "the request takes effect, and the connection drops", delivery: dropped},
	{Name: "cut-reply", Does: "the request takes effect, and half of the reply arrives", delivery: truncated},
	{Name: "hang", Does: "the request takes effect, and no reply ever comes", delivery: withheld},
	{Name: "html", Does: "a proxy answers with a page, 502 by default", instead: proxyPage},
	{Name: "empty", Does: "a proxy answers with no body, 500 by default", instead: emptyBody},
	{Name: "stale", Does: "reads return out-of-date data", Seconds: 10, staleWorld: pastWorld,
		appliesTo: func(c wire.Call) bool { return !c.Mutating && !c.DryRun && !c.Objects && !isSignIn(c) }},
	{Name: "lag", Does: "IAM, EC2, Graph, OCM's use of IAM and a new Azure group reject a write that depends on a recent change",
		Seconds: 10, staleWorld: laggingWorld,
		appliesTo: func(c wire.Call) bool {
			return c.Mutating && slices.Contains([]string{"iam", "ec2", "graph", "ocm"}, c.Service) ||
				slices.Contains([]string{"PutVirtualNetwork", "PutRouteTable", "PutSecurityGroup"}, c.Action)
		}},
	{Name: "short-tokens", Does: "new OCM and Azure tokens expire early", Seconds: 300, appliesTo: isSignIn, within: shortenTokens},
	{Name: "expired", Does: "the credentials have expired", instead: failWith(wire.Expired, "The credentials have expired.")},
	{Name: "deny", Does: "the caller lacks the permission", instead: failWith(wire.Denied, "The caller is not authorized to do this.")},
	{Name: "echo", Does: "the request is refused with an error that quotes it, credentials included", instead: echo},
	{Name: "fail-install", Does: "a cluster is accepted, and its install fails", within: failInstall,
		appliesTo: func(c wire.Call) bool { return c.Mutating && (c.Action == "CreateCluster" || c.Action == "PutCluster") }},
	{Name: "limited-support", Does: "OCM reports every installed cluster as in limited support, with --message as the reason",
		within: limitSupport, appliesTo: func(c wire.Call) bool {
			return c.Service == "ocm" &&
				slices.Contains([]string{"GetCluster", "ListClusters", "GetClusterStatus", "ListLimitedSupportReasons"}, c.Action)
		}},
}

func isSignIn(c wire.Call) bool { return c.Service == "sso" || c.Service == "login" }

func failWith(failure wire.Failure, message string) func(injection, exchange) wire.Reply {
	return func(m injection, e exchange) wire.Reply { return e.Refuse(failure, cmp.Or(m.message, message)) }
}

func throttle(m injection, e exchange) wire.Reply {
	reply := e.Refuse(wire.Throttled, cmp.Or(m.message, "Rate exceeded."))
	reply.Header.Set("Retry-After", strconv.Itoa(int(math.Ceil(m.Seconds))))
	return reply
}

func noReply(injection, exchange) wire.Reply { return wire.Reply{} }

func proxyPage(m injection, _ exchange) wire.Reply {
	status := cmp.Or(m.status, http.StatusBadGateway)
	return wire.Reply{Status: status, Header: http.Header{"Content-Type": {"text/html"}},
		Body: fmt.Appendf(nil, "<html><body><h1>%s</h1></body></html>\n", cmp.Or(m.message, http.StatusText(status)))}
}

func emptyBody(m injection, _ exchange) wire.Reply {
	return wire.Reply{Status: cmp.Or(m.status, http.StatusInternalServerError), Header: http.Header{"Content-Type": {"application/json"}}}
}

func echo(m injection, e exchange) wire.Reply {
	return e.Refuse(wire.Invalid, fmt.Sprintf("%s %s %s %s", cmp.Or(m.message, "Cannot use this request:"),
		e.header.Get("Authorization"), e.header.Get("X-Amz-Security-Token"), e.body))
}

func shortenTokens(m injection, e exchange, w *world, now clock.Clock) wire.Reply {
	before := w.OCM.TokenLife
	w.OCM.TokenLife, w.Gov.OCM.TokenLife, w.Azure.TokenLife = m.time(), m.time(), m.time()
	defer func() { w.OCM.TokenLife, w.Gov.OCM.TokenLife, w.Azure.TokenLife = before, before, 0 }()
	return e.answer(w, now)
}

func failInstall(m injection, e exchange, w *world, now clock.Clock) wire.Reply {
	code := "OCM3999"
	if e.Service == "arm" {
		code = "DeploymentFailed"
	}
	w.failNextInstall(code, cmp.Or(m.message, "The cluster could not be installed."))
	return e.answer(w, now)
}

func limitSupport(m injection, e exchange, w *world, now clock.Clock) wire.Reply {
	limit := func(reason string) {
		for _, p := range w.partitions() {
			p.OCM.LimitSupport(reason)
		}
	}
	limit(cmp.Or(m.message, "The cluster's monitoring cannot reach Red Hat"))
	defer limit("")
	return e.answer(w, now)
}
