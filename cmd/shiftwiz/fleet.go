package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/progress"
)

// findAll finds every run before any is touched, and each only once. The runs of a workspace share its sign-ins and rate limits.
func (a *app) findAll(names []string) (stored []fleet.Stored, _ error) {
	runners := map[bool]*flows.Runner{}
	for _, name := range names {
		w, status, err := a.find(name)
		if err != nil {
			return nil, err
		}
		if runners[w.Sandbox] == nil {
			runners[w.Sandbox] = w.Runner
		}
		if !slices.ContainsFunc(stored, func(s fleet.Stored) bool { return s.Status.Name == status.Name }) {
			stored = append(stored, fleet.Stored{Runner: runners[w.Sandbox], Status: status})
		}
	}
	return stored, nil
}

// printPreflights prints each run's warnings, and why it cannot start.
func printPreflights(f *fleet.Fleet) {
	for _, r := range f.Runs {
		out := plain.Prefixed(messages, r.Name)
		if r.Preview != nil {
			plain.Warnings(out, r.Preview)
		}
		if r.Err != nil {
			fmt.Fprintln(out, provision.PrintableLines(r.Err.Error()))
		}
	}
}

func hasChanges(r *fleet.Run) bool {
	return r.Err == nil && r.Preview != nil && len(r.Preview.Changes) > 0
}

// confirmFleet shows every plan and asks once, unless --yes is set or an apply changes nothing.
// The plans of a destroy are shown only with the prompt, or with --full.
func confirmFleet(ctx context.Context, a *app, f *fleet.Fleet) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	printPreflights(f)
	applying := f.Operation == state.Apply
	if len(f.Planned()) == 0 {
		return nil
	}
	if !a.yes && (!applying || slices.ContainsFunc(f.Runs, hasChanges)) {
		plain.FleetPlan(os.Stderr, f, a.full)
		tell("")
		return workspace{app: a}.confirm(ctx, string(f.Operation), plain.FleetConsequence(f))
	}
	// A closed pipe must not stop the operations.
	if ignoreClosedPipe(); applying || a.full {
		plain.FleetPlan(a.textOutput(), f, a.full)
		fmt.Fprintln(a.textOutput())
	}
	return nil
}

// textOutput is standard output, unless that is for JSON.
func (a *app) textOutput() io.Writer {
	if a.json() {
		return os.Stderr
	}
	return os.Stdout
}

// operateFleet runs the planned operations, shows their events in the chosen output format, and prints one summary.
func operateFleet(ctx context.Context, a *app, f *fleet.Fleet) error {
	ignoreClosedPipe()
	ctx, detach := a.detachable(ctx)
	defer detach()
	// The stream closes only when the outcomes are in the runs.
	events, began := provision.NewStream(), time.Now()
	go f.Operate(ctx, events, fleet.Options{Timeout: a.timeout, Again: commandLine()})
	var err error
	switch {
	case a.json():
		err = plain.JSON(os.Stdout, events.Events())
	case a.showsLiveView():
		err = progress.RunFleet(events.Events(), f, detach)
	default:
		plain.FleetLines(os.Stdout, events.Events(), f.Runs)
		fmt.Println()
	}
	var reads sync.WaitGroup
	for _, r := range f.Runs {
		reads.Go(func() { rememberUpgrades(ctx, workspace{r.Runner, a}, r.Status) })
	}
	reads.Wait()
	if !a.json() && isTerminal(os.Stdout) && ctx.Err() == nil {
		plain.Bell(os.Stdout, time.Since(began), "")
	}
	// The work continued without the output, and the exit code reports its outcome.
	if err := errors.Join(err, plain.FleetSummary(a.textOutput(), messages, f, commandLine())); err != nil {
		tell("could not show the progress or the summary: %s", err)
	}
	var left []string
	for _, r := range f.Runs {
		if codeOfRun(r, f.Operation) != exitDone {
			left = append(left, r.Name)
		}
	}
	if len(left) > 0 && f.Operation == state.Destroy {
		tell("Not destroyed: %s", strings.Join(left, ", "))
	} else if len(left) > 0 {
		tell("Not applied: %s", strings.Join(left, ", "))
	}
	return exitForFleet(f, f.Operation)
}

// codeOfRun is the code that a command on this run alone would exit with. The operation is empty for a plan.
// A run that was held up has the code of the run that it waited for.
func codeOfRun(r *fleet.Run, operation state.Operation) exitCode {
	if blocked, ok := errors.AsType[*fleet.Blocked](r.Err); ok {
		return codeOfRun(blocked.By, operation)
	}
	switch rejection, rejected := errors.AsType[*flows.Rejection](r.Err); {
	case rejected && rejection.SignIn && operation == state.Destroy:
		return exitWaiting
	case r.Err != nil:
		return codeOf(r.Err)
	default:
		return exitFor(r.Status)
	}
}

// exitForFleet is the code of the runs that did not succeed if they agree, and otherwise exitFailed.
func exitForFleet(f *fleet.Fleet, operation state.Operation) exitCode {
	worst := exitDone
	for _, r := range f.Runs {
		switch code := codeOfRun(r, operation); {
		case code == exitInterrupted:
			return exitInterrupted
		case worst == exitDone:
			worst = code
		case code != exitDone && code != worst:
			worst = exitFailed
		}
	}
	// Exit 2 promises that nothing was changed.
	if worst == exitBadInput && slices.ContainsFunc(f.Runs, func(r *fleet.Run) bool { return r.Changed }) {
		return exitFailed
	}
	return worst
}
