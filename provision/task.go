package provision

import (
	"bytes"
	"context"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// task is the work on one node while an operation holds the journal.
type task struct {
	*Engine
	journal *state.Journal
	events  *Stream
	driver  Driver
	// node is the record as it is to be journalled next.
	node     state.Node
	removing bool
	// created means that a create has been accepted, and acted that an update or delete has been sent.
	created, acted bool
	// action is what the step does to the resource, if anything.
	action Action

	began time.Time
	// actedAt is when the service accepted the delete.
	actedAt  time.Time
	readTook time.Duration
	logSeen  int
	shown    Step
}

// save journals the node, unless the journal says the same already. The record is durable before the next write is sent.
func (t *task) save() error {
	old, now := t.journal.Node(t.node.ID), t.node
	if bytes.Equal(marshal(old), marshal(now)) {
		return nil
	}
	return t.journal.Note(state.Record{Node: &now})
}

func (t *task) show(s StepState, detail string) {
	step := Step{ID: t.node.ID, Group: t.node.Group, Action: t.action, State: s, Detail: detail}
	if step.Action != "" {
		step.Manual = t.driver.manualArea()
	}
	if t.removing && step.ID == t.Reinstall {
		step.ID = failedInstallStep(step.ID)
	}
	if step != t.shown {
		t.shown = step
		t.events.Emit(Event{Type: StepChanged, Step: &step})
	}
}

func (t *task) tryingAgain(fault *Fault) { t.show(StepWaiting, "trying again: "+fault.Error()) }

func (t *task) currentOp() rawOp {
	op := t.op(t.node)
	op.Removing, op.LogSeen, op.Created, op.Acted, op.task = t.removing, t.logSeen, t.created, t.acted, t
	return op
}

// read observes the node and passes on its new log lines.
func (t *task) read(ctx context.Context) (rawObservation, error) {
	// The longer the task has waited, the longer an outage is worth retrying.
	attempts := backoff{first: t.Timing.MinPoll, patience: max(t.Timing.Patience, time.Since(t.began)/2),
		tries: stepTries, notify: t.tryingAgain}
	if t.acted && t.removing {
		attempts.lagEnds = func() time.Time { return t.actedAt.Add(t.Timing.ReadLag + t.Timing.GracePeriod) }
	}
	sent := time.Now()
	seen, err := t.observe(ctx, t.driver, t.currentOp(), t.node.Inputs, attempts)
	t.readTook = time.Since(sent)
	for _, line := range seen.Log {
		t.events.Emit(Event{Type: Logged, Line: line})
	}
	t.logSeen += len(seen.Log)
	return seen, err
}

// pause shows what the node waits for, and sleeps until the next observation is due.
func (t *task) pause(ctx context.Context, detail string) error {
	t.show(StepWaiting, detail)
	// A change that the last read just missed is seen only when the next read ends, so the interval includes both reads.
	interval := t.Timing.poll(time.Since(t.began) - 2*t.readTook)
	return sleep(ctx, max(interval-2*t.readTook, min(interval, max(interval/2, t.Timing.MinPoll))))
}

// lagBackoff returns the backoff for a request that may be refused until a change, made at the given time, has propagated.
func (e *Engine) lagBackoff(changed func() time.Time) backoff {
	return backoff{first: e.Timing.MinPoll, patience: e.Timing.Patience,
		tries: stepTries, lagEnds: func() time.Time { return changed().Add(e.Timing.Lag) }}
}

// writeAttempts is lagBackoff for the node's own writes.
func (t *task) writeAttempts(changed func() time.Time) backoff {
	attempts := t.lagBackoff(changed)
	if attempts.notify = t.tryingAgain; t.driver.LaggingWrites {
		attempts.lagEnds = func() time.Time { return changed().Add(max(t.Timing.Lag, t.Timing.ReadLag)) }
	}
	// The journal lacks the changes that others made just before the command, such as a RoleConfig's new roles.
	attempts.othersLagEnds = t.Began.Add(t.Timing.Lag)
	return attempts
}
