package provision

import (
	"context"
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
