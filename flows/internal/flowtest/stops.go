package flowtest

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// StopAtEachSort applies and destroys a spec to see what it writes. Then, for each sort but the skipped,
// it loses the first reply and stops there, and both resumes and destroys. It gives the sorts that it saw.
func StopAtEachSort(t *testing.T, open func(*testing.T) *World, s spec.Spec, skip []string) []string {
	w := open(t)
	creates := w.SortsOf(func() { w.Ready(s) })
	whole := w.Census()
	deletes := w.SortsOf(func() { w.Clean(s.Name) })
	if len(creates) < 8 || len(deletes) < 5 {
		t.Fatalf("too few writes were seen: %v, %v", creates, deletes)
	}
	stopped := func(t *testing.T, sort string) *World {
		t.Parallel()
		w := open(t)
		w.Inject(w.Once(sort, w.Die(true)))
		return w
	}
	for _, sort := range Without(creates, skip) {
		t.Run(fmt.Sprint(s.Kind, "/resume after ", sort), func(t *testing.T) {
			w := stopped(t, sort)
			w.Expect(w.Apply(s), state.PhaseInterrupted, "shiftwiz resume")
			w.Expect(w.Resume(s.Name), state.PhaseReady)
			if got := w.Census(); got != whole {
				t.Errorf("got  %s\nwant %s", got, whole)
			}
			w.Plans(s)
			w.Clean(s.Name)
		})
		t.Run(fmt.Sprint(s.Kind, "/destroy after ", sort), func(t *testing.T) {
			w := stopped(t, sort)
			w.Expect(w.Apply(s), state.PhaseInterrupted)
			w.Clean(s.Name)
		})
	}
	for _, sort := range Without(deletes, skip) {
		t.Run(fmt.Sprint(s.Kind, "/resume after ", sort), func(t *testing.T) {
			w := stopped(t, sort)
			w.Expect(w.Apply(s), state.PhaseReady)
			w.Expect(w.Destroy(s.Name), state.PhaseInterrupted)
			w.Expect(w.Resume(s.Name), state.PhaseDestroyed)
			w.Holds(w.Before)
		})
	}
	return slices.Concat(creates, deletes)
}

// SitOutFaults has the first write of every sort meet each passing fault, and wants what a clean run makes.
func SitOutFaults(t *testing.T, open func(*testing.T) *World, s spec.Spec) {
	reference := open(t)
	reference.Ready(s)
	for name, f := range map[string]Fault{
		"a lost reply": LoseReply, "a lost request": LoseRequest,
		"throttling": Answer(http.StatusTooManyRequests, "application/json", "{}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := open(t)
			var met sync.Map
			w.Inject(When(func(c Call) bool {
				_, again := met.LoadOrStore(w.services.sort(c), true)
				return !again && w.services.sort(c) != ""
			}, f))
			w.Ready(s)
			if got, want := w.Census(), reference.Census(); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			w.Clean(s.Name)
		})
	}
}
