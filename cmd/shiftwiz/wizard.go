package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

// wizard opens the wizard, on a draft if one is named, and carries out what it ends in.
func (a *app) wizard(ctx context.Context, s site, draft string) error {
	if !a.canDraw() {
		return usageError("the wizard needs a terminal; without one, use: shiftwiz apply -f FILE --yes")
	}
	if a.debug && isTerminal(os.Stderr) {
		if err := a.logAside(); err != nil {
			return err
		}
		s = a.site(s.Sandbox)
	}
	catalog, err := s.rosa.Catalog(s.Home)
	if err != nil {
		return err
	}
	options := wizard.Options{Catalog: catalog, Azure: s.aro.Catalog(), Home: s.Home, Sandbox: s.Sandbox, Draft: draft, Preview: s.Preview, Taken: s.taken}
	// A journal that cannot be read is no reason not to start another run, and `list` reports it.
	all, _ := s.List()
	for _, status := range all {
		if status.Unfinished() {
			options.Unfinished = append(options.Unfinished, wizard.Unfinished{Name: status.Name, Operation: status.Operation, Phase: status.Phase})
		}
	}
	result, err := wizard.Run(ctx, options)
	switch {
	case err != nil:
		return err
	case result.Create != nil:
		return a.operate(ctx, s, result.Create, defaultTimeout)
	case result.Resume != "":
		status, err := s.Status(result.Resume)
		if err != nil {
			return err
		}
		return a.resume(ctx, s, status, operating{timeout: defaultTimeout})
	case result.Draft != "":
		fmt.Fprintln(os.Stderr, "Your answers are saved. Go on with:", s.Suggest("shiftwiz resume "+result.Draft))
	}
	return exitInterrupted
}

// logAside keeps the debug log from drawing over the wizard.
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
