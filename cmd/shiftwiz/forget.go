package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newForgetCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "forget NAME",
		Short: "Remove a cluster from the state, and keep its resources",
		Long: "Remove a cluster or RoleConfig and its secrets from the state. Nothing in the cloud changes.\n" +
			"The command asks for confirmation if resources still exist.",
		Example: "  shiftwiz export payments --format hcl --out terraform\n  shiftwiz forget payments",
		Args:    cobra.ExactArgs(1),
		RunE:    func(c *cobra.Command, args []string) error { return runForget(c.Context(), a, args[0]) },
	}
	a.addFlags(c, "yes")
	return c
}

func runForget(ctx context.Context, a *app, name string) error {
	w, status, err := a.find(name)
	// Of a run that was moved away, only a note remains.
	moved := errors.Is(err, state.ErrMoved) && errors.Is(err, state.ErrNotFound)
	if err != nil && !moved {
		return err
	}
	run, err := w.Home.Read(name)
	if errors.Is(err, state.ErrNotFound) {
		// It is a draft or a note.
		run = &state.Run{}
	} else if err != nil {
		return err
	}
	if err := w.Home.CheckFree(name); err != nil {
		return err
	}
	left := slices.DeleteFunc(run.LiveNodes(), func(n state.Node) bool { return !n.Deletable() })
	if len(left) > 0 {
		if err := confirmForget(ctx, w, run, len(left)); err != nil {
			return err
		}
	}
	if err := w.Home.Forget(name, run.Seq); err != nil {
		return err
	}
	if a.json() {
		return printJSON(struct {
			Name string `json:"name"`
			Left int    `json:"left"`
		}{name, len(left)})
	}
	if moved {
		fmt.Printf("Forgot where %s was moved to, so the name can be used here again.\n", name)
		return nil
	}
	if status.Phase == state.PhaseDraft {
		fmt.Printf("Forgot the draft %s.\n", name)
		return nil
	}
	fmt.Printf("Forgot %s. Nothing in %s was changed.\n", name, plain.Where(run.Target))
	return nil
}

func confirmForget(ctx context.Context, w workspace, run *state.Run, left int) error {
	if storesPasswords(ctx, w, run.Name, run.Product) {
		tell("warning: this deletes the generated passwords. To print them first, run: %s",
			w.Suggest("shiftwiz credentials "+run.Name))
	}
	// A journal that cannot be read is for `list` to report.
	home, others, _ := w.Home.ReadAll()
	for _, other := range others {
		if user, err := home.Read(other); err == nil && flows.Active(user) {
			if typed, _, _ := flows.StoredSpecs(user); typed.Roles.Ref == run.Name {
				tell("warning: %s has this RoleConfig as its roles.ref; "+
					"before you apply it again, list the same roles under roles.existing", other)
			}
		}
	}
	return w.confirm(ctx, "forget", fmt.Sprintf("The %d resources of %s stay in %s, and shiftwiz can no longer destroy them. "+
		"Their secrets are deleted from %s.", left, run.Name, plain.Where(run.Target), w.Home.Noun()))
}
