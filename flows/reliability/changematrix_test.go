package reliability

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// result is a spec, and the inventory and secret files after an undisturbed apply of it.
type result struct {
	spec           spec.Spec
	shape, secrets []string
}

// changeRecording is a recording of an undisturbed change. Its subject is the spec after the change.
type changeRecording struct {
	recording
	clusterID     string
	before, after result
}

// secretFiles omits the key for secret marks, which is created with the first secret and never deleted.
func (w *world) secretFiles() (names []string) {
	entries, _ := os.ReadDir(filepath.Join(w.Home.Dir(), "runs", "c", "secrets"))
	for _, entry := range entries {
		if entry.Name() != "mark-key" {
			names = append(names, entry.Name())
		}
	}
	return names
}

func recordChange(t *testing.T, c change) (recorded changeRecording) {
	simulate(t, func(t *testing.T) {
		r := &recorder{recording: recording{subject: subject{name: c.name, spec: c.after}}, arrived: make(chan struct{}, 1)}
		r.world = openWorld(t, t.TempDir(), sandbox.Options{Speed: instant, Around: r.hold})
		r.empty = r.shape()
		recorded.clusterID = r.applyNew(c.before)
		recorded.before = result{c.before, r.shape(), r.secretFiles()}
		time.Sleep(time.Hour)
		r.holding = true
		r.follow(state.Apply, func() { r.Expect(r.Apply(c.after), state.PhaseReady) })
		recorded.recording, recorded.after = r.recording, result{c.after, r.shape(), r.secretFiles()}
	})
	return recorded
}

// reaches runs a preview and then a destroy, and returns the problems that it finds.
func (r changeRecording) reaches(w *world, p *flows.Preview, want result) []string {
	wrong := w.ends(p, state.PhaseReady, want.shape)
	if wrong != nil {
		return wrong
	}
	if id := flowtest.Must(w.Status("c")).Outputs.ClusterID; id != r.clusterID {
		wrong = append(wrong, fmt.Sprintf("the cluster is now %s, not %s", id, r.clusterID))
	}
	if p := w.Plan(want.spec); len(p.Changes) > 0 || p.Rejection() != nil {
		wrong = append(wrong, fmt.Sprint("the plan is not empty: ", p.Changes, p.Problems()))
	}
	return slices.Concat(wrong, w.mismatches(want.spec), differences(w.secretFiles(), want.secrets), r.unprotectAndDestroy(w))
}

func (r changeRecording) unprotectAndDestroy(w *world) []string {
	if spec.On(r.spec.DeleteProtection) {
		outsider{w}.inOCM()(http.MethodPatch, "/delete_protection", `{"enabled": false}`)
	}
	return r.destroy(w, crash{})
}

func (r changeRecording) recoveries(c crash) map[string]func(*world) []string {
	all := map[string]func(*world) []string{
		"resume": func(w *world) []string {
			return r.reaches(w, flowtest.Must(w.PreviewResume(w.Context(), "c")), r.after)
		},
		"revert":  func(w *world) []string { return r.reaches(w, w.Plan(r.before.spec), r.before) },
		"destroy": r.unprotectAndDestroy,
	}
	if r.before.spec.Version != r.after.spec.Version {
		// No cluster can be downgraded.
		delete(all, "revert")
	}
	// Applying again differs from a resume only in where the spec comes from.
	if c.moment == beforeTheReply {
		all["apply again"] = func(w *world) []string { return r.reaches(w, w.Plan(r.after.spec), r.after) }
	}
	return all
}

func TestChangeKilledAtAnyWriteCanBeResumedRevertedOrDestroyed(t *testing.T) {
	t.Parallel()
	var writes, points, recoveries int
	sample := firstCrashes{beforeTheReply, map[string]bool{}}
	for _, edit := range saveUserFiles(t).changes() {
		r := recordChange(t, edit)
		if len(r.crashes) == 0 {
			t.Fatalf("no write of %s was seen", edit.name)
		}
		chosen := r.crashes
		if !*full {
			chosen = slices.DeleteFunc(sample.of(r.recording), func(c crash) bool {
				return strings.HasPrefix(c.action, "ocm:Create") && edit.name != "rosa-hcp"
			})
		}
		writes, points = writes+len(r.crashes)/3, points+len(chosen)
		t.Run(edit.name, func(t *testing.T) {
			for _, c := range chosen {
				for name, recovery := range r.recoveries(c) {
					// The sample always reverts, because reverting exposes a write that the journal has not recorded.
					if !*full && name != "revert" && c.number != chosen[len(chosen)/2].number {
						continue
					}
					recoveries++
					simulated(t, c.String()+"/"+name, func(t *testing.T) {
						w := c.reopen(t)
						w.useKubeconfig()
						for _, wrong := range recovery(w) {
							t.Error(wrong)
						}
					})
				}
			}
		})
	}
	printFigure(t, fmt.Sprintf("%d writes, %d crash points, %d recoveries", writes, points, recoveries))
}
