package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// dryRun is what destroy --dry-run prints as JSON for each name.
type dryRun struct {
	Name string `json:"name"`
	// Draft means that the destroy would discard a draft.
	Draft bool `json:"draft,omitzero"`
	*flows.Preview
}

// dryRunDestroy shows what a destroy of the runs would do, in its order. It fails where that destroy would be refused.
func dryRunDestroy(ctx context.Context, a *app, stored []fleet.Stored) error {
	f, err := fleet.DryRunDestroy(ctx, stored)
	if err := cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	for i, r := range f.Runs {
		if i > 0 && !a.json() {
			fmt.Println()
		}
		if err := showDestroy(workspace{r.Runner, a}, r, statusIn(stored, r)); err != nil {
			r.Err = report(err)
		}
	}
	tell("This was a dry run, so nothing was changed.")
	return exitForFleet(f, state.Destroy)
}

func showDestroy(w workspace, r *fleet.Run, status flows.Status) error {
	shown := dryRun{Name: r.Name, Draft: status.Phase == state.PhaseDraft, Preview: r.Preview}
	if r.Preview == nil {
		shown.Preview = &flows.Preview{Target: status.Target, Checks: []flows.Check{}, Changes: []provision.Change{},
			Unmanaged: []provision.Unmanaged{}}
	}
	if err := cmp.Or(checkPreflight(w, shown.Preview, "shiftwiz destroy "+r.Name+" --dry-run"), r.Err); err != nil {
		return err
	}
	if w.app.json() {
		return printJSON(shown)
	}
	if shown.Draft {
		fmt.Printf("%s is a draft, and a destroy would discard it.\n", provision.Printable(r.Name))
	}
	if r.Preview != nil {
		plain.Plan(os.Stdout, r.Preview, w.app.full)
	}
	return nil
}
