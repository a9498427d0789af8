package provision

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// ErrAccepted ends an apply that was told not to wait.
var ErrAccepted = errors.New("the service has accepted the cluster, and nobody is waiting for it")

var errHalted = errors.New("another step failed")

// Apply carries out a plan that has no Errors. A node starts the moment its inputs are ready.
func (e *Engine) Apply(ctx context.Context, p *Plan, journal *state.Journal, events *Stream) error {
	// A failure ends all waiting, but lets the writes in flight finish, so that their outcome is known.
	waiting, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	failures := p.Failures()
	if len(failures) > 0 {
		halt(errHalted)
	}
	failed := walk(p.graph.IDs(), p.graph.needs, func(id string) error {
		if waiting.Err() != nil {
			return nil //nolint:nilerr // The cause is reported once, below, and not for each node.
		}
		n, plan := p.graph.byID[id], p.planned[id]
		if plan.held = slices.ContainsFunc(n.needs, func(id string) bool { return p.planned[id].held }); plan.held {
			return nil
		}
		inputs := n.inputs(&Needs{handle: func(id string) json.RawMessage { return journal.Node(id).Handle }})
		t := applying{graphNode: n, plan: plan, writing: ctx, task: &task{Engine: e, journal: journal, events: events,
			driver: n.driver, node: n.record(journal.Node(id), inputs), began: time.Now()}}
		err := t.run(waiting)
		if plan.held = isQuestion(err); plan.held {
			t.show(StepWaiting, "waiting for you")
			return err
		}
		if errors.Is(err, ErrAccepted) {
			halt(err)
		}
		// A node that was cut short has not failed, whatever error that surfaced as.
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
		events.Emit(Event{Type: StepChanged, Step: &Step{f.ID, p.graph.byID[f.ID].Group, StepFailed, f.Err.Error()}})
	}
	failed = append(failed, failures...)
	if slices.ContainsFunc(failed, func(f *StepError) bool { return !isQuestion(f) }) {
		return failed
	}
	if waiting.Err() != nil {
		return context.Cause(waiting)
	}
	// Only questions are left, and they hold up nothing else.
	err := e.remove(ctx, p.leavers, journal, events)
	if more, ok := errors.AsType[StepErrors](err); ok || err == nil {
		return append(failed, more...).orNil()
	}
	return err
}

// applying brings one node to Ready.
type applying struct {
	*task
	graphNode *node
	plan      *planned
	// writing outlives a halt.
	writing context.Context

	created, clashed bool
}

func (t *applying) run(ctx context.Context) error {
	next := t.fromPlan()
	attempts := t.patient(t.journal.Changed)
	attempts.tell = t.tryingAgain
	for {
		if next == nil {
			seen, err := t.look(ctx)
			if err != nil {
				return err
			}
			next = &seen
		}
		seen := *next
		next = nil
		if seen.Status == Absent && t.awaited() {
			if err := t.pause(ctx, "waiting for it to show"); err != nil {
				return err
			}
			continue
		}
		if err := t.note(seen); err != nil {
			return err
		}
		var err error
		switch seen.Status {
		case Ready:
			if t.node.Owner == "" {
				t.show(StepBorrowed, "")
			} else {
				t.show(StepDone, "")
			}
			return nil
		case Failed:
			return &Failure{Reason: seen.Detail}
		case Pending, Leaving, Busy:
			if t.NoWait && t.graphNode.Irreplaceable {
				t.show(StepWaiting, seen.Detail)
				return ErrAccepted
			}
			err = t.pause(ctx, seen.Detail)
		case Drifted:
			err = t.update(ctx, &attempts, seen)
		case Absent:
			next, err = t.create(ctx, &attempts)
		}
		if err != nil {
			return err
		}
	}
}

// fromPlan is the observation to start from, or nil if a new one is needed.
func (t *applying) fromPlan() *rawObservation {
	switch p := t.plan; {
	case t.node.Intent != nil, p.seen == nil && p.question != nil:
		return nil
	case t.driver.overwrites && (p.seen == nil || p.seen.Status == Absent):
		return nil
	case p.seen != nil && (p.seen.Status == Absent || bytes.Equal(p.inputs, t.node.Inputs)):
		return p.seen
	case p.seen == nil && !t.node.Live() && t.driver.create != nil && t.graphNode.Use != Borrow:
		// What it needs did not exist, so neither does it. If that is wrong, the create says so.
		return &rawObservation{Status: Absent}
	default:
		return nil
	}
}

// awaited reports whether "absent" is a reason to look again rather than to act.
func (t *applying) awaited() bool {
	if t.driver.create == nil {
		return (t.graphNode.Use != Borrow || t.plan.seen == nil) && time.Since(t.journal.Changed()) < t.Timing.Doubt
	}
	return t.doubtful(t.driver, t.node) && (t.node.Handle != nil || t.driver.unrepeatable || t.clashed)
}

// note judges an observation, and journals the handle that it brought.
func (t *applying) note(seen rawObservation) error {
	claim := t.graphNode.claim(t.node, seen, claimOf(t.journal.Node(t.node.PartOf)))
	if err := t.graphNode.refuse(t.node, seen, claim, t.plan.mayChange); err != nil || seen.Status == Absent {
		return err
	}
	t.node = t.noted(t.node, seen, claim)
	return t.save()
}

// create makes one attempt. It returns the new resource, or nil if the next step is to observe.
func (t *applying) create(ctx context.Context, attempts *backoff) (*rawObservation, error) {
	if t.created || t.driver.create == nil {
		return nil, errors.New("the service does not have it, though it should by now")
	}
	t.show(StepRunning, "")
	t.acted = false
	if t.node.Handle != nil {
		// The earlier resource is gone, and its client token would only bring back its record.
		t.node.Generation++
		t.node.Stage, t.node.Handle, t.node.CloudID, t.node.Owner, t.node.Imported = state.Gone, nil, "", "", false
	}
	before := t.node
	intent := state.Intent{}
	if t.node.Intent != nil {
		intent = *t.node.Intent
	}
	if t.driver.nameless != nil {
		var release func()
		ids, err := retry(ctx, t.patient(t.journal.Changed), func(ctx context.Context) (ids []string, err error) {
			ids, release, err = t.driver.nameless.Census(ctx)
			return ids, err
		})
		if err != nil {
			return nil, err
		}
		defer release()
		if t.node.Intent == nil {
			intent.Before = ids
		}
	}
	intent.Last, intent.Token = time.Now().UTC(), t.currentOp().Token
	t.node.Stage, t.node.Owner, t.node.Intent, t.node.Sent = state.Intended, t.currentOp().owner, &intent, intent.Last
	if err := t.save(); err != nil {
		return nil, err
	}

	seen, err := t.driver.create(t.writing, t.currentOp(), t.node.Inputs)
	// It may have taken effect at any moment until now.
	t.node.Sent = time.Now().UTC()
	if err == nil {
		t.created = true
		// Noted here, so that a nameless resource is in the journal before another run's census.
		return &seen, t.note(seen)
	}
	if fault, ok := errors.AsType[*Fault](err); ok && fault.Class != Passing {
		// This attempt made nothing, so it must not let us claim what someone else makes later.
		if t.node = before; !before.Live() {
			t.node.Stage = state.Gone
		}
	}
	if err := t.save(); err != nil {
		return nil, err
	}
	if Is(err, Lagging) {
		t.show(StepWaiting, "waiting for earlier changes to spread")
	}
	if Is(err, Conflict) && !t.clashed {
		// Whoever holds the name, an observation will tell.
		t.clashed = true
		return nil, nil
	}
	return nil, attempts.again(ctx, err)
}

func (t *applying) update(ctx context.Context, attempts *backoff, seen rawObservation) error {
	if t.acted {
		if time.Since(t.journal.Changed()) > t.Timing.Lag {
			return errors.New("the service took the change, but it still " + seen.Detail)
		}
		return t.pause(ctx, "waiting for the change to show")
	}
	t.show(StepRunning, "")
	if _, err := t.driver.update(t.writing, t.currentOp(), t.node.Inputs); err != nil {
		return attempts.again(ctx, err)
	}
	t.acted = true
	return nil
}
