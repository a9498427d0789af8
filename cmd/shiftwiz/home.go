package main

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/home"
	"github.com/shiftwiz/shiftwiz/ui/preview"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func newNewCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "new",
		Short:   "Create a cluster or RoleConfig in the wizard, without the home screen",
		Example: "  shiftwiz new\n  shiftwiz new --sandbox --accessible",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			_, err := runWizard(c.Context(), a.workspace(a.sandbox), wizard.Options{})
			return err
		},
	}
}

// runRoot opens the home screen if there are runs, readable or not, and otherwise the wizard.
func runRoot(ctx context.Context, a *app, exportOnly bool) error {
	if exportOnly {
		// The wizard then needs no credentials, and so cannot read shared state.
		a.useState(state.Location{})
	}
	w := a.workspace(a.sandbox)
	if a.canDraw() && w.Home.IsShared() {
		// The screen reads the storage after it is drawn.
		return runHome(ctx, w, nil, nil)
	}
	if a.canInterview() && !exportOnly {
		// Reading the journals leaves mostly garbage, and collecting it at the usual rate would delay the first frame.
		usual := debug.SetGCPercent(800)
		runs, err := w.List(flows.Summary)
		debug.SetGCPercent(usual)
		if len(runs) == 0 && state.FromStorage(err) {
			return err
		}
		if err != nil || slices.ContainsFunc(runs, flows.Status.Exists) {
			return runHome(ctx, w, runs, err)
		}
	}
	_, err := runWizard(ctx, w, wizard.Options{ExportOnly: exportOnly})
	return err
}

// runHome alternates between the home screen and the actions that the user chooses there.
func runHome(ctx context.Context, first workspace, runs []flows.Status, unreadable error) error {
	a := first.app
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	if err := a.moveLogOffScreen(); err != nil {
		return err
	}
	var saved exports
	defer func() { saved.print(a.sandbox) }()
	storage := ""
	if first.Home.IsShared() {
		storage = first.Home.String()
	}
	screen := home.New(home.Options{
		Storage: storage,
		Connect: func() home.Source { return a.unattendedWorkspace() },
		Sandbox: a.sandbox, Suggest: first.Suggest, Export: preview.Options{Render: first.renderRun, Saved: saved.add},
	}, runs, unreadable)
	for {
		action, err := chooseAction(ctx, a, screen)
		if err != nil || action.Verb == home.Quit {
			return err
		}
		// A new workspace has the current credentials, and none of the answers that an earlier action was given.
		outcome := perform(ctx, a.workspace(a.sandbox), action)
		if ctx.Err() != nil {
			return exitInterrupted
		}
		screen.Return(outcome)
	}
}

func chooseAction(ctx context.Context, a *app, screen *home.Screen) (action home.Action, err error) {
	if a.accessible {
		action, err = screen.RunAccessible(ctx, console)
	} else {
		dropTypeAhead()
		action, err = screen.Run(ctx)
	}
	switch {
	case ctx.Err() != nil, err != nil && terminalClosed():
		return action, exitInterrupted
	case a.accessible && errors.Is(err, io.EOF):
		return action, usageError("The input ended at the list of clusters. To go straight to the wizard, run: " +
			a.suggest("shiftwiz new --accessible", a.sandbox))
	default:
		return action, err
	}
}
