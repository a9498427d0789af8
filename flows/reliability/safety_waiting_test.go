package reliability

import (
	"net/http"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// promptly checks that a command takes at most a few grace periods, which is far less than the ten minutes that a read may lag.
func (w *world) promptly(what string, phase state.Phase, command func() commandEnd) {
	w.Helper()
	began := time.Now()
	if w.wants(command(), phase); time.Since(began) > 90*time.Second {
		w.Errorf("%s took %s", what, time.Since(began).Round(time.Second))
	}
}

func TestAnUndisturbedRunDoesNotWaitForReadsToCatchUp(t *testing.T) {
	t.Parallel()
	onEach(t, allOfferings, "", func(w *world, o offering) {
		apply := func() commandEnd { return w.tryApply(o.spec("")) }
		w.promptly("the apply", state.PhaseReady, apply)
		w.promptly("the second apply", state.PhaseReady, apply)
		w.promptly("the destroy", state.PhaseDestroyed, w.tryDestroy)
		w.promptly("the second destroy", state.PhaseDestroyed, w.tryDestroy)
		w.Holds(w.Before)
		w.promptly("the apply after a destroy", state.PhaseReady, apply)
	})
}

func TestADestroyDoesNotWaitForWhatWasDeletedByHand(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		on     []offering
		remove func(*world)
	}{
		{"the cluster", clusterOfferings, (*world).deleteClusterByHand},
		{"a role", roleOfferings, func(w *world) { w.deleteRoleByHand(w.named("role", "Worker-Role").Name) }},
	} {
		onEach(t, c.on, c.name, func(w *world, o offering) {
			w.wants(w.tryApply(o.cheapSpec("")), state.PhaseReady)
			// The run's resources are still so new that a stale read could miss them.
			time.Sleep(16 * time.Second)
			c.remove(w)
			w.promptly("the destroy", state.PhaseDestroyed, w.tryDestroy)
			w.Holds(w.Before)
		})
	}
}

func TestPlanThatOutlastsTheReadLagAdvisesARetry(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onHCP}, "", func(w *world, o offering) {
		began := time.Now()
		w.fault(sandbox.Fault{Action: "CreateCluster", Writes: true, Times: 1}, "deny")
		w.wants(w.tryApply(o.cheapSpec("")), state.PhaseFailed)
		w.callOCM(http.MethodDelete, "/oidc_configs/"+w.Resources("oidc-config")[0].ID, "")

		// Preflight considers the config too new to report as missing, and the plan then waits until the read lag has passed.
		time.Sleep(time.Until(began.Add(w.Timing.ReadLag - 20*time.Second)))
		w.wants(w.tryApply(o.cheapSpec("")), "", "the read may be stale; try again")
		w.wants(w.tryApply(o.cheapSpec("")), state.PhaseReady)
		w.Clean("c")
	})
}
