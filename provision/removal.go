package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// outcome is what a node's removal means for the nodes that it needs.
type outcome int

const (
	blocked outcome = iota
	cleared
	kept
)

// removing is the task of deleting one node.
type removing struct {
	*task
	outcome    outcome
	dependents []string
	parts      []*removing
	// carried nodes go with the node that they are part of.
	carried bool
}

// settle finds out whether a create whose reply was lost took effect.
func (t *removing) settle(ctx context.Context) error {
	if t.node.Stage != state.Intended || t.carried || !t.node.Deletable() {
		return nil
	}
	seen, err := t.find(ctx)
	if err != nil {
		return err
	}
	if seen.Status == Absent {
		return t.gone()
	}
	t.node.Stage, t.node.Intent = state.Created, nil
	return t.save()
}

// find observes the node. Someone else's resource in its place counts as Absent.
func (t *removing) find(ctx context.Context) (rawObservation, error) {
	for {
		seen, err := t.look(ctx)
		switch {
		case err != nil:
			return seen, err
		case seen.Status != Absent && seen.Owner != Other:
			t.node.Handle, t.node.CloudID = seen.Out, seen.CloudID
			return seen, nil
		// Even a resource that was seen a moment ago can be missing from the next read.
		case seen.Status != Absent || t.acted || !t.doubtful(t.driver, t.node):
			return rawObservation{Status: Absent}, nil
		}
		if err := t.pause(ctx, "making sure that it is not there"); err != nil {
			return seen, err
		}
	}
}

func (t *removing) run(ctx context.Context, keptFor string, guard func() (string, error)) error {
	switch {
	case !t.node.Live():
		t.outcome = cleared
		return nil
	case keptFor != "" && (t.carried || !t.node.Deletable()):
		t.outcome = kept
		if !t.carried {
			t.show(StepBorrowed, "")
		}
		return nil
	case t.carried:
		t.outcome = cleared
		return nil
	case !t.node.Deletable():
		return t.release()
	}
	// The first read goes out beside the guard's.
	verdict, first := inBackground(guard), t.firstLook(ctx, keptFor)
	usedBy, err := verdict()
	switch {
	case err != nil:
		return fmt.Errorf("could not make sure that nothing else uses it: %w", err)
	case usedBy != "":
		return t.keep("used by " + usedBy)
	case keptFor != "":
		return t.keep("needed by " + keptFor)
	}
	err = t.delete(ctx, first)
	if inUse, ok := errors.AsType[*InUse](err); ok {
		return t.keep(inUse.Reason)
	} else if err != nil {
		return err
	}
	return t.gone()
}

// sighting is an observation, with its time.
type sighting struct {
	seen rawObservation
	err  error
	at   time.Time
}

// freshFor is how long a sighting counts as made just before the delete. A guard can take minutes.
const freshFor = time.Second

func (t *removing) sight(ctx context.Context) sighting {
	seen, err := t.find(ctx)
	return sighting{seen, err, time.Now()}
}

func (t *removing) firstLook(ctx context.Context, keptFor string) sighting {
	switch {
	case keptFor != "" || t.driver.remove == nil:
		return sighting{}
	case t.driver.unmistakable && t.node.Stage == state.Done:
		return sighting{seen: rawObservation{Status: Ready}, at: time.Now()}
	default:
		return t.sight(ctx)
	}
}

func (t *removing) delete(ctx context.Context, last sighting) error {
	if t.driver.remove == nil {
		// A setting that has left the spec stays as it is.
		return nil
	}
	t.show(StepRunning, "")
	attempts, spread := t.patientFromNow(), t.journal.Changed().Add(t.Timing.Doubt)
	attempts.tell = t.tryingAgain
	for {
		if time.Since(last.at) > freshFor {
			last = t.sight(ctx)
		}
		seen, err, at := last.seen, last.err, last.at
		last.at = time.Time{}
		if err != nil || seen.Status == Absent {
			return err
		}
		t.node.Stage, t.node.Note = state.Deleting, ""
		if err := t.save(); err != nil {
			return err
		}
		if !t.acted && seen.Status != Leaving && seen.Status != Busy {
			seen, err = t.driver.remove(ctx, t.currentOp(), t.node.Inputs)
			if _, inUse := errors.AsType[*InUse](err); inUse && time.Now().Before(spread) {
				// Its user may be one that the run has just deleted, and a stale read still shows.
				t.show(StepWaiting, "making sure that it is still in use")
				if err := sleep(ctx, t.Timing.Doubt/4); err != nil {
					return err
				}
				continue
			}
			if Is(err, Throttled) {
				// The read still holds, and another would only use up more of the limit.
				last.at = at
			}
			if err != nil {
				// Even "not found" is checked, since it may be about something that the delete touched.
				if err := attempts.again(ctx, err); err != nil {
					return err
				}
				continue
			}
			if t.acted = true; seen.Status == Absent {
				return nil
			}
		}
		if err := t.pause(ctx, seen.Detail); err != nil {
			return err
		}
	}
}

// finish journals the node's last stage, after that of its parts.
func (t *removing) finish(stage state.Stage, shown StepState, note string) error {
	var records []state.Record
	all := append(slices.Clone(t.parts), t)
	for _, each := range all {
		n := each.node
		if stage == state.Gone {
			n.Stage, n.Intent = stage, nil
			n.Generation++
		} else if n.Stage != state.Intended {
			n.Stage = stage
		}
		n.Note = note
		each.node = n
		records = append(records, state.Record{Node: &n})
	}
	if err := t.journal.Append(records...); err != nil {
		return err
	}
	for _, each := range all {
		each.show(shown, note)
	}
	if t.outcome = cleared; stage == state.Kept {
		t.outcome = kept
	}
	return nil
}

func (t *removing) gone() error { return t.finish(state.Gone, StepDone, "") }

func (t *removing) keep(why string) error { return t.finish(state.Kept, StepKept, why) }

// release lets go of what was never the run's to delete.
func (t *removing) release() error {
	if t.node.Owner == "" {
		return t.finish(state.Gone, StepBorrowed, "")
	}
	return t.finish(state.Gone, StepKept, "it serves the whole account")
}
