package main

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// destroyAll destroys the runs at once, after one confirmation.
func destroyAll(ctx context.Context, a *app, stored []fleet.Stored) error {
	if err := (workspace{app: a}).requirePrompt("destroy"); err != nil {
		return err
	}
	f, err := fleet.PlanDestroy(ctx, stored)
	if err != nil {
		return err
	}
	for _, r := range f.Planned() {
		if format := statusIn(stored, r).Exported; format != "" {
			tell("%s: warning: another tool may own it, since it was exported as %s", r.Name, provision.Printable(format))
		}
	}
	if err := confirmFleet(ctx, a, f); err != nil {
		return err
	}
	for _, r := range f.Planned() {
		if status := statusIn(stored, r); status.Phase == state.PhaseDraft {
			_, r.Err = dropDraft(workspace{r.Runner, a}, status)
			r.Changed = r.Err == nil
		}
	}
	return operateFleet(ctx, a, f)
}

// statusIn returns the status that a run had when it was found.
func statusIn(stored []fleet.Stored, r *fleet.Run) flows.Status {
	return slice.First(stored, func(s fleet.Stored) bool { return s.Status.Name == r.Name }).Status
}
