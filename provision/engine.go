package provision

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Engine plans, applies and destroys the resources of one run.
type Engine struct {
	RunID, Name string
	Timing      Timing
	// NoWait ends an apply with ErrAccepted once the service has taken an Irreplaceable resource.
	NoWait bool
	// Kinds are all that the run's journal may hold.
	Kinds []Driver
	// Guard says what else uses the resources of a group, if anything does. It is asked
	// once, when the group's first resource is next to be deleted.
	Guard func(ctx context.Context, group string, cloudIDs []string) (usedBy string, err error)
}

// op is what a kind may know of the node as journalled.
func (e *Engine) op(n state.Node) rawOp {
	op := rawOp{owner: e.RunID, runName: e.Name}
	if n.Live() {
		op.Intent = n.Intent
		if n.Owner != "" {
			// What an earlier destroy kept still bears that run's id.
			op.owner = n.Owner
		}
		if n.Handle != nil {
			op.Known = &n.Handle
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %s", op.owner, n.ID, n.Generation, n.Inputs))
	op.Token = hex.EncodeToString(sum[:16])
	return op
}

func (e *Engine) observe(ctx context.Context, d Driver, op rawOp, inputs json.RawMessage, patience time.Duration) (rawObservation, error) {
	return retry(ctx, backoff{first: e.Timing.MinPoll, patience: patience}, func(ctx context.Context) (rawObservation, error) {
		seen, err := d.observe(ctx, op, inputs)
		if Is(err, Missing) {
			return rawObservation{Status: Absent}, nil
		}
		return seen, err
	})
}

// walk visits every id in its own goroutine, the moment those that it waits for are through.
// It returns the visits' errors, in the order of the ids.
func walk(ids []string, waitsFor func(id string) []string, visit func(id string) error) StepErrors {
	through := make(map[string]chan struct{}, len(ids))
	for _, id := range ids {
		through[id] = make(chan struct{})
	}
	errs := make([]error, len(ids))
	var visits sync.WaitGroup
	for i, id := range ids {
		visits.Go(func() {
			defer close(through[id])
			for _, other := range waitsFor(id) {
				<-through[other]
			}
			errs[i] = visit(id)
		})
	}
	visits.Wait()
	var failed StepErrors
	for i, err := range errs {
		if err != nil {
			failed = append(failed, &StepError{ID: ids[i], Err: err})
		}
	}
	return failed
}

// task is the work on one node while an operation holds the journal.
type task struct {
	*Engine
	journal *state.Journal
	events  *Stream
	driver  Driver
	// node is the record as it is to be journalled next.
	node     state.Node
	removing bool

	began   time.Time
	logSeen int
	shown   Step
}

// save journals the node, unless the journal says the same already.
func (t *task) save() error {
	old, now := t.journal.Node(t.node.ID), t.node
	if bytes.Equal(marshal(old), marshal(now)) {
		return nil
	}
	return t.journal.Append(state.Record{Node: &now})
}

func (t *task) show(s StepState, detail string) {
	step := Step{ID: t.node.ID, Group: t.node.Group, State: s, Detail: Printable(detail)}
	if step != t.shown {
		t.shown = step
		t.events.Emit(Event{Type: StepChanged, Step: &step})
	}
}

func (t *task) currentOp() rawOp {
	op := t.op(t.node)
	op.Removing, op.LogSeen = t.removing, t.logSeen
	return op
}

// look observes the node and passes on its new log lines.
func (t *task) look(ctx context.Context) (rawObservation, error) {
	// The longer a wait has lasted, the longer an outage is worth sitting out.
	seen, err := t.observe(ctx, t.driver, t.currentOp(), t.node.Inputs, max(t.Timing.Patience, time.Since(t.began)/2))
	for _, line := range seen.Log {
		t.events.Emit(Event{Type: Logged, Line: Printable(line)})
	}
	t.logSeen += len(seen.Log)
	return seen, err
}

// pause shows what the node waits for, and sleeps until the next observation is due.
func (t *task) pause(ctx context.Context, detail string) error {
	t.show(StepWaiting, detail)
	return sleep(ctx, t.Timing.poll(time.Since(t.began)))
}

// patient paces a request that may be refused until a change, made at the given time, has spread.
func (e *Engine) patient(changed func() time.Time) backoff {
	return backoff{first: e.Timing.MinPoll, patience: e.Timing.Patience,
		lagEnds: func() time.Time { return changed().Add(e.Timing.Lag) }}
}

// doubtful reports whether a create is so recent that "absent" cannot be believed yet.
func (t *task) doubtful() bool { return time.Since(t.node.Sent) < t.Timing.Doubt }
