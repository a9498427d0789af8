package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func planFiles(ctx context.Context, a *app, specs specFlags, strict bool) error {
	files, err := specs.loadAll()
	if err != nil {
		return err
	}
	w := a.workspace(a.sandbox)
	return showPlans(ctx, a, fleet.Plan(ctx, w.Runner, w.withoutLapsed(files)), strict)
}

// planStored plans the named runs or, without names, all that exist.
func planStored(c *cobra.Command, a *app, names []string, strict bool) error {
	if err := refuseSingleFlags(c); err != nil {
		return err
	}
	stored, err := a.findAll(names)
	if err != nil {
		return hintAtFile(err, slice.First(names, fleet.HasSpecExtension))
	}
	// One journal that cannot be read does not hide the drift of the others.
	var unreadable error
	if len(names) == 0 {
		stored, unreadable = a.existing()
	}
	outcome := showPlans(c.Context(), a, fleet.PlanStored(c.Context(), stored), strict)
	if unreadable != nil && c.Context().Err() == nil {
		return unreadable
	}
	return outcome
}

// existing returns the runs that have begun and are not destroyed, and the errors of those that cannot be read.
func (a *app) existing() (stored []fleet.Stored, _ error) {
	var errs []error
	for _, w := range a.workspaces() {
		all, err := w.List(flows.Summary)
		errs = append(errs, causes(err)...)
		for _, status := range slice.Filter(all, flows.Status.Exists) {
			stored = append(stored, fleet.Stored{Runner: w.Runner, Status: status})
		}
	}
	return stored, joinDistinct(errs)
}

// runPlan is an item of the array that plan prints as JSON for several runs. It has either a Preview or an Error.
type runPlan struct {
	Name string `json:"name"`
	File string `json:"file,omitzero"`
	// After names the RoleConfig whose apply the plan assumes.
	After string `json:"after,omitzero"`
	*flows.Preview
	Error *planError `json:"error,omitzero"`
}

type planError struct {
	Message  string        `json:"message"`
	ExitCode int           `json:"exitCode"`
	Problems spec.Problems `json:"problems,omitempty"`
}

func planOf(r *fleet.Run) runPlan {
	shown := runPlan{Name: r.Name}
	if r.File != nil {
		shown.File = r.File.Path()
	}
	if r.Err != nil {
		shown.Error = &planError{Message: r.Err.Error(), ExitCode: int(codeOfRun(r, ""))}
		if rejection, rejected := errors.AsType[*flows.Rejection](r.Err); rejected {
			shown.Error.Problems = rejection.Problems
		}
	} else if shown.Preview = r.Preview; r.Preview.Provisional() {
		shown.After = r.After[0].Name
	}
	return shown
}

// showPlans prints the plans of several runs. With strict, a change gives exitDiffers, unless a plan has failed.
func showPlans(ctx context.Context, a *app, f *fleet.Fleet, strict bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, r := range f.Planned() {
		r.Err = r.Runner.FailureError(r.Preview)
	}
	printPreflights(f)
	var err error
	switch {
	case a.markdown():
		for _, r := range f.Runs {
			a.addToComment(r.Name, r.Preview, r.Err)
		}
	case a.json():
		err = printJSON(slice.Map(f.Runs, planOf))
	case len(f.Runs) == 0:
		tell("There are no clusters or RoleConfigs to plan.")
	default:
		plain.FleetPlan(os.Stdout, f, a.full)
	}
	code := exitForFleet(f, "")
	if code == exitDone && strict && slices.ContainsFunc(f.Runs, hasChanges) {
		code = exitDiffers
	}
	return cmp.Or[error](err, code)
}
