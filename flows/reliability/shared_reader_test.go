package reliability

import (
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

func TestAPlanWithAnOpenIntentWritesNothingToSharedState(t *testing.T) {
	t.Parallel()
	for _, c := range repeatedCreates()[:2] {
		simulated(t, c.create, func(t *testing.T) {
			w, store := newWorld(t), &storetest.Memory{}
			w.onNewMachine(store)
			w.fault(sandbox.Fault{Action: c.create, Times: 1}, "lose-reply")
			w.wants(w.tryApply(c.spec), state.PhaseWaiting, "--adopt")

			link := w.onNewMachine(store)
			flowtest.Must(w.PreviewStored(t.Context(), c.spec.Name))
			requests := link.Requests()
			readsLock := func(r storetest.Request) bool { return r.Call == "Get" && strings.HasPrefix(r.Key, "locks/") }
			if slices.ContainsFunc(requests, storetest.Request.Writes) || !slices.ContainsFunc(requests, readsLock) {
				t.Errorf("the plan sent %v", requests)
			}
		})
	}
}
