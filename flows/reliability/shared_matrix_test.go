package reliability

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

// takeOver recovers from a crash on a new machine, and returns the problems.
func (r recording) takeOver(w *world, c crash, recovery func(*world, crash) []string) []string {
	time.Sleep(leaseLapses)
	w.onNewMachine(w.bucketAt(*r.shared))
	// If the kill came before the operation's first record, the user repeats the command.
	if !w.Home.Has(r.spec.Name) {
		if wrong := differences(w.shape(), r.empty); wrong != nil {
			return wrong
		}
		if wrong := w.ends(w.Plan(r.spec), state.PhaseReady, r.whole); wrong != nil {
			return wrong
		}
	} else if flowtest.Must(w.Home.Read(r.spec.Name)).Operation != c.operation {
		recovery = r.destroy
	}
	wrong := recovery(w, c)
	if left := w.storedSecrets(); len(left) > 0 {
		wrong = append(wrong, fmt.Sprintf("the storage has %d versions of secrets, such as %s", len(left), left[0].Key))
	}
	return wrong
}

// sampleOfShared selects some of the writes to the storage and some of the others, at both moments.
func sampleOfShared(crashes []crash) (chosen []crash) {
	for _, toStorage := range []bool{true, false} {
		some := slice.Filter(crashes, func(c crash) bool {
			return toStorage == (strings.HasPrefix(c.action, "s3:") || strings.HasPrefix(c.action, "blob:"))
		})
		// An odd step alternates between the moments.
		for group := range slices.Chunk(some, len(some)/4|1) {
			chosen = append(chosen, group[len(group)/2])
		}
	}
	return chosen
}

func TestSharedRunKilledAtAnyWriteCanBeResumedOrDestroyedElsewhere(t *testing.T) {
	t.Parallel()
	var points int
	for _, s := range []subject{
		{name: "rosa-hcp-on-s3", spec: hcpRivals.specs[1], shared: &teamState},
		{name: "aro-on-blob", spec: aroRivals.specs[1], shared: &teamBlobs},
	} {
		r := record(t, s)
		chosen := r.crashes
		if !*full {
			chosen = sampleOfShared(chosen)
		}
		points += len(chosen)
		for _, c := range chosen {
			for name, recovery := range r.recoveries() {
				simulated(t, s.name+"/"+c.String()+"/"+name, func(t *testing.T) {
					for _, wrong := range r.takeOver(c.reopen(t), c, recovery) {
						t.Error(wrong)
					}
				})
			}
		}
	}
	printFigure(t, fmt.Sprintf("%d crash points, %d recoveries", points, 2*points))
}
