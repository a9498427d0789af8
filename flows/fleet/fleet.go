// Package fleet plans, applies and destroys several runs at once. A run waits only for the runs that it depends on, and a failure
// holds up no other. The runs share their runner's products, and so its sign-ins and rate limits. It imports no SDK and no UI.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// previewsAtOnce bounds memory. More would be no faster, because the previews share the limit on requests in flight.
const previewsAtOnce = 16

// Fleet is the runs of one command, in the order in which they are shown. Each has a Preview that has passed, or else an Err.
type Fleet struct {
	Operation state.Operation
	Runs      []*Run
	slots     chan struct{}
}

// Run is one cluster or RoleConfig of a fleet.
type Run struct {
	Name string
	// File is the spec to apply. It is nil for a stored run.
	File *spec.File
	// Runner is the run's own copy, so the gates that the user agrees to apply to this run only.
	Runner *flows.Runner
	// After are the runs that must succeed before this one starts.
	After []*Run
	// Preview is the plan that the user is shown. If Err is set, it may be nil or have problems.
	Preview *flows.Preview
	// Err is why the run cannot start, or did not.
	Err error
	// Status is the state that the run's operation ended in. It has no phase if there was no operation.
	Status flows.Status
	// Changed means that an operation with changes has begun.
	Changed bool

	// finished means that a destroy has nothing to do, and stored is then its outcome.
	finished  bool
	stored    flows.Status
	operation atomic.Pointer[flows.Operation]
}

// Stored names a run in a state directory.
type Stored struct {
	Runner *flows.Runner
	Status flows.Status
}

// Blocked is the error of a run that was not started, because a run that it depends on did not succeed.
type Blocked struct{ By *Run }

func (b *Blocked) Error() string {
	if b.By.File != nil {
		return "it uses the RoleConfig " + b.By.Name + ", which must be applied first"
	}
	return "it is used by " + b.By.Name + ", which must be destroyed first"
}

// Progress is how far the run's operation has come. It may be called at any time, and is zero before the run starts.
func (r *Run) Progress() flows.Progress {
	if operation := r.operation.Load(); operation != nil {
		return operation.Progress()
	}
	return flows.Progress{}
}

// Succeeded reports whether the run is ready or destroyed, as the command asked.
func (r *Run) Succeeded() bool {
	return r.Err == nil && (r.Status.Phase == state.PhaseReady || r.Status.Phase == state.PhaseDestroyed)
}

// Spared reports whether a destroy of expired runs has left the run alone, because it or a run that uses it lives longer now.
func (r *Run) Spared() bool {
	if blocked, ok := errors.AsType[*Blocked](r.Err); ok {
		return blocked.By.Spared()
	}
	_, spared := errors.AsType[*flows.Spared](r.Err)
	return spared
}

// Planned returns the runs whose plans have passed.
func (f *Fleet) Planned() []*Run {
	return slice.Filter(f.Runs, planned)
}

func newFleet(operation state.Operation, runs []*Run) *Fleet {
	// The sandbox and the real clouds share no resources.
	peers := map[bool]*provision.Peers{false: {}, true: {}}
	vaults := map[bool]*flows.VaultReads{false: {}, true: {}}
	for _, r := range runs {
		r.Runner = new(*r.Runner)
		r.Runner.VaultReads = vaults[r.Runner.Sandbox]
		r.Runner.Agree, r.Runner.Peer = slices.Clone(r.Runner.Agree), peers[r.Runner.Sandbox].Join(r.Name)
	}
	return &Fleet{Operation: operation, Runs: runs, slots: make(chan struct{}, previewsAtOnce)}
}

// each calls do for every run, as soon as it has returned for the runs that this one comes after.
func (f *Fleet) each(do func(*Run)) {
	done := map[*Run]chan struct{}{}
	for _, r := range f.Runs {
		done[r] = make(chan struct{})
	}
	var all sync.WaitGroup
	for _, r := range f.Runs {
		all.Go(func() {
			defer close(done[r])
			for _, earlier := range r.After {
				<-done[earlier]
			}
			do(r)
		})
	}
	all.Wait()
}

// preview returns a preview, with an error if it may not be started. The problems of a file are at their places in it.
func (f *Fleet) preview(ctx context.Context, r *Run, get func() (*flows.Preview, error)) (*flows.Preview, error) {
	f.slots <- struct{}{}
	defer func() { <-f.slots }()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p, err := get()
	if err != nil {
		return nil, err
	}
	return p, r.rejection(p)
}

func (r *Run) rejection(p *flows.Preview) error {
	rejection := p.Rejection()
	if rejection == nil {
		return nil
	}
	if r.File != nil {
		rejection.Problems = r.File.Locate(rejection.Problems)
	}
	return rejection
}

// blocked returns an error if any of the runs that this one comes after has failed the test.
func (r *Run) blocked(passed func(*Run) bool) error {
	for _, earlier := range r.After {
		if !passed(earlier) {
			return &Blocked{earlier}
		}
	}
	return nil
}

func planned(r *Run) bool { return r.Err == nil }

// RefuseProtected rules out the runs whose resources were exported to another tool, and those that depend on them.
// A plan only shows such changes, so it does not call this.
func (f *Fleet) RefuseProtected() {
	f.each(func(r *Run) {
		if r.Err == nil {
			r.Err = cmp.Or(r.Preview.Protected, r.blocked(planned))
		}
	})
}
