package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Destroy deletes what the journal says the run made, open intents included, in reverse order.
// A failure holds up only what the failed node needs.
func (e *Engine) Destroy(ctx context.Context, journal *state.Journal, events *Stream) error {
	return e.remove(ctx, journal.Run().LiveNodes(), journal, events)
}

// outcome is what a node's removal means for the nodes that it needs.
type outcome int

const (
	blocked outcome = iota
	cleared
	kept
)

type removing struct {
	*task
	outcome    outcome
	dependents []string
	parts      []*removing
	// carried nodes go with the node that they are part of.
	carried bool
}

func (e *Engine) remove(ctx context.Context, nodes []state.Node, journal *state.Journal, events *Stream) error {
	ids, tasks := make([]string, len(nodes)), map[string]*removing{}
	for i, n := range nodes {
		driver, err := e.driverOf(n)
		if err != nil {
			return err
		}
		ids[i] = n.ID
		tasks[n.ID] = &removing{task: &task{Engine: e, journal: journal, events: events, driver: driver, node: n, removing: true}}
	}
	for _, n := range nodes {
		for _, id := range n.Needs {
			if needed := tasks[id]; needed != nil {
				needed.dependents = append(needed.dependents, n.ID)
			}
		}
		if parent := tasks[n.PartOf]; parent != nil && parent.node.Deletable() {
			parent.parts, tasks[n.ID].carried = append(parent.parts, tasks[n.ID]), true
		}
	}
	each := func(waitsFor func(string) []string, step func(*removing) error) error {
		failed := walk(ids, waitsFor, func(id string) error {
			t := tasks[id]
			t.began = time.Now()
			err := step(t)
			if isQuestion(err) {
				t.show(StepWaiting, "waiting for you")
			} else if err != nil && ctx.Err() == nil {
				t.show(StepFailed, err.Error())
			}
			return err
		})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return failed.orNil()
	}

	// Open intents come first: until they are settled, the guards cannot know all the ids.
	if err := each(func(string) []string { return nil }, func(t *removing) error { return t.settle(ctx) }); err != nil {
		return err
	}
	guards := e.guards(ctx, journal.Run().LiveNodes(), tasks)
	return each(func(id string) []string { return tasks[id].dependents }, func(t *removing) error {
		keptFor := ""
		for _, id := range t.dependents {
			switch tasks[id].outcome {
			case blocked:
				return nil
			case kept:
				keptFor = id
			}
		}
		return t.run(ctx, keptFor, guards[t.node.Group])
	})
}

// guards gives each group a function that asks the engine's Guard once.
func (e *Engine) guards(ctx context.Context, live []state.Node, tasks map[string]*removing) map[string]func() (string, error) {
	cloudIDs, staying := map[string][]string{}, map[string]string{}
	for _, n := range live {
		if t := tasks[n.ID]; t == nil {
			staying[n.CloudID] = n.ID
		} else if t.node.Deletable() {
			cloudIDs[n.Group] = append(cloudIDs[n.Group], n.CloudID)
		}
	}
	guards := map[string]func() (string, error){}
	for group, members := range cloudIDs {
		members = slices.DeleteFunc(members, func(id string) bool { return id == "" })
		ask := func() (string, error) {
			// A spec can come to name by id what it once had made, and so seem to have dropped it.
			for _, id := range members {
				if staying[id] != "" {
					return staying[id], nil
				}
			}
			return retry(ctx, e.patientFromNow(), func(ctx context.Context) (string, error) {
				return e.Guard(ctx, group, members)
			})
		}
		start := sync.OnceValue(func() func() (string, error) { return inBackground(ask) })
		guards[group] = func() (string, error) { return start()() }
	}
	return guards
}

// patientFromNow suits a teardown, where what a deleted cluster held is let go in its own time.
func (e *Engine) patientFromNow() backoff {
	now := time.Now()
	return e.patient(func() time.Time { return now })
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
