package reliability

import (
	"errors"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAnImportExportsASpecWhosePlanIsEmpty(t *testing.T) {
	t.Parallel()
	for _, s := range subjects() {
		if s.spec.Kind != spec.KindCluster {
			continue
		}
		simulated(t, s.name, func(t *testing.T) {
			w, name := openWorld(t, t.TempDir(), s.options()), s.spec.Name
			w.prepare(s)
			made := w.Expect(w.Apply(s.spec), state.PhaseReady)
			inventory, writes := w.Inventory(), len(w.Writes())
			w.Home = state.InDirectory(t.TempDir())
			w.restart()

			got := w.Expect(w.Import(s.spec), state.PhaseReady)
			if got.Outputs.ClusterID != made.Outputs.ClusterID || got.Outputs.APIURL != made.Outputs.APIURL {
				t.Errorf("got  %+v\nwant %+v", got.Outputs, made.Outputs)
			}
			w.Plans(w.Reloaded(name))
			w.Plans(w.Reloaded(name, "achineType:"))
			w.Ready(w.Reloaded(name, "achineType:"))
			w.Mentions(w.Exported(name, export.HCL), name)

			_, err := w.PreviewDestroy(t.Context(), name)
			if conflict, ok := errors.AsType[*flows.Conflict](err); !ok {
				t.Errorf("a destroy returned %v", err)
			} else {
				w.Mentions(conflict.Reason, "shiftwiz does not delete it", "shiftwiz forget "+name)
			}
			if w.Holds(inventory); len(w.Writes()) > writes {
				t.Errorf("shiftwiz wrote %v", w.Writes()[writes:])
			}
		})
	}
}
