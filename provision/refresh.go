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
	liveParent := func(id string) []string {
		if parent := run.Nodes[id].PartOf; run.Nodes[parent].Live() {
			return []string{parent}
		}
		return nil
	}
	failed := walk(ids, liveParent, func(id string) (err error) {
		mu.Lock()
		n := nodes[id]
		orphaned := len(liveParent(id)) > 0 && !nodes[n.PartOf].Live()
		mu.Unlock()
		step := Step{ID: id, Group: n.Group}
		if orphaned {
			if n.Stage = state.Gone; run.Operation == state.Apply {
				step.State = StepPending
			}
		} else {
			step.State, step.Detail, err = e.refresh(ctx, &n, run.Operation)
		}
		mu.Lock()
		defer mu.Unlock()
		if nodes[id] = n; step.State != "" {
			steps[id] = step
		}
		return err
	})
	return nodes, steps, cmp.Or(context.Cause(ctx), failed.orNil())
}

// refresh updates one node, and returns the state and detail of its step. The state is empty if there is nothing to report.
func (e *Engine) refresh(ctx context.Context, n *state.Node, operation state.Operation) (StepState, string, error) {
	d, err := e.driverOf(*n)
	if err != nil {
		return "", "", err
	}
	removing, requested := operation == state.Destroy, n.Stage == state.Requested
	if requested && hasPlaceholder(n.Inputs) {
		return "", "", nil
	}
	seen, err := e.find(ctx, d, *n, removing)
	if _, refused := errors.AsType[*Refusal](err); refused {
		return StepFailed, err.Error(), nil
	} else if isActionRequired(err) {
		return StepWaiting, err.Error(), nil
	} else if err != nil {
		return "", "", err
	}
	if seen.Status == Absent || n.Owner != "" && seen.Owner == Other {
		if requested && !removing {
			return "", "", nil
		}
		known := n.Handle != nil
		if n.Stage, n.Note = state.Gone, ""; known && !removing {
			return StepFailed, "no longer exists", nil
		}
		return "", "", nil
	}
	n.Handle = seen.Out
	switch {
	case seen.Status == Leaving, seen.Status == Pending, seen.Status == Busy:
		return StepWaiting, seen.Detail, nil
	case removing:
		return "", "", nil
	case seen.Status == Failed:
		return StepFailed, seen.Detail, nil
	case seen.Status == Drifted:
		return StepPending, seen.Detail, nil
	}
	if n.Stage = state.Done; n.Awaited() == string(Create) || n.Awaited() == string(Update) {
		n.Manual = &state.Manual{Area: n.Manual.Area, Prune: n.Manual.Prune}
	}
	return "", "", nil
}
