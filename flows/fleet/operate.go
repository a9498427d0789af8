package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// These are the phases in the Finished event of a run whose operation never began. No journal has them.
const (
	NotStarted state.Phase = "not-started"
	Spared     state.Phase = "spared"
)

// Options are what a caller adds to the operations of a fleet.
type Options struct {
	// Timeout limits each operation from its own start, unless it is 0.
	Timeout time.Duration
	// Again is the command to suggest for a run that was not started.
	Again string
}

// Operate runs the planned operations, and closes the stream when all have ended. Every event has its run's name, and each run's
// last event is Finished. The outcomes are in the Runs.
func (f *Fleet) Operate(ctx context.Context, events *provision.Stream, o Options) {
	defer events.Close()
	start := func(r *Run, p *flows.Preview) error { return r.operate(ctx, p, events, o.Timeout) }
	f.reserveRoles()
	for _, r := range f.Runs {
		if len(r.After) > 0 {
			// It may come after a run that would otherwise wait for it.
			r.Runner.Peer.Settle()
		}
	}
	f.each(func(r *Run) {
		defer r.Runner.Peer.Settle()
		if r.Err == nil {
			r.Err = r.blocked((*Run).Succeeded)
		}
		if r.Err == nil && r.finished {
			r.Status = r.stored
			events.Emit(r.Status.Event())
			return
		}
		p := r.Preview
		if r.Err == nil && p.Provisional() {
			p, r.Err = f.previewAgain(ctx, r)
		}
		if r.Err == nil {
			r.Err = start(r, p)
		}
		if r.Err != nil {
			phase, next := NotStarted, state.Next{Reason: r.Err.Error(), Command: o.Again}
			if r.Spared() {
				phase, next.Command = Spared, ""
			}
			events.Emit(provision.Event{Type: provision.Finished, Name: r.Name, Operation: f.Operation, Phase: phase, Next: &next})
		}
	})
	if f.Operation == state.Destroy {
		f.deleteKept(ctx, start)
	}
}

// operate runs one operation. It returns an error only if that could not begin.
func (r *Run) operate(ctx context.Context, p *flows.Preview, all *provision.Stream, timeout time.Duration) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	operation, err := r.Runner.Start(p)
	if errors.Is(err, state.ErrUnwritable) {
		return fmt.Errorf("%w\n%s", err, flows.DiskAdvice)
	} else if err != nil {
		return err
	}
	r.operation.Store(operation)
	r.Changed = r.Changed || len(p.Changes) > 0
	ctx, cancel := flows.WithTimeout(ctx, timeout)
	defer cancel()
	// The run has a stream of its own, which redacts its secrets.
	own, finished := provision.NewStream(), make(chan flows.Status, 1)
	go func() { finished <- operation.Run(ctx, own) }()
	for event := range own.Events() {
		event.Name = r.Name
		all.Emit(event)
	}
	r.Status = <-finished
	return nil
}

// previewAgain plans a run once the runs before it have ended. It refuses a plan that does more than the one that the user saw.
func (f *Fleet) previewAgain(ctx context.Context, r *Run) (*flows.Preview, error) {
	p, err := f.preview(ctx, r, func() (*flows.Preview, error) {
		if f.Operation == state.Destroy {
			return r.Runner.PreviewDestroy(ctx, r.Name)
		}
		return r.Runner.Preview(ctx, r.File.Spec)
	})
	if err != nil {
		return nil, err
	}
	if what := unseen(r.Preview, p); what != "" {
		return nil, &flows.Conflict{Reason: "its plan has changed since it was shown, and would now " + what}
	}
	return p, nil
}

// unseen describes something that a plan does and the one that was shown does not, or returns "".
func unseen(shown, now *flows.Preview) string {
	if fields := provision.Diff(shown.Resolved, now.Resolved); len(fields) > 0 {
		return "use another value of " + fields[0].Path
	}
	for _, c := range now.Changes {
		covers := func(seen provision.Change) bool {
			// The fields of a create come from the resolved spec, and from ids that were not known.
			return seen.Resource == c.Resource && seen.Action == c.Action && (c.Action != provision.Update || sameValues(seen, c))
		}
		// The user has asked to delete all of a destroyed run, and saw that a resource stays only while it is in use.
		freed := func(k provision.Kept) bool { return k.Resource == c.Resource }
		if !slices.ContainsFunc(shown.Changes, covers) && !slices.ContainsFunc(shown.Kept, freed) {
			return string(c.Action) + " " + c.Resource
		}
	}
	return ""
}

// sameValues reports whether an update sets only values that the shown one sets.
func sameValues(shown, now provision.Change) bool {
	return !slices.ContainsFunc(now.Fields, func(f provision.Field) bool {
		return !slices.ContainsFunc(shown.Fields, func(seen provision.Field) bool { return seen.Path == f.Path && seen.To == f.To })
	})
}
