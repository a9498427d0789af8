package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/progress"
)

// operate runs a previewed operation, shows its events in the chosen output format, and prints a summary.
func operate(ctx context.Context, w workspace, p *flows.Preview) error {
	a := w.app
	ignoreClosedPipe()
	operation, err := w.Start(p)
	if errors.Is(err, state.ErrUnwritable) {
		// This operation was not journalled, so resume would continue a different operation, or none.
		return fmt.Errorf("%w\nNothing was changed. %s\nNext: %s", err, flows.DiskAdvice, commandLine())
	} else if err != nil {
		return err
	}
	ctx, detach := a.detachable(ctx)
	defer detach()
	ctx, cancel := flows.WithTimeout(ctx, a.timeout)
	defer cancel()
	events, finished, began := provision.NewStream(), make(chan flows.Status, 1), time.Now()
	go func() { finished <- operation.Run(ctx, events) }()
	switch {
	case a.json():
		err = plain.JSON(os.Stdout, events.Events())
	case a.showsLiveView():
		resume := w.Suggest("shiftwiz resume " + p.Resolved.Name)
		err = progress.Run(events.Events(), operation.Progress, resume, detach)
	default:
		plain.Lines(os.Stdout, events.Events(), operation.Progress)
	}
	status := <-finished
	rememberUpgrades(ctx, w, status)
	if !a.json() && isTerminal(os.Stdout) {
		plain.Bell(os.Stdout, time.Since(began), status.Phase)
	}
	if err != nil {
		// The work continued without the view, and the exit code reports its outcome.
		tell("could not show the progress: %s", err)
	}
	if !a.json() {
		plain.Actions(os.Stdout, status)
	}
	return summarize(w, status)
}

func (a *app) showsLiveView() bool { return a.canDraw() && !a.logsToStderr() }

// detachable returns the context of an operation, and the function with which its live view interrupts it.
func (a *app) detachable(ctx context.Context) (_ context.Context, detach func()) {
	stop := func() {}
	if a.showsLiveView() {
		ctx, stop = untilTerminalCloses(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, func() {
		cancel(flows.ErrInterrupted)
		stop()
	}
}

// commandLine returns the current command, quoted for a shell.
func commandLine() string {
	words := make([]string, len(os.Args))
	for i, word := range os.Args {
		words[i] = plain.ShellQuote(word)
	}
	return strings.Join(words, " ")
}

// checkPreflight prints the preflight's warnings, and returns nil if the operation may continue.
func checkPreflight(w workspace, p *flows.Preview, again string) error {
	plain.Warnings(messages, p)
	rejection := p.Rejection()
	switch {
	case rejection == nil:
		return nil
	case rejection.SignIn:
		tell("%v\nNext: %s", rejection, w.Suggest(again))
		return exitWaiting
	default:
		return rejection
	}
}
