package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

func newDestroyCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "destroy {NAME... | --expired}",
		Short: "Delete the resources that shiftwiz created (safe to repeat)",
		Long: "Delete the resources that shiftwiz created for each named cluster or RoleConfig, and nothing else.\n" +
			"Running it again checks for leftovers. It discards a draft, and refuses an imported cluster.\n" +
			"Several are destroyed at once, each RoleConfig after the clusters that use it.\n" +
			"With --expired, it destroys every cluster and RoleConfig that is past its expiresAfter.",
		Example: "  shiftwiz destroy payments\n  shiftwiz destroy lab-1 lab-2 lab-roles --yes\n" +
			"  shiftwiz destroy payments --dry-run   # show what would go and what would stay\n  shiftwiz destroy --expired --yes",
		Args: func(c *cobra.Command, names []string) error {
			if a.runner.OnlyExpired {
				return nil
			}
			return cobra.MinimumNArgs(1)(c, names)
		},
	}
	a.addFlags(c, "yes", "timeout", "force", "adopt", "full")
	addManualFlag(c, a)
	dry := c.Flags().Bool("dry-run", false, "show what would be deleted and what would stay, and change nothing")
	c.Flags().BoolVar(&a.runner.OnlyExpired, "expired", false, "destroy everything that is past its expiresAfter, instead of NAME")
	c.RunE = func(c *cobra.Command, names []string) error {
		destroy := destroyAll
		if *dry {
			destroy = dryRunDestroy
		}
		switch {
		case a.runner.OnlyExpired:
			return destroyExpired(c.Context(), a, names, destroy)
		case len(names) == 1 && !*dry:
			return runDestroy(c.Context(), a, names[0])
		}
		stored, err := a.findAll(names)
		if err != nil {
			return err
		}
		return destroy(c.Context(), a, stored)
	}
	return c
}

func runDestroy(ctx context.Context, a *app, name string) error {
	w, status, err := a.find(name)
	if err != nil {
		return err
	}
	if status.Phase == state.PhaseDraft {
		if status, err = dropDraft(w, status); err != nil {
			return err
		}
	}
	return destroyRun(ctx, w, status)
}

// destroyRun destroys a run. If the run is already destroyed, it searches again, and asks only if it finds resources.
func destroyRun(ctx context.Context, w workspace, status flows.Status) error {
	// A destroyed run has a next step only while something is kept.
	finished := status.Phase == state.PhaseDestroyed && status.Next == nil
	if err := w.requirePrompt("destroy"); err != nil && !finished {
		return err
	}
	p, err := w.PreviewDestroy(ctx, status.Name)
	if finished && errors.Is(err, state.ErrNotFound) {
		// The name belonged only to a draft.
		return reportFinished(w, status)
	} else if err != nil {
		return err
	}
	if err := checkPreflight(w, p, "shiftwiz destroy "+status.Name); err != nil {
		return err
	}
	if finished && p.Clean() {
		if err := w.Home.PurgeStraySecrets(status.Name); err != nil {
			return err
		}
		return reportFinished(w, status)
	}
	return confirmAndRun(ctx, w, p)
}

// dropDraft deletes a draft. It returns the status of the destroyed run with the same name, or of a run that never began.
func dropDraft(w workspace, draft flows.Status) (flows.Status, error) {
	if err := w.Home.DropDraft(draft.Name); err != nil {
		return draft, err
	}
	if !w.nameInUse(draft.Name) {
		if err := w.Home.Local().DropSecrets(draft.Name); err != nil {
			return draft, err
		}
	}
	if status, err := w.Status(draft.Name); !errors.Is(err, state.ErrNotFound) {
		return status, err
	}
	draft.Operation, draft.Phase, draft.Next = state.Destroy, state.PhaseDestroyed, nil
	return draft, nil
}
