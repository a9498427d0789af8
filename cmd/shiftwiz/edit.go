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

func (a *app) editCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "edit NAME",
		Short:   "Change a run in the wizard, and see the diff before it is applied",
		Example: "  shiftwiz edit payments",
		Args:    cobra.ExactArgs(1),
	}
	kubeconfig := kubeconfigFlag(c)
	var force bool
	forceFlag(c, &force)
	c.RunE = func(c *cobra.Command, args []string) error {
		s, status, err := a.find(args[0])
		if err != nil {
			return err
		}
		name := status.Name
		if err := s.editable(status); err != nil {
			return err
		}
		if !a.canInterview() {
			return usageError(fmt.Sprintf("edit needs a terminal; without one, save the spec, change it, and apply it:\n  %s\n  %s",
				s.saveSpecCommand(name), s.Suggest("shiftwiz apply -f "+newSpecFile(name)+" --yes")))
		}
		if s, err = a.offScreen(s); err != nil {
			return err
		}
		s.Kubeconfig, s.Force = *kubeconfig, force
		return a.edit(c.Context(), s, name)
	}
	return c
}

// newSpecFile is not the name that the user's own file is likely to have, which a shell would overwrite unasked.
func newSpecFile(name string) string { return shellQuote(name + ".new.yaml") }

func (s site) saveSpecCommand(name string) string {
	return s.Suggest("shiftwiz export "+name+" --format spec") + " > " + newSpecFile(name)
}

func (a *app) edit(ctx context.Context, s site, name string) error {
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	opened, err := s.Home.Read(name)
	if err != nil {
		return err
	}
	if format, err := s.Home.Exported(opened); err != nil {
		return err
	} else if format != "" && !s.Force {
		return s.HandedOver(name, format)
	}
	stored := questions.Stored{Target: opened.Target, Unfinished: !opened.Ended(state.PhaseReady)}
	if stored.Typed, stored.Resolved, err = flows.StoredSpecs(opened); err != nil {
		return err
	}
	options := wizard.Options{Home: s.Home, Sandbox: s.Sandbox, Edit: &stored, Lookup: s.Lookup, Preview: s.previewEdit(opened)}
	switch result, err := a.interview(ctx, options); {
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
		defer s.sayIfBehind(opened)
		return a.operate(ctx, s, result.Create, defaultTimeout)
	}
}

// previewEdit refuses once another command has changed the run: the edit would undo that
// change, or make a destroyed cluster again. From the preview on, Start guards against that.
func (s site) previewEdit(opened *state.Run) func(context.Context, spec.Spec) (*flows.Preview, error) {
	return func(ctx context.Context, edited spec.Spec) (*flows.Preview, error) {
		p, previewErr := s.Preview(ctx, edited)
		switch now, err := s.Home.Read(opened.Name); {
		case err != nil && !errors.Is(err, state.ErrNotFound):
			return nil, err
		case err != nil, now.Operation != state.Apply, now.RunID != opened.RunID, !bytes.Equal(now.Typed, opened.Typed):
			return nil, fmt.Errorf("another shiftwiz has changed %s since this edit began; quit, and start again with: %s",
				opened.Name, s.Suggest("shiftwiz edit "+opened.Name))
		default:
			return p, previewErr
		}
	}
}

// sayIfBehind asks the journal, which has the new spec as soon as an apply has begun, however that ends.
func (s site) sayIfBehind(opened *state.Run) {
	if now, err := s.Home.Read(opened.Name); err == nil && !bytes.Equal(now.Typed, opened.Typed) {
		fmt.Fprintf(os.Stderr, "Any spec file of %s is now behind, and applying it would undo this edit.\nGet the new one with:\n  %s\n",
			opened.Name, s.saveSpecCommand(opened.Name))
	}
}

// editable says why a run is not.
func (s site) editable(status flows.Status) error {
	var why, command string
	switch name := status.Name; {
	case status.Phase == state.PhaseDraft:
		why, command = "is a draft, so nothing of it exists yet; go on with it", "resume "+name
	case status.Phase == state.PhaseRunning, status.Phase == state.PhaseDestroying, s.Home.Busy(name):
		why, command = "is in use by another shiftwiz; follow it", "status "+name
	case status.Phase == state.PhaseDestroyed:
		why, command = "is destroyed, so there is nothing to change; get its spec", "export "+name+" --format spec --fresh"
	case status.Operation == state.Destroy:
		why, command = "is partly destroyed; finish that", "resume "+name
	default:
		return nil
	}
	return usageError(fmt.Sprintf("%s %s with: %s", status.Name, why, s.Suggest("shiftwiz "+command)))
}
