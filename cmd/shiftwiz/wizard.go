package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/preview"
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
		if err := s.connect(&options); err != nil {
			return err
		}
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
		return a.finish(ctx, s, result.Create.Resolved.Name, a.operate(ctx, s, result.Create, defaultTimeout))
	case result.Resume != "":
		status, err := s.Status(result.Resume)
		if err != nil {
			return err
		}
		return a.finish(ctx, s, status.Name, a.resume(ctx, s, status, operating{timeout: defaultTimeout}))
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
	result, err := wizard.Speak(ctx, options, plain.Console{In: os.Stdin, Out: os.Stderr})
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
func (s site) connect(o *wizard.Options) (err error) {
	if o.Catalog, err = s.rosa.Catalog(s.Home); err != nil {
		return err
	}
	o.Azure, o.Preview = s.aro.Catalog(), s.Preview
	// A journal that cannot be read is no reason not to start another run, and `list` reports it.
	all, _ := s.Overview()
	for _, status := range all {
		if status.Unfinished() {
			o.Unfinished = append(o.Unfinished, wizard.Unfinished{Name: status.Name, Operation: status.Operation, Phase: status.Phase})
		}
	}
	return nil
}

// finish shows the finished screen of a run that is ready. It passes the operation's outcome on, whatever happens there.
func (a *app) finish(ctx context.Context, s site, name string, outcome error) error {
	if a.canDraw() && errors.Is(outcome, exitDone) && ctx.Err() == nil {
		if err := s.showFinished(ctx, name); err != nil {
			fmt.Fprintln(os.Stderr, "warning:", err)
		}
	}
	return outcome
}

func (s site) showFinished(ctx context.Context, name string) error {
	status, err := s.Status(name)
	if err != nil || status.Phase != state.PhaseReady {
		return err
	}
	run, err := s.Home.Read(name)
	if err != nil {
		return err
	}
	var summary, next strings.Builder
	for _, step := range s.nextSteps(status) {
		fmt.Fprintf(&next, "%-14s%s\n", step.to, step.do)
	}
	subject, err := export.Existing(run)
	if err := errors.Join(err, plain.Summary(&summary, status)); err != nil {
		return err
	}
	var saved exports
	keep := func(e preview.Saved) error {
		if saved = append(saved, e); e.Bundle.Adopts {
			return s.handedOver(run, e.Bundle.Format)
		}
		return nil
	}
	err = wizard.Finish(ctx, wizard.Finished{Summary: summary.String(), Next: next.String(), Subject: subject, Sandbox: s.Sandbox, Render: render.Bundle, Saved: keep})
	saved.print(s.Sandbox)
	if slices.ContainsFunc(saved, func(e preview.Saved) bool { return e.Bundle.Adopts }) {
		fmt.Fprintln(os.Stderr, s.forgetAdvice(name))
	}
	return err
}

// exports are those that were saved on a screen, which leaves no trace of them when it closes.
type exports []preview.Saved

func (all *exports) add(e preview.Saved) error {
	*all = append(*all, e)
	return nil
}

func (all *exports) print(fromSandbox bool) {
	for _, e := range *all {
		fmt.Fprintf(os.Stderr, "Saved as %s:\n", e.Bundle.Format)
		for _, f := range e.Bundle.Files {
			fmt.Println(provision.Printable(filepath.Join(e.Folder, f.Name)))
		}
		for _, note := range e.Bundle.Notes {
			fmt.Fprintln(os.Stderr, "note:", provision.Printable(note))
		}
		if warning := e.Warning(); warning != "" {
			fmt.Fprintln(os.Stderr, "warning:", provision.Printable(warning))
		}
	}
	if fromSandbox && len(*all) > 0 {
		fmt.Fprintln(os.Stderr, "This comes from the SANDBOX, and so does every id that it has.")
	}
}

// offScreen gives the site anew if its debug log would draw over the wizard.
func (a *app) offScreen(s site) (site, error) {
	if !a.debug || !isTerminal(os.Stderr) {
		return s, nil
	}
	err := a.logAside()
	return a.site(s.Sandbox), err
}

func (a *app) logAside() error {
	if err := os.MkdirAll(a.home, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(a.home, "debug.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	a.logTo(file)
	a.closers = append(a.closers, file.Close)
	fmt.Fprintln(os.Stderr, "Logging to", file.Name())
	return nil
}

// taken reports whether a run of that name is anything but destroyed.
func (s site) taken(name string) bool {
	run, err := s.Home.Read(name)
	return !errors.Is(err, state.ErrNotFound) && (err != nil || !run.Ended(state.PhaseDestroyed))
}
