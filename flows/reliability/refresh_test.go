package reliability

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestRefreshConfirmsAReadyRunAndDetectsItsDeletion(t *testing.T) {
	t.Parallel()
	for _, s := range subjects() {
		simulated(t, s.name, func(t *testing.T) {
			w, name := openWorld(t, t.TempDir(), s.options()), s.spec.Name
			w.prepare(s)
			ready, writes := w.Expect(w.Apply(s.spec), state.PhaseReady), len(w.Writes())
			w.restart()
			if got := flowtest.Must(w.Refresh(t.Context(), name)); !reflect.DeepEqual(got, ready) || len(w.Writes()) > writes {
				t.Errorf("got  %+v\nwant %+v\nshiftwiz wrote %v", got, ready, w.Writes()[writes:])
			}

			// Someone else deletes everything, so this journal has no record of it.
			journal := filepath.Join(w.Home.Dir(), "runs", name, "journal.jsonl")
			before := flowtest.Must(os.ReadFile(journal))
			w.Expect(w.Destroy(name), state.PhaseDestroyed)
			flowtest.Must(0, os.WriteFile(journal, before, 0o600))
			time.Sleep(time.Minute)
			got := w.Expect(flowtest.Must(w.Refresh(t.Context(), name)), state.PhaseReady)
			lost := provision.Step{ID: "cluster/" + name, Group: "Cluster", State: provision.StepFailed,
				Detail: "no longer exists", Action: provision.Create}
			if s.spec.Kind == spec.KindRoleConfig {
				lost.ID, lost.Group = "role/platform-HCP-ROSA-Installer-Role", "Account roles"
			}
			if w.Mentions(fmt.Sprint(got.Steps), fmt.Sprint(lost)); got.Outputs.ConsoleURL != "" {
				t.Errorf("the outputs are %+v", got.Outputs)
			}
		})
	}
}
