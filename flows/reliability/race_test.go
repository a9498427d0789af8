package reliability

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

var raceSeeds = flag.Int("race-seeds", 25, "with -full, how many races to run for each product and storage")

func TestThreePeopleRaceOnSharedState(t *testing.T) {
	t.Parallel()
	var races, operations, takeovers, ends, mishaps atomic.Int64
	t.Cleanup(func() {
		printFigure(t, fmt.Sprintf("%d races, %d operations, %d mishaps, %d takeovers, %d successes checked",
			races.Load(), operations.Load(), mishaps.Load(), takeovers.Load(), ends.Load()))
	})
	for i, specs := range []rivals{hcpRivals, aroRivals} {
		for j, at := range []state.Location{teamState, teamBlobs} {
			checker := newReferee(t, specs, at)
			for n := range sampleOrFull(1, *raceSeeds) {
				seed := *firstSeed + uint64(1000*(2*i+j)+n+j)
				simulated(t, fmt.Sprintf("%s/%s/seed %d", specs.specs[0].Product, at.Service, seed), func(t *testing.T) {
					r := newContest(t, checker, at, seed)
					if r.play(10); len(r.fouls) == 0 {
						r.finish()
					}
					if len(r.fouls) > 0 || r.started < 10 {
						t.Errorf("after %d operations:\n%s\n\n%s", r.started, strings.Join(r.fouls, "\n"), strings.Join(r.story, "\n"))
					}
					races.Add(1)
					operations.Add(int64(r.started))
					takeovers.Add(int64(r.takeovers))
					ends.Add(int64(r.ends))
					for _, count := range r.mishaps {
						mishaps.Add(int64(count))
					}
				})
			}
		}
	}
}

// gated holds all requests until a channel is closed.
type gated struct {
	next http.RoundTripper
	open <-chan struct{}
}

func (g gated) RoundTrip(request *http.Request) (*http.Response, error) {
	<-g.open
	return g.next.RoundTrip(request)
}

func TestAPlanDoesNotBlameTheSpecForWhatAnotherProcessHasJustCreated(t *testing.T) {
	t.Parallel()
	for _, at := range []*state.Location{nil, &teamState} {
		simulate(t, func(t *testing.T) {
			w, s := newWorld(t), subject{spec: hcpRivals.specs[0], shared: at}
			w.prepare(s)
			slow, applied, planned := *w.Runner, make(chan struct{}), make(chan error)
			slow.Products = w.productsOver(gated{w.transport, applied})
			go func() {
				_, err := flows.Passed(slow.Preview(t.Context(), s.spec))
				planned <- err
			}()
			synctest.Wait()
			w.Expect(w.Apply(s.spec), state.PhaseReady)
			close(applied)
			w.Mentions(fmt.Sprint(<-planned), "another shiftwiz process changed c in the meantime")
		})
	}
}

func TestTheRaceFailsIfTheStorageIgnoresConditions(t *testing.T) {
	t.Parallel()
	checker, caught := newReferee(t, aroRivals, teamState), false
	// Most seeds show it.
	for seed := uint64(0); seed < 30 && !caught; seed++ {
		simulate(t, func(t *testing.T) {
			r := newContest(t, checker, teamState, seed)
			r.tamper = func(request *http.Request) {
				if _, inStorage := storageKey(request.URL.Path); inStorage {
					request.Header.Del("If-Match")
				}
			}
			r.play(10)
			caught = strings.Contains(strings.Join(r.fouls, "\n"), "a second writer")
		})
	}
	if !caught {
		t.Error("no race has found a second writer")
	}
}
