package provision

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/shiftwiz/shiftwiz/state"
)

// Refresh reads each live node of a run from its service, and writes nothing. It returns the updated
// nodes, and a step for each node that is not simply ready.
func (e *Engine) Refresh(ctx context.Context, run *state.Run) (map[string]state.Node, map[string]Step, error) {
	var mu sync.Mutex
	nodes, steps := maps.Clone(run.Nodes), map[string]Step{}
	var ids []string
	for _, n := range run.LiveNodes() {
		ids = append(ids, n.ID)
	}
	whole := func(id string) []string {
		if parent := run.Nodes[id].PartOf; run.Nodes[parent].Live() {
			return []string{parent}
		}
		return nil
	}
	failed := walk(ids, whole, func(id string) error {
		mu.Lock()
		n := nodes[id]
		orphaned := len(whole(id)) > 0 && !nodes[n.PartOf].Live()
		mu.Unlock()
		step, err := Step{}, error(nil)
		if orphaned {
			if n.Stage = state.Gone; run.Operation == state.Apply {
				step.State = StepPending
			}
		} else {
			step, err = e.refresh(ctx, &n, run.Operation)
		}
		mu.Lock()
		defer mu.Unlock()
		if nodes[id] = n; step.State != "" {
			steps[id] = Step{ID: id, Group: n.Group, State: step.State, Detail: step.Detail}
		}
		return err
	})
	return nodes, steps, cmp.Or(context.Cause(ctx), failed.orNil())
}

func (e *Engine) refresh(ctx context.Context, n *state.Node, operation state.Operation) (Step, error) {
	d, err := e.driverOf(*n)
	if err != nil {
		return Step{}, err
	}
	removing := operation == state.Destroy
	seen, err := e.find(ctx, d, *n, removing)
	if _, refused := errors.AsType[*Refusal](err); refused {
		return Step{State: StepFailed, Detail: err.Error()}, nil
	} else if isActionRequired(err) {
		return Step{State: StepWaiting, Detail: err.Error()}, nil
	} else if err != nil {
		return Step{}, err
	}
	if seen.Status == Absent || n.Owner != "" && seen.Owner == Other {
		known := n.Handle != nil
		if n.Stage, n.Note = state.Gone, ""; known && !removing {
			return Step{State: StepFailed, Detail: "no longer exists"}, nil
		}
		return Step{}, nil
	}
	n.Handle = seen.Out
	switch {
	case seen.Status == Leaving, seen.Status == Pending, seen.Status == Busy:
		return Step{State: StepWaiting, Detail: seen.Detail}, nil
	case removing:
		return Step{}, nil
	case seen.Status == Failed:
		return Step{State: StepFailed, Detail: seen.Detail}, nil
	case seen.Status == Drifted:
		return Step{State: StepPending, Detail: seen.Detail}, nil
	}
	n.Stage = state.Done
	return Step{}, nil
}
