package reliability

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

var errReset = errors.New("connection reset by peer")

// mishap is something that happens to a process at one of its requests.
type mishap string

const (
	killed     mishap = "is killed"
	shortPause mishap = "pauses briefly"
	longPause  mishap = "pauses beyond its lease"
	// slowed delays the request for less than the margin of a lease.
	slowed  mishap = "is slowed"
	dropped mishap = "loses a request or reply"
	// The last three happen only at requests to the storage.
	lateWrite mishap = "abandons a write that arrives later"
	unheard   mishap = "gets no reply"
	cutOff    mishap = "cannot reach the storage"
)

// process is one command on a machine with an empty state directory. As a RoundTripper, it is that machine's network.
//
// A goroutine cannot be frozen, so a paused process gets no replies and sends nothing to the storage. A request to a cloud
// is sent once the client has handed it over. That leaves out only the window that docs/safety.md describes.
type process struct {
	race *contest
	name string
	// luck scales the chance of a mishap.
	luck float64
	// alive ends with a kill.
	alive context.Context
	kill  context.CancelFunc

	// The race's turn guards the rest.
	wakes, reconnects time.Time
	// The referee sets these: the process has added records to the journal, and has recorded this end.
	recorded bool
	ended    state.Phase
}

// suffer decides whether a mishap happens at this point, and starts it if it lasts.
func (p *process) suffer(write bool, choices ...mishap) (m mishap) {
	r := p.race
	defer r.takeTurn()()
	chance := p.luck / 300
	if write {
		chance = p.luck / 15
	}
	if r.dice.Float64() >= chance || p.alive.Err() != nil || time.Now().Before(p.wakes) {
		return ""
	}
	switch m = choices[r.dice.IntN(len(choices))]; m {
	case killed:
		p.kill()
	case shortPause:
		p.wakes = time.Now().Add(r.between(time.Second, leaseLapses))
	case longPause:
		p.wakes = time.Now().Add(r.between(leaseLapses, 4*time.Minute))
	case cutOff:
		p.reconnects = time.Now().Add(r.between(time.Second, time.Minute))
	}
	r.note(p, "%s", m)
	r.mishaps[m]++
	return m
}

// awake waits for the end of a pause, and reports whether the process can reach the storage then.
func (p *process) awake() (connected bool) {
	for {
		done := p.race.takeTurn()
		wakes, reconnects := p.wakes, p.reconnects
		if done(); !time.Now().Before(wakes) {
			return !time.Now().Before(reconnects)
		}
		time.Sleep(time.Until(wakes))
	}
}

func (p *process) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body = flowtest.Must(io.ReadAll(request.Body))
		flowtest.Must(0, request.Body.Close())
	}
	ctx, r := request.Context(), p.race
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// What has left the machine arrives, whatever the sender does afterwards.
	request = request.Clone(context.WithoutCancel(ctx))
	before, after := []mishap{killed, shortPause, longPause, slowed, dropped}, []mishap{killed, shortPause, longPause, longPause, dropped}
	_, inStorage := storageKey(request.URL.Path)
	if inStorage {
		before, after = append(before, lateWrite, lateWrite, cutOff), append(after, unheard, cutOff)
	}

	m := p.suffer(inStorage && request.Method != http.MethodGet, before...)
	if inStorage && !p.awake() || p.alive.Err() != nil || m == dropped {
		return nil, errReset
	}
	switch m {
	case lateWrite:
		r.running.Go(func() {
			r.wait(2 * time.Minute)
			_, _, _ = r.deliver(p, request, body, true) //nolint:bodyclose // The reply is in memory.
		})
		return nil, errReset
	case slowed:
		r.wait(7 * time.Second)
	}
	reply, write, err := r.deliver(p, request, body, false)

	m = p.suffer(write, after...)
	if time.Sleep(roundTrip); m == unheard {
		<-ctx.Done()
	}
	// A process that wakes may find the reply before it finds that its deadline has passed, so the context is not checked.
	if p.awake(); p.alive.Err() != nil || m == dropped || m == unheard {
		return nil, errReset
	}
	return reply, err
}

// deliver has the sandbox answer a request, and tells the referee if the sandbox counts it as a write.
func (r *contest) deliver(p *process, request *http.Request, body []byte, late bool) (_ *http.Response, write bool, _ error) {
	defer r.takeTurn()()
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	if r.tamper != nil {
		r.tamper(request)
	}
	r.received.Store(nil)
	reply, err := r.network.Transport().RoundTrip(request)
	if err != nil {
		return nil, false, err
	}
	text, err := io.ReadAll(reply.Body)
	flowtest.Must(0, errors.Join(err, reply.Body.Close()))
	reply.Body = io.NopCloser(bytes.NewReader(text))
	received := r.received.Load()
	if received.Mutating {
		r.saw(p, *received, body, reply.StatusCode, late)
	}
	return reply, received.Mutating, nil
}
