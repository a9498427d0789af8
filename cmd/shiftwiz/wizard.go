package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

// runWizard opens the wizard, and then runs the operation that the user chose in it.
// It returns the name of the run or draft, if there is one.
func runWizard(ctx context.Context, w workspace, options wizard.Options) (string, error) {
	if !w.app.canInterview() {
		return "", usageError("the wizard needs a terminal; without one, use: shiftwiz apply -f FILE --yes")
	}
	ctx, stop := untilTerminalCloses(ctx)
	defer stop()
	// The wizard asks its own questions, even if it was opened by `resume --yes`.
	w.app.yes, w.app.timeout = false, defaultTimeout
	var saved exports
	options.Taken, options.Render, options.Saved = w.nameInUse, render.Bundle, saved.add
	if !options.ExportOnly {
		options.Lookup, options.Preview = w.Lookup, w.Preview
	}
	if err := w.describeRuns(&options); err != nil {
		return "", err
	}
	result, err := interview(ctx, w, options)
	saved.print(w.Sandbox && !options.ExportOnly)
	switch {
	case err != nil:
		return "", err
	case result.Create != nil:
		name := result.Create.Resolved.Name
		return name, finish(ctx, w, name, operate(ctx, w, result.Create))
	case result.Resume != "":
		status, err := w.Status(result.Resume)
		if err != nil {
			return "", err
		}
		return status.Name, finish(ctx, w, status.Name, runResume(ctx, w, status))
	case result.Draft != "" && options.ExportOnly:
		tell("Your answers are saved as the draft %s. To open it, run: %s",
			result.Draft, w.Suggest("shiftwiz --export-only"))
	case result.Draft != "" && options.Nested:
		tell("Your answers are saved as the draft %s.", result.Draft)
	case result.Draft != "":
		tell("Your answers are saved. To continue, run: %s", w.Suggest("shiftwiz resume "+result.Draft))
	}
	if len(saved) > 0 && ctx.Err() == nil {
		return result.Draft, nil
	}
	return result.Draft, exitInterrupted
}

// describeRuns tells the wizard which runs exist.
func (w workspace) describeRuns(options *wizard.Options) error {
	list := func() ([]flows.Status, error) { return w.List(flows.Summary) }
	// This snapshot has whatever is listed from now on.
	home := w.Home.Snapshot()
	if w.Home.IsShared() {
		// No key press may wait for the storage, so it is read once. The preview finds a run that is newer.
		list = sync.OnceValues(list)
		all, err := list()
		if len(all) == 0 && state.FromStorage(err) {
			return err
		}
		options.Taken = func(name string) bool {
			return slices.ContainsFunc(all, func(s flows.Status) bool { return s.Exists() && strings.EqualFold(s.Name, name) })
		}
	}
	// A journal that cannot be read is no reason not to start another run, and `list` reports it.
	readable := func() []flows.Status {
		all, _ := list()
		return all
	}
	options.Starts = func() []wizard.Start { return append(exampleStarts(), copyStarts(home, readable())...) }
	if !options.ExportOnly && !options.Nested {
		options.Unfinished = slice.Filter(readable(), flows.Status.Unfinished)
	}
	return nil
}

// interview asks the questions on a full screen or, with --accessible, as plain lines.
func interview(ctx context.Context, w workspace, options wizard.Options) (result wizard.Result, err error) {
	if err := w.app.moveLogOffScreen(); err != nil {
		return result, err
	}
	options.Home, options.Sandbox = w.Home, w.Sandbox
	if !options.ExportOnly {
		options.Cost = w.Cost
	}
	if w.app.accessible {
		result, err = wizard.RunAccessible(ctx, options, console)
	} else {
		result, err = wizard.Run(ctx, options)
	}
	switch {
	case err != nil && terminalClosed():
		// A read of the terminal can fail before the hangup is noticed.
		return result, exitInterrupted
	case w.app.accessible && errors.Is(err, io.EOF):
		message := "The input ended before you confirmed, so nothing was changed."
		if result.Draft != "" {
			message += "\nYour answers are saved. To continue, run: " + w.Suggest("shiftwiz resume "+result.Draft)
		}
		return result, usageError(message)
	default:
		return result, err
	}
}
