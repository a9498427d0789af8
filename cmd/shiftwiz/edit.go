package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func newEditCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "edit NAME",
		Short:   "Change a run in the wizard, and see the diff before it is applied",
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
			return usageError(fmt.Sprintf("edit needs a terminal; without one, save the spec, change it, and apply it:\n  %s\n  %s",
				saveSpecCommand(w, name), w.Suggest("shiftwiz apply -f "+newSpecFile(name)+" --yes")))
		}
		return runEdit(c.Context(), w, name)
	}
	return c
}

// newSpecFile is not the name that the user's own file is likely to have, which a shell would overwrite unasked.
func newSpecFile(name string) string { return shellQuote(name + ".new.yaml") }

func saveSpecCommand(w workspace, name string) string {
	return w.Suggest("shiftwiz export "+name+" --format spec") + " > " + newSpecFile(name)
}

func runEdit(ctx context.Context, w workspace, name string) error {
	if err := w.app.moveLogOffScreen(); err != nil {
		return err
	}
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	opened, err := w.Home.Read(name)
	if err != nil {
		return err
	}
	if format, err := w.Home.Exported(opened); err != nil {
		return err
	} else if format != "" && !w.Force {
		return w.HandedOver(name, format)
	}
	stored := questions.Stored{Target: opened.Target, Unfinished: !opened.Ended(state.PhaseReady)}
	if stored.Typed, stored.Resolved, err = flows.StoredSpecs(opened); err != nil {
		return err
	}
	options := wizard.Options{Home: w.Home, Sandbox: w.Sandbox, Edit: &stored, Lookup: w.Lookup, Preview: previewEdit(w, opened)}
	switch result, err := interview(ctx, w, options); {
	case err != nil && terminalClosed():
		return exitInterrupted
	case err != nil:
		return err
	case result.Unchanged:
		fmt.Fprintf(os.Stderr, "Nothing differs, so %s was not changed.\n", name)
		return nil
	case result.Create == nil:
		fmt.Fprintln(os.Stderr, "Nothing was changed.")
		return exitInterrupted
	default:
		defer warnOfOutdatedSpec(w, opened)
		return operate(ctx, w, result.Create)
	}
}

// previewEdit refuses once another command has changed the run: the edit would undo that
// change, or make a destroyed cluster again. From the preview on, Start guards against that.
func previewEdit(w workspace, opened *state.Run) func(context.Context, spec.Spec) (*flows.Preview, error) {
	return func(ctx context.Context, edited spec.Spec) (*flows.Preview, error) {
		p, previewErr := w.Preview(ctx, edited)
		switch now, err := w.Home.Read(opened.Name); {
		case err != nil && !errors.Is(err, state.ErrNotFound):
			return nil, err
		case err != nil, now.Operation != state.Apply, now.RunID != opened.RunID, !bytes.Equal(now.Typed, opened.Typed):
			return nil, fmt.Errorf("another shiftwiz has changed %s since this edit began; quit, and start again with: %s",
				opened.Name, w.Suggest("shiftwiz edit "+opened.Name))
		default:
			return p, previewErr
		}
	}
}

// warnOfOutdatedSpec asks the journal, which has the new spec as soon as an apply has begun, however that ends.
func warnOfOutdatedSpec(w workspace, opened *state.Run) {
	if now, err := w.Home.Read(opened.Name); err == nil && !bytes.Equal(now.Typed, opened.Typed) {
		fmt.Fprintf(os.Stderr, "Any spec file of %s is now behind, and applying it would undo this edit.\nGet the new one with:\n  %s\n",
			opened.Name, saveSpecCommand(w, opened.Name))
	}
}

// checkEditable says why a run is not.
func checkEditable(w workspace, status flows.Status) error {
	var why, command string
	switch name := status.Name; {
	case status.Phase == state.PhaseDraft:
		why, command = "is a draft, so nothing of it exists yet; go on with it", "resume "+name
	case status.Phase == state.PhaseRunning, status.Phase == state.PhaseDestroying, w.Home.Busy(name):
		why, command = "is in use by another shiftwiz; follow it", "status "+name
	case status.Phase == state.PhaseDestroyed:
		why, command = "is destroyed, so there is nothing to change; get its spec", "export "+name+" --format spec --fresh"
	case status.Operation == state.Destroy:
		why, command = "is partly destroyed; finish that", "resume "+name
	default:
		return nil
	}
	return usageError(fmt.Sprintf("%s %s with: %s", status.Name, why, w.Suggest("shiftwiz "+command)))
}
