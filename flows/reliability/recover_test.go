package reliability

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// owned lists what a destroy would delete.
func (w *world) owned(name string) (ids []string) {
	for _, n := range flowtest.Must(w.Home.Read(name)).LiveNodes() {
		if n.Deletable() {
			ids = append(ids, n.ID+" "+n.CloudID)
		}
	}
	return ids
}

func (w *world) unknownRuns(s spec.Spec) (names []string) {
	diagnosis := flowtest.Must(w.Diagnose(w.Context(), spec.Spec{Azure: spec.Azure{Cloud: s.Azure.Cloud}}))
	for _, check := range diagnosis.Checks {
		if len(check.Problems) > 0 || check.Warning != "" {
			w.Errorf("doctor reports %+v", check)
		}
	}
	for _, t := range diagnosis.Unknown {
		names = append(names, t.Name)
	}
	return slices.Compact(names)
}

func TestLostRunIsRecoveredWithAllItsResources(t *testing.T) {
	t.Parallel()
	for _, s := range subjects() {
		simulated(t, s.name, func(t *testing.T) {
			w, name := openWorld(t, t.TempDir(), s.options()), s.spec.Name
			w.prepare(s)
			before := w.Inventory()
			made, owned := w.Expect(w.Apply(s.spec), state.PhaseReady), w.owned(name)
			w.Lose(name)
			w.restart()
			if got := w.unknownRuns(s.spec); fmt.Sprint(got) != "["+name+"]" {
				t.Errorf("doctor reports these unknown runs: %v", got)
			}

			got := w.Expect(w.Recover(s.spec), state.PhaseReady)
			if !reflect.DeepEqual(got.Outputs, made.Outputs) {
				t.Errorf("got  %+v\nwant %+v", got.Outputs, made.Outputs)
			}
			if differ := differences(w.owned(name), owned); len(differ) > 0 {
				t.Error(differ)
			}
			w.restart()
			w.Plans(s.spec)
			w.Expect(w.Destroy(name), state.PhaseDestroyed)
			if got := w.unknownRuns(s.spec); len(got) > 0 {
				t.Errorf("doctor reports these unknown runs: %v", got)
			}
			// Account-wide resources are kept.
			if !s.bare {
				w.Holds(before)
			}
		})
	}
}

func TestRunLostDuringItsInstallCanBeResumed(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rosa-hcp", "osd", "aro"} {
		simulated(t, name, func(t *testing.T) {
			s := example(name)
			options := s.options()
			options.Speed = flowtest.Must(sandbox.ParseSpeed("1"))
			w := openWorld(t, t.TempDir(), options)
			w.NoWait = true
			w.Expect(w.Apply(s.spec), state.PhaseWaiting)
			w.Lose(s.spec.Name)
			w.restart()

			w.NoWait = false
			w.Expect(w.Recover(s.spec), state.PhaseInterrupted, "shiftwiz resume "+s.spec.Name)
			w.Expect(w.Resume(s.spec.Name), state.PhaseReady)
			w.Plans(s.spec)
			w.Clean(s.spec.Name)
		})
	}
}
