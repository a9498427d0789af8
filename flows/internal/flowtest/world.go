// Package flowtest drives a product through its runs for tests, with faults between it and the
// services. The tests bring the services: it imports no sandbox and no SDK.
package flowtest

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// World is a set of services and a state directory. As a RoundTripper, it passes requests to them through an optional fault.
type World struct {
	*testing.T
	*flows.Runner
	services Services
	// Before is the inventory that Clean expects.
	Before []string
	// Team, if set, makes the changes that a run hands off. Operate then resumes the run.
	Team func(context.Context, *state.Run)

	mu    sync.Mutex
	fault Fault
	// stop interrupts the operation that is in progress.
	stop context.CancelCauseFunc

	// serving is held by each request, and guards ended.
	serving sync.RWMutex
	ended   bool
}

// Must panics on an error, which ends the test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// New returns a World that has no state directory yet.
func New(t *testing.T, services Services) *World {
	w := &World{T: t, services: services}
	w.Before = w.Inventory()
	// A leftover preflight read must not reach the services' directory while the test removes it.
	t.Cleanup(func() {
		w.serving.Lock()
		defer w.serving.Unlock()
		w.ended = true
	})
	return w
}

func (w *World) serve(reply http.ResponseWriter, request *http.Request) {
	w.serving.RLock()
	defer w.serving.RUnlock()
	if w.ended {
		reply.WriteHeader(http.StatusGone)
		return
	}
	w.services.handler.ServeHTTP(reply, request)
}

// NewHome returns a runner with a new state directory and short waits. A product that the test does not use may be nil.
func (w *World) NewHome(onAWS, onAzure flows.Product) *flows.Runner {
	return &flows.Runner{Home: state.InDirectory(w.TempDir()), Products: flows.Products{spec.CloudAWS: onAWS, spec.CloudAzure: onAzure},
		Suggest: func(command string) string { return command },
		Timing: provision.Timing{MinPoll: time.Millisecond, MaxPoll: 20 * time.Millisecond, Patience: 300 * time.Millisecond,
			Lag: time.Second, GracePeriod: 20 * time.Millisecond, ReadLag: 60 * time.Millisecond}}
}

// Later makes all that the runs have done older than the read lag, however fast the machine is.
func (w *World) Later() { w.Timing.ReadLag = 0 }

// Elsewhere calls do with another runner, so that this runner's journals do not record what happens.
func (w *World) Elsewhere(other *flows.Runner, do func()) {
	own := w.Runner
	w.Runner = other
	do()
	w.Runner = own
}

// Example loads a bundled spec, from the folder of a product's package.
func Example(name string) spec.Spec {
	text := Must(os.ReadFile(filepath.Join("..", "..", "assets", "examples", name+".yaml")))
	return Must(spec.Load(name, bytes.NewReader(text), "")).Spec
}

func (w *World) Plan(s spec.Spec) *flows.Preview { return Must(w.Preview(w.Context(), s)) }

func (w *World) Operate(p *flows.Preview) flows.Status {
	w.Helper()
	return w.WithTeam(p, w.operate)
}

// WithTeam runs a preview. For as long as the run waits for the Team, up to a few times, it lets the Team act and resumes.
func (w *World) WithTeam(p *flows.Preview, run func(*flows.Preview) flows.Status) flows.Status {
	w.Helper()
	status := run(p)
	for round := 0; round < 5 && w.Team != nil && status.Phase == state.PhaseWaiting && len(status.Awaiting) > 0; round++ {
		w.Team(w.Context(), Must(w.Home.Read(status.Name)))
		if p = Must(w.PreviewResume(w.Context(), status.Name)); p.Rejection() == nil {
			status = run(p)
		}
	}
	return status
}

func (w *World) operate(p *flows.Preview) flows.Status {
	w.Helper()
	operation, err := w.Start(p)
	if err != nil {
		w.Fatalf("start: %v", err)
	}
	ctx, stop := context.WithCancelCause(w.Context())
	defer stop(nil)
	w.stop = stop
	events := provision.NewStream()
	status := operation.Run(ctx, events)
	var last provision.Event
	for event := range events.Events() {
		last = event
	}
	if last.Type != provision.Finished || last.Phase != status.Phase {
		w.Errorf("the last event is %+v, and the phase %s", last, status.Phase)
	}
	return status
}

