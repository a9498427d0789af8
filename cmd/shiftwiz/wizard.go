package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

// wizard opens the wizard, on a draft if one is named, and carries out what it ends in.
func (a *app) wizard(ctx context.Context, s site, draft string) error {
	if !a.canInterview() {
		return usageError("the wizard needs a terminal; without one, use: shiftwiz apply -f FILE --yes")
	}
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	s, err := a.offScreen(s)
	if err != nil {
		return err
	}
	var saved exports
	options := wizard.Options{Home: s.Home, Sandbox: s.Sandbox, Draft: draft, Taken: s.taken, Render: render.Bundle, Saved: saved.add, ExportOnly: a.exportOnly}
	if !a.exportOnly {
		s.connect(&options)
	}
	result, err := a.interview(ctx, options)
	saved.print(s.Sandbox && !a.exportOnly)
	switch {
	case err != nil && terminalClosed():
		// A read of the terminal can fail before the hangup is noticed.
		return exitInterrupted
	case err != nil:
		return err
	case result.Create != nil:
		name := result.Create.Resolved.Name
		return a.finish(ctx, s, name, a.offerReinstall(ctx, s, name, a.operate(ctx, s, result.Create, defaultTimeout)))
	case result.Resume != "":
		status, err := s.Status(result.Resume)
		if err != nil {
			return err
		}
		return a.finish(ctx, s, status.Name, a.offerReinstall(ctx, s, status.Name, a.resume(ctx, s, status, operating{timeout: defaultTimeout})))
	case result.Draft != "" && a.exportOnly:
		fmt.Fprintf(os.Stderr, "Your answers are saved as the draft %s. Open it with: %s\n", result.Draft, s.Suggest("shiftwiz --export-only"))
	case result.Draft != "":
		fmt.Fprintln(os.Stderr, "Your answers are saved. Go on with:", s.Suggest("shiftwiz resume "+result.Draft))
	}
	if len(saved) > 0 && ctx.Err() == nil {
		return nil
	}
	return exitInterrupted
}

// interview asks the questions in the way that the flags have chosen.
func (a *app) interview(ctx context.Context, options wizard.Options) (wizard.Result, error) {
	if !a.accessible {
		return wizard.Run(ctx, options)
	}
	result, err := wizard.RunAccessible(ctx, options, plain.Console{In: os.Stdin, Out: os.Stderr})
	if !errors.Is(err, io.EOF) {
		return result, err
	}
	message := "The input ended before a yes, so nothing was changed."
	if result.Draft != "" {
		message += "\nYour answers are saved. Go on with: " + a.suggest("shiftwiz resume "+result.Draft, options.Sandbox)
	}
	return result, usageError(message)
}

// connect gives the wizard all that needs credentials.
func (s site) connect(o *wizard.Options) {
	o.Lookup, o.Preview = s.Lookup, s.Preview
	// A journal that cannot be read is no reason not to start another run, and `list` reports it.
	all, _ := s.List(flows.Summary)
	for _, status := range all {
		if status.Unfinished() {
			o.Unfinished = append(o.Unfinished, wizard.Unfinished{Name: status.Name, Operation: status.Operation, Phase: status.Phase,
				InstallFailed: status.InstallFailed()})
		}
	}
}

// taken reports whether a run of that name is anything but destroyed.
func (s site) taken(name string) bool {
	run, err := s.Home.Read(name)
	return !errors.Is(err, state.ErrNotFound) && (err != nil || !run.Ended(state.PhaseDestroyed))
}
