package reliability

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// These tests use the simulated clock, so they measure round trips and waits, and never the machine's speed.
const roundTrip = 100 * time.Millisecond

// timeRoles returns the duration and the requests of an apply and a destroy of a managed HCP RoleConfig.
func (w *world) timeRoles() (took [2]time.Duration, requests [2][]sandbox.Request) {
	s := roleConfigOf("product: rosa-hcp")
	for i, operate := range []func(){
		func() { w.Expect(w.Apply(s), state.PhaseReady) },
		func() { w.Expect(w.Destroy("c"), state.PhaseDestroyed) },
	} {
		time.Sleep(time.Hour)
		w.restart()
		began := time.Now()
		operate()
		took[i], requests[i] = time.Since(began), w.requests(func(r sandbox.Request) bool { return !r.Time.Before(began) })
	}
	return took, requests
}

func TestRolesAreCreatedAndDeletedInFewRoundTrips(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		took, requests := openWorld(t, t.TempDir(), sandbox.Options{Speed: instant, Latency: roundTrip}).timeRoles()
		// The first round trip of each operation renews the token.
		got := fmt.Sprintf("apply: %d round trips, %d requests; destroy: %d, %d",
			took[0]/roundTrip, len(requests[0]), took[1]/roundTrip, len(requests[1]))
		if want := "apply: 7 round trips, 45 requests; destroy: 8, 51"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

// limit reports whether a request is allowed now, given the times of the earlier requests.
type limit func(before []time.Time) bool

// soonest returns how long the requests take if each is sent as soon as the limit allows. It adds the round
// trips that no client can overlap with them: the token, the sign-in and the last reply.
func (l limit) soonest(requests int) time.Duration {
	var admitted []time.Time
	for len(admitted) < requests {
		if l(admitted) {
			admitted = append(admitted, time.Now())
		} else {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return time.Since(admitted[0]) + 3*roundTrip
}

// limited is a transport that throttles the IAM requests that exceed its limit.
type limited struct {
	next   http.RoundTripper
	admits limit

	mu       sync.Mutex
	admitted []time.Time
}

func (l *limited) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.Contains(r.Header.Get("Authorization"), "/iam/") {
		return l.next.RoundTrip(r)
	}
	l.mu.Lock()
	admit := l.admits(l.admitted)
	if admit {
		l.admitted = append(l.admitted, time.Now())
	}
	l.mu.Unlock()
	if admit {
		return l.next.RoundTrip(r)
	}
	time.Sleep(roundTrip)
	const refusal = `<ErrorResponse><Error><Type>Sender</Type><Code>Throttling</Code>` +
		`<Message>Rate exceeded</Message></Error></ErrorResponse>`
	body := io.NopCloser(bytes.NewBufferString(refusal))
	return &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{}, Body: body, Request: r}, r.Body.Close()
}

// tenASecond has two ways to enforce ten requests a second, because AWS does not document which one IAM uses.
var tenASecond = map[string]limit{
	"in any second": func(before []time.Time) bool {
		return len(before) < 10 || time.Since(before[len(before)-10]) >= time.Second
	},
	"from a bucket": func(before []time.Time) bool {
		for i, at := range before {
			if time.Duration(len(before)-i-9)*time.Second/10 > time.Since(at) {
				return false
			}
		}
		return true
	},
}

func TestAThrottledIAMIsUsedNearlyToItsLimit(t *testing.T) {
	t.Parallel()
	needed := [2]int{35, 40}
	for name, admits := range tenASecond {
		simulated(t, name, func(t *testing.T) {
			w := openWorld(t, t.TempDir(), sandbox.Options{Speed: instant, Latency: roundTrip})
			w.transport = &limited{next: w.transport, admits: admits}
			took, _ := w.timeRoles()
			for i, operation := range []string{"apply", "destroy"} {
				least := admits.soonest(needed[i])
				figure := fmt.Sprintf("%s: %.2f s, which is %.2f times the %.1f s that its %d requests to IAM need", operation,
					took[i].Seconds(), took[i].Seconds()/least.Seconds(), least.Seconds(), needed[i])
				if printFigure(t, figure); took[i] > least*13/10 {
					t.Error(figure)
				}
			}
		})
	}
}

func TestAReadyClusterIsNoticedSoon(t *testing.T) {
	t.Parallel()
	for _, speed := range []string{"1", "13"} {
		simulated(t, speed, func(t *testing.T) {
			options := sandbox.Options{Speed: flowtest.Must(sandbox.ParseSpeed(speed)), Latency: roundTrip}
			w := openWorld(t, t.TempDir(), options)
			w.Expect(w.Apply(parse("product: osd\nregion: us-east-2")), state.PhaseReady)
			created := w.requests(func(r sandbox.Request) bool { return r.Action == "CreateCluster" })[0].Time
			polls := w.requests(func(r sandbox.Request) bool { return r.Action == "GetCluster" })
			// In the worst case the cluster becomes ready just after a poll, and the reply to the next poll shows it.
			var share float64
			var longest time.Duration
			for i := 1; i < len(polls); i++ {
				late, waited := polls[i].Time.Add(roundTrip).Sub(polls[i-1].Time), polls[i-1].Time.Sub(created)
				if longest = max(longest, late); waited >= 15*time.Second {
					share = max(share, late.Seconds()/waited.Seconds())
				}
			}
			printFigure(t, fmt.Sprintf("%d polls; at worst %.1f%% of the time waited, and %s", len(polls), 100*share, longest))
			if len(polls) < 20 || share > 0.05 || longest > 15*time.Second {
				t.Errorf("of %d polls, one came %.1f%% late, and one %s", len(polls), 100*share, longest)
			}
		})
	}
}
