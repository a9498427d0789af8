package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

// runWizard opens the wizard, and then runs the operation that the user chose in it.
func runWizard(ctx context.Context, w workspace, options wizard.Options) error {
	if !w.app.canInterview() {
		return usageError("the wizard needs a terminal; without one, use: shiftwiz apply -f FILE --yes")
	}
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	// The wizard asks its own questions, even if it was opened by `resume --yes`.
	w.app.yes, w.app.timeout = false, defaultTimeout
	if err := w.app.moveLogOffScreen(); err != nil {
		return err
	}
	var saved exports
	options.Home, options.Sandbox, options.Taken, options.Render, options.Saved = w.Home, w.Sandbox, w.nameInUse, render.Bundle, saved.add
	if !options.ExportOnly {
		connectWizard(w, &options)
	}
	result, err := interview(ctx, w, options)
	saved.print(w.Sandbox && !options.ExportOnly)
	switch {
	case err != nil && terminalClosed():
		// A read of the terminal can fail before the hangup is noticed.
		return exitInterrupted
	case err != nil:
		return err
	case result.Create != nil:
		return finish(ctx, w, result.Create.Resolved.Name, operate(ctx, w, result.Create))
	case result.Resume != "":
		status, err := w.Status(result.Resume)
		if err != nil {
			return err
		}
		return finish(ctx, w, status.Name, runResume(ctx, w, status))
	case result.Draft != "" && options.ExportOnly:
		fmt.Fprintf(os.Stderr, "Your answers are saved as the draft %s. To open it, run: %s\n",
			result.Draft, w.Suggest("shiftwiz --export-only"))
	case result.Draft != "":
		fmt.Fprintln(os.Stderr, "Your answers are saved. To continue, run:", w.Suggest("shiftwiz resume "+result.Draft))
	}
	if len(saved) > 0 && ctx.Err() == nil {
		return nil
	}
	return exitInterrupted
}

// interview asks the questions on a full screen or, with --accessible, as plain lines.
func interview(ctx context.Context, w workspace, options wizard.Options) (wizard.Result, error) {
	if !w.app.accessible {
		return wizard.Run(ctx, options)
	}
	result, err := wizard.RunAccessible(ctx, options, plain.Console{In: os.Stdin, Out: os.Stderr})
	if !errors.Is(err, io.EOF) {
		return result, err
	}
	message := "The input ended before you confirmed, so nothing was changed."
	if result.Draft != "" {
		message += "\nYour answers are saved. To continue, run: " + w.Suggest("shiftwiz resume "+result.Draft)
	}
	return result, usageError(message)
}

// connectWizard gives the wizard the functions that need credentials, and the unfinished runs.
func connectWizard(w workspace, o *wizard.Options) {
	o.Lookup, o.Preview = w.Lookup, w.Preview
	// A journal that cannot be read is no reason not to start another run, and `list` reports it.
	all, _ := w.List(flows.Summary)
	for _, status := range all {
		if status.Unfinished() {
			o.Unfinished = append(o.Unfinished, wizard.Unfinished{Name: status.Name, Operation: status.Operation, Phase: status.Phase,
				InstallFailed: status.InstallFailed()})
		}
	}
}
