package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func newEditCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "edit NAME",
		Short:   "Change a cluster or RoleConfig in the wizard, and review the changes first",
		Example: "  shiftwiz edit payments",
		Args:    cobra.ExactArgs(1),
	}
	a.addFlags(c, "kubeconfig", "force")
	c.RunE = func(c *cobra.Command, args []string) error {
		w, status, err := a.find(args[0])
		if err != nil {
			return err
		}
		name := status.Name
		if err := checkEditable(w, status); err != nil {
			return err
		}
		if !a.canInterview() {
			return usagef("edit needs a terminal; without one, save the spec, change it, and apply it:\n  %s\n  %s",
				saveSpecCommand(w, name), w.Suggest("shiftwiz apply -f "+newSpecFile(name)+" --yes"))
		}
		return runEdit(c.Context(), w, status, wizard.Options{})
	}
	return c
}

// newSpecFile differs from the likely name of the user's own file, which a shell redirect would silently overwrite.
func newSpecFile(name string) string { return plain.ShellQuote(name + ".new.yaml") }

func saveSpecCommand(w workspace, name string) string {
	return w.Suggest("shiftwiz export "+name+" --format spec") + " > " + newSpecFile(name)
}

func runEdit(ctx context.Context, w workspace, status flows.Status, options wizard.Options) error {
	name := status.Name
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	opened, err := w.Home.Read(name)
	if err != nil {
		return err
	}
	if format, err := w.Home.Exported(opened); err != nil {
		return err
	} else if format != "" && !w.Force {
		return w.ExportedError(name, format)
	}
	stored := questions.Stored{Target: opened.Target, Unfinished: !opened.Ended(state.PhaseReady)}
	if status.Cluster != nil {
		stored.Upgrades = status.Cluster.AvailableUpgrades
	}
	if stored.Typed, stored.Resolved, err = flows.StoredSpecs(opened); err != nil {
		return err
	}
	options.Edit, options.Lookup, options.Preview = &stored, w.Lookup, previewEdit(w, opened)
	switch result, err := interview(ctx, w, options); {
	case err != nil:
		return err
	case result.Unchanged:
		tell("The spec is the same as before, so %s was not changed.", name)
		return nil
	case result.Create == nil:
		tell("Nothing was changed.")
		return exitInterrupted
	default:
		defer warnOfOutdatedSpec(w, opened)
		return applyEdit(ctx, w, result.Create, options.Preview)
	}
}

// applyEdit asks for the agreement to an upgrade's gates, and then applies the changes that the user has confirmed, and no others.
func applyEdit(ctx context.Context, w workspace, confirmed *flows.Preview, preview previewFunc) error {
	p, err := askGates(ctx, w, confirmed, func() (*flows.Preview, error) { return flows.Passed(preview(ctx, confirmed.Typed)) })
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(p.Changes, confirmed.Changes) {
		tell("The plan has changed since the review.")
		return confirmAndRun(ctx, w, p)
	}
	return operate(ctx, w, p)
}

type previewFunc = func(context.Context, spec.Spec) (*flows.Preview, error)

// previewEdit fails if another command has changed the run, because the edit would undo that
// change, or recreate a destroyed cluster. After the preview, Start guards against that.
func previewEdit(w workspace, opened *state.Run) previewFunc {
	return func(ctx context.Context, edited spec.Spec) (*flows.Preview, error) {
		p, previewErr := w.Preview(ctx, edited)
		switch now, err := w.Home.Read(opened.Name); {
		case err != nil && !errors.Is(err, state.ErrNotFound):
			return nil, err
		case err != nil, now.Operation != state.Apply, now.RunID != opened.RunID, !bytes.Equal(now.Typed, opened.Typed):
			return nil, fmt.Errorf("another shiftwiz process has changed %s since this edit began. Quit, and then run: %s",
				opened.Name, w.Suggest("shiftwiz edit "+opened.Name))
		default:
			return p, previewErr
		}
	}
}

// warnOfOutdatedSpec checks the journal, which has the new spec as soon as an apply has begun, however the apply ends.
func warnOfOutdatedSpec(w workspace, opened *state.Run) {
	if now, err := w.Home.Read(opened.Name); err == nil && !bytes.Equal(now.Typed, opened.Typed) {
		tell("Any spec file of %s is now out of date, and applying it would undo this edit.\n"+
			"To save the new spec, run:\n  %s",
			opened.Name, saveSpecCommand(w, opened.Name))
	}
}

// checkEditable returns an error if the run cannot be edited in its current phase.
func checkEditable(w workspace, status flows.Status) error {
	var why, command string
	held := w.Home.CheckFree(status.Name)
	switch name := status.Name; {
	case status.Phase == state.PhaseDraft:
		why, command = "is a draft, so it has no resources yet. To continue it", "resume "+name
	case status.Busy(), errors.Is(held, state.ErrBusy):
		why, command = "is in use by another shiftwiz process"+status.HeldBy()+". To follow its progress", "status "+name
	case held != nil:
		return held
	case status.Phase == state.PhaseDestroyed:
		why, command = "is destroyed, so there is nothing to change. To get its spec", "export "+name+" --format spec --fresh"
	case status.Operation == state.Destroy:
		why, command = "is partly destroyed. To finish the destroy", "resume "+name
	default:
		return nil
	}
	return usagef("%s %s, run: %s", status.Name, why, w.Suggest("shiftwiz "+command))
}