func (w *World) Apply(s spec.Spec) flows.Status {
	w.Helper()
	return w.Operate(w.Plan(s))
}

func (w *World) Resume(name string) flows.Status {
	w.Helper()
	return w.Operate(Must(w.PreviewResume(w.Context(), name)))
}

func (w *World) Destroy(name string) flows.Status {
	w.Helper()
	return w.Operate(Must(w.PreviewDestroy(w.Context(), name)))
}

// Expect checks a phase, and that the reason for stopping mentions each phrase.
func (w *World) Expect(status flows.Status, phase state.Phase, phrases ...string) flows.Status {
	w.Helper()
	if status.Phase != phase {
		w.Fatalf("%s is %s, want %s; next: %+v", status.Name, status.Phase, phase, status.Next)
	}
	if len(phrases) > 0 {
		w.Mentions(status.Next.Reason+"\n"+status.Next.Command, phrases...)
	}
	return status
}

// Mentions checks that the text has each phrase.
func (w *World) Mentions(text string, phrases ...string) {
	w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// Ready applies a spec, and checks that a second plan is empty.
func (w *World) Ready(s spec.Spec) flows.Status {
	w.Helper()
	status := w.Expect(w.Apply(s), state.PhaseReady)
	w.Plans(s)
	return status
}

// Plans checks that preflight passes with just these changes, each as "action resource field…".
func (w *World) Plans(s spec.Spec, want ...string) *flows.Preview {
	w.Helper()
	p := w.Plan(s)
	var got []string
	for _, change := range p.Changes {
		line := string(change.Action) + " " + change.Resource
		for _, field := range change.Fields {
			if change.Action == provision.Update {
				line += " " + field.Path
			}
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) || p.Rejection() != nil {
		w.Fatalf("the plan has %q, want %q; problems: %v", got, want, p.Problems())
	}
	return p
}

// Lists checks that a plan has no changes, and just these unmanaged resources.
func (w *World) Lists(s spec.Spec, want ...string) {
	w.Helper()
	var got []string
	for _, u := range w.Plans(s).Unmanaged {
		got = append(got, u.Resource)
	}
	if !slices.Equal(got, want) {
		w.Errorf("the plan lists %q as unmanaged, want %q", got, want)
	}
}

// Refused checks that preflight has one problem for each phrase, and wrote nothing.
func (w *World) Refused(s spec.Spec, phrases ...string) {
	w.Helper()
	writes := len(w.Writes())
	problems := w.Plan(s).Problems()
	w.Mentions(problems.Error(), phrases...)
	if len(problems) != len(phrases) {
		w.Errorf("want %d problems, got:\n%v", len(phrases), problems)
	}
	if later := w.Writes()[writes:]; len(later) > 0 {
		w.Errorf("preflight wrote: %v", later)
	}
}

// Clean destroys runs, and checks that the account is as it was at first.
func (w *World) Clean(names ...string) {
	w.Helper()
	for _, name := range names {
		status := w.Expect(w.Destroy(name), state.PhaseDestroyed)
		if (len(status.Outputs.Roles) > 0 || status.Outputs.ClusterID != "") && status.Next == nil {
			w.Errorf("a destroyed run has outputs: %+v", status.Outputs)
		}
	}
	w.Holds(w.Before)
}

// Holds checks the whole inventory.
func (w *World) Holds(want []string) {
	w.Helper()
	if now := w.Inventory(); !slices.Equal(now, want) {
		w.Errorf("left over: %v\nmissing: %v", Without(now, want), Without(want, now))
	}
}

// Without returns the items of all that are not in some.
func Without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

// Inventory has a line for each resource.
func (w *World) Inventory() []string {
	var all []string
	for _, r := range w.services.inventory() {
		all = append(all, fmt.Sprint(r.Type, " ", r.ID, " ", r.Tags))
	}
	return all
}

// Resources lists those of a type, or all for an empty one.
func (w *World) Resources(resourceType string) []Resource {
	return slices.DeleteFunc(w.services.inventory(), func(r Resource) bool { return resourceType != "" && r.Type != resourceType })
}

func (w *World) Counts() string {
	counts := map[string]int{}
	for _, r := range w.services.inventory() {
		counts[r.Type]++
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	return strings.Join(parts, ", ")
}

// Writes names the requests that have asked for a change so far.
func (w *World) Writes() []string { return w.services.writes() }
