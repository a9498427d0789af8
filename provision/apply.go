package provision

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

// ErrAccepted ends an apply that was told not to wait. Its text is stored in journals and decides the exit code.
var ErrAccepted = errors.New("the service has accepted the cluster, and nobody is waiting for it")

var errHalted = errors.New("another step failed")

// Apply executes a plan that has no Errors. A node starts the moment its inputs are ready.
func (e *Engine) Apply(ctx context.Context, p *Plan, journal *state.Journal, events *Stream) error {
	ctx, stop := fenced(ctx, journal)
	defer stop()
	if e.Reinstall != "" && len(p.Failures()) == 0 {
		if err := e.removeFailedInstall(ctx, p, journal, events); err != nil {
			return err
		}
	}
	// A failure ends all waiting, but lets the writes in flight finish, so that their outcome is known.
	waiting, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	failures := p.Failures()
	if len(failures) > 0 {
		halt(errHalted)
	}
	actions := p.actions()
	failed := walk(p.graph.IDs(), p.graph.needs, func(id string) error {
		if waiting.Err() != nil {
			return nil //nolint:nilerr // The cause is reported once, below, and not for each node.
		}
		n, plan := p.graph.byID[id], p.planned[id]
		blockers := slice.Filter(n.needs, func(id string) bool { return p.planned[id].awaitsUser })
		plan.awaitsUser, plan.expected = len(blockers) > 0, nil
		if slices.ContainsFunc(blockers, func(id string) bool { return p.planned[id].expected == nil }) {
			return nil
		}
		inputs := p.inputsFrom(n, func(id string) json.RawMessage { return journal.Node(id).Handle })
		if plan.expected, _ = n.expectedOutput(inputs); plan.awaitsUser && !n.handedOff() {
			return nil
		}
		t := applyTask{graphNode: n, plan: plan, writing: ctx, task: &task{Engine: e, journal: journal, events: events,
			driver: n.driver, node: n.record(journal.Node(id), inputs), action: actions[id], began: time.Now()}}
		t.takesTurn = e.Peer != nil && t.action == Create && p.graph.sharable(n)
		// The journal drops this time when a run starts again from scratch.
		t.node.Deleted = plan.deleted
		var err error
		if n.handedOff() {
			err = t.handOff(waiting, p.prunedFrom(n))
		} else {
			err = t.run(waiting)
		}
		if isActionRequired(err) {
			plan.awaitsUser = true
			t.showWaiting(err)
			return err
		}
		if errors.Is(err, ErrAccepted) {
			halt(err)
		}
		// An interrupted node has not failed, whichever error the interruption caused.
		cutShort := ctx.Err() != nil ||
			waiting.Err() != nil && (errors.Is(err, context.Cause(waiting)) || errors.Is(err, waiting.Err()))
		if err != nil && !cutShort {
			halt(errHalted)
			t.show(StepFailed, err.Error())
			return err
		}
		return nil
	})
	for _, f := range failures {
		step := Step{ID: f.ID, Group: p.graph.byID[f.ID].Group, State: StepFailed, Detail: f.Err.Error()}
		events.Emit(Event{Type: StepChanged, Step: &step})
	}
	failed = append(failed, failures...)
	if failed.anyFailure() {
		return failed
	}
	if waiting.Err() != nil {
		return context.Cause(waiting)
	}
	if err := e.revisit(ctx, p, journal); err != nil {
		return err
	}
	if slices.ContainsFunc(failed, holdsDeletes) {
		return failed
	}
	// Only questions for the user remain, and they do not block the deletes.
	err := e.remove(ctx, p.obsolete, journal, events)
	if more, ok := errors.AsType[StepErrors](err); ok || err == nil {
		if failed = append(failed, more...); !more.anyFailure() {
			failed = append(failed, e.prune(ctx, p, journal, events)...)
		}
		return cmp.Or(context.Cause(ctx), failed.orNil())
	}
	return err
}

// revisit reads the Revisit nodes again. The resources already exist, so a failed read does not fail the apply.
func (e *Engine) revisit(ctx context.Context, p *Plan, journal *state.Journal) error {
	for _, n := range p.graph.nodes {
		record := journal.Node(n.ID)
		if !n.Revisit || record.Stage != state.Done {
			continue
		}
		seen, unread := e.observeStored(ctx, n.driver, record, false)
		if unread != nil || seen.Status != Ready || bytes.Equal(seen.Out, record.Handle) {
			continue
		}
		record.Handle = seen.Out
		if err := journal.Note(state.Record{Node: &record}); err != nil {
			return err
		}
	}
	return nil
}
