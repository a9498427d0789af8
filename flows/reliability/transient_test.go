package reliability

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var transientFaults = []string{
	"throttle", "error", "late-error", "lose-request", "lose-reply", "cut-reply", "hang", "html", "empty", "stale", "lag",
}

// retryUntil repeats a command until its run is in the phase, as a script would, and returns how often
// the command stopped. Each stop must be one that exits with code 1.
func (w *world) retryUntil(phase state.Phase, preview func() (*flows.Preview, error)) (stops int) {
	w.Helper()
	for ; stops < 10; stops++ {
		w.restart()
		p := flowtest.Must(preview())
		if rejection := p.Rejection(); rejection != nil {
			if !rejection.Outage || rejection.SignIn {
				w.Fatalf("a transient fault is reported as bad input: %v", rejection)
			}
			w.Log("stopped:", rejection)
			continue
		}
		status := w.answering(p)
		if status.Phase == phase && status.Next == nil {
			return stops
		}
		if status.Phase == phase {
			kept := slices.DeleteFunc(status.Steps, func(s provision.Step) bool { return s.State != provision.StepKept })
			w.Fatalf("the destroy kept resources: %v", kept)
		}
		w.Expect(status, state.PhaseFailed, "shiftwiz resume")
		w.Log("stopped:", status.Next.Reason)
	}
	w.Fatalf("the run is not %s after %d tries", phase, stops)
	return stops
}

// roundTrip applies a subject and immediately destroys it. Both inventories must match those of an undisturbed run.
func (w *world) roundTrip(s recording) (stops int) {
	w.Helper()
	stops = w.retryUntil(state.PhaseReady, func() (*flows.Preview, error) {
		if w.Home.Has(s.spec.Name) {
			return w.PreviewResume(w.Context(), s.spec.Name)
		}
		return w.Preview(w.Context(), s.spec)
	})
	for _, wrong := range differences(w.shape(), s.whole) {
		w.Error("after the apply,", wrong)
	}
	stops += w.retryUntil(state.PhaseDestroyed, func() (*flows.Preview, error) { return w.PreviewDestroy(w.Context(), s.spec.Name) })
	for _, wrong := range differences(w.shape(), s.empty) {
		w.Error("after the destroy,", wrong)
	}
	return stops
}

// seeded runs a test the given number of times for each subject, each time with a new world and seed.
func seeded(t *testing.T, runs int, test func(*world, recording, uint64)) {
	for i, s := range subjects() {
		if !s.inSample() {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := record(t, s)
			for n := range runs {
				seed := *firstSeed + uint64(100*i+n)
				simulated(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
					w := openWorld(t, t.TempDir(), s.options())
					w.prepare(s)
					test(w, r, seed)
				})
			}
		})
	}
}

func TestRunsSurviveRandomTransientFaults(t *testing.T) {
	t.Parallel()
	var runs, stops, requests, faults atomic.Int64
	t.Cleanup(func() {
		printFigure(t, fmt.Sprintf("%d runs, %d stops, %d of %d requests had a fault",
			runs.Load(), stops.Load(), faults.Load(), requests.Load()))
	})
	seeded(t, sampleOrFull(1, 20), func(w *world, r recording, seed uint64) {
		w.fault(sandbox.Fault{Rate: 0.2, Seed: seed}, transientFaults...)
		stops.Add(int64(w.roundTrip(r)))
		counts := flowtest.Must(w.box.Faults())[0]
		if counts.Met == 0 && counts.Seen > 100 {
			w.Errorf("none of %d requests had a fault", counts.Seen)
		}
		runs.Add(1)
		requests.Add(int64(counts.Seen))
		faults.Add(int64(counts.Met))
	})
}

// The first attempt of every call, including sign-ins and reads, has the fault.
func TestEachCallSurvivesEachTransientFault(t *testing.T) {
	t.Parallel()
	faults := []sandbox.Fault{{Kinds: []string{"hang"}},
		// A proxy that blocks a request may reply with any status.
		{Kinds: []string{"html"}, Status: http.StatusOK}, {Kinds: []string{"html"}, Status: http.StatusNotFound},
		{Kinds: []string{"html"}, Status: http.StatusForbidden}, {Kinds: []string{"empty"}, Status: http.StatusNotFound}}
	for _, kind := range transientFaults {
		if kind != "hang" && (*full || kind == "throttle" || kind == "lose-reply") {
			faults = append(faults, sandbox.Fault{Kinds: []string{kind}})
		}
	}
	var met atomic.Int64
	t.Cleanup(func() { printFigure(t, fmt.Sprint(met.Load(), " faults")) })
	for _, s := range subjects() {
		if !s.inSample() {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := record(t, s)
			for _, f := range faults {
				simulated(t, fmt.Sprint(f.Kinds[0], " ", f.Status), func(t *testing.T) {
					w := openWorld(t, t.TempDir(), s.options())
					w.prepare(s)
					for _, call := range r.calls {
						f := f
						f.Service, f.Action, _ = strings.Cut(call, ":")
						f.Times = 1
						flowtest.Must(0, w.box.AddFault(f))
					}
					if stops := w.roundTrip(r); stops > 0 {
						t.Errorf("one fault per call stopped the run %d times", stops)
					}
					met.Add(int64(len(w.requests(faulted))))
				})
			}
		})
	}
}
