package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func newResumeCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "resume [NAME]",
		Short: "Continue an unfinished apply or destroy, or open a draft",
		Long: "Continue an unfinished apply or destroy with its stored spec, or open a draft. You can omit NAME if only one\n" +
			"operation is unfinished. The command asks for confirmation only for a destroy that someone else began.",
		Example: "  shiftwiz resume   # the only unfinished operation\n  shiftwiz resume payments",
		Args:    cobra.MaximumNArgs(1),
	}
	a.addFlags(c, "yes", "timeout", "force", "kubeconfig", "agree", "prune", "adopt", "reinstall", "full", "client-secret-file")
	c.RunE = func(c *cobra.Command, args []string) error {
		w, status, err := findResumable(a, args)
		if err != nil {
			return err
		}
		if w.Reinstall && (!status.Unfinished() || status.Operation != state.Apply) {
			return usagef("--reinstall only replaces a cluster whose install has failed, "+
				"and the %s of %s is in the phase %s. Nothing was changed.", status.Operation, status.Name, status.Phase)
		}
		return runResume(c.Context(), w, status)
	}
	return c
}

// findResumable returns the run that the argument names or, without an argument, the only unfinished run.
func findResumable(a *app, args []string) (workspace, flows.Status, error) {
	if len(args) == 1 {
		return a.find(args[0])
	}
	var found workspace
	var status flows.Status
	var commands []string
	var busy []error
	for _, w := range a.workspaces() {
		all, err := w.List(flows.Summary)
		if err != nil {
			return w, status, err
		}
		for _, run := range all {
			if run.Unfinished() {
				found, status, commands = w, run, append(commands, w.Suggest("shiftwiz resume "+run.Name))
			} else if run.Busy() {
				// The holder of a lease may have died a moment ago.
				busy = append(busy, w.Home.CheckFree(run.Name))
			}
		}
	}
	switch len(commands) {
	case 0:
		nothing := usageError("there is nothing to resume. To list what exists, run: " + a.suggest("shiftwiz list", false))
		return found, status, errors.Join(append(busy, nothing)...)
	case 1:
		return found, status, nil
	default:
		return found, status, usageError("several operations are unfinished; choose one:\n  " + strings.Join(commands, "\n  "))
	}
}

func runResume(ctx context.Context, w workspace, status flows.Status) error {
	switch status.Phase {
	case state.PhaseDraft:
		_, err := runWizard(ctx, w, wizard.Options{Draft: status.Name})
		return err
	case state.PhaseReady:
		status, err := w.Verify(ctx, status.Name)
		if err != nil {
			return waitIfSignedOut(err)
		} else if status.Phase == state.PhaseReady {
			tell("The apply of %s has finished, so there is nothing to resume.", status.Name)
		}
		warnOfInvertedSelector(w, status)
		return reportFinished(w, status)
	case state.PhaseDestroyed:
		if status.Next != nil {
			// Only a new destroy deletes the resources that were kept.
			return reportFinished(w, status)
		}
		tell("The destroy of %s has finished, so there is nothing to resume.", status.Name)
		return destroyRun(ctx, w, status)
	}
	p, err := previewWithGates(ctx, w, func() (*flows.Preview, error) {
		p, err := w.PreviewResume(ctx, status.Name)
		if err != nil {
			return nil, waitIfSignedOut(err)
		}
		return p, checkPreflight(w, p, "shiftwiz resume "+status.Name)
	})
	if err != nil {
		return err
	}
	tell("Resuming the %s of %s.", p.Operation, status.Name)
	if p.Operation == state.Destroy && p.NewCaller {
		tell("Someone else began this destroy.")
	} else if p.Protected == nil {
		// The user confirmed this operation when it began.
		return announceAndRun(ctx, w, p)
	}
	return confirmAndRun(ctx, w, p)
}
