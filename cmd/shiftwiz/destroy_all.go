package main

import (
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// destroyAll destroys the runs one at a time, because two runs that share a resource would each keep it for the other.
// A failure does not stop the remaining runs.
func destroyAll(ctx context.Context, a *app, names []string) error {
	names, places, err := teardownOrder(a, names)
	if err != nil {
		return err
	}
	question := "This permanently deletes:\n  " + strings.Join(places, "\n  ")
	if err := a.workspace(a.sandbox).confirm(ctx, "destroy", question); err != nil {
		return err
	}
	a.yes = true
	codes := map[string]exitCode{}
	// The second round deletes resources that a run kept because a later run used them.
	for i, name := range slices.Concat(names, names[:len(names)-1]) {
		if i >= len(names) && !keptSomething(a, name) {
			continue
		}
		if codes[name] = report(runDestroy(ctx, a, name)); codes[name] == exitInterrupted {
			return exitInterrupted
		}
	}
	left := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return codes[name] == exitDone })
	if len(left) == 0 {
		return nil
	}
	tell("Not destroyed: %s", strings.Join(left, ", "))
	// Exit 2 promises that nothing was changed, and 3 that nothing has failed.
	code := codes[left[0]]
	if slices.ContainsFunc(left, func(name string) bool { return codes[name] != code }) || code == exitBadInput && len(left) < len(names) {
		return exitFailed
	}
	return code
}

// teardownOrder finds every run before any is touched, and puts RoleConfigs after the clusters that may use them.
func teardownOrder(a *app, given []string) (names, places []string, err error) {
	var last []string
	for _, name := range given {
		w, status, err := a.find(name)
		if err != nil {
			return nil, nil, err
		}
		if name = status.Name; slices.Contains(names, name) || slices.Contains(last, name) {
			continue
		}
		if status.Phase == state.PhaseDraft {
			names, places = append(names, name), append(places, name+", a draft")
			continue
		}
		run, err := w.Home.Read(name)
		if err != nil {
			return nil, nil, err
		}
		typed, _, err := flows.StoredSpecs(run)
		if err != nil {
			return nil, nil, err
		}
		place := name + " from " + plain.Where(status.Target)
		if format, err := w.Home.Exported(run); err != nil {
			return nil, nil, err
		} else if format != "" {
			place += ", which another tool may own, since it was exported as " + format
		}
		if places = append(places, place); typed.Kind == spec.KindRoleConfig {
			last = append(last, name)
		} else {
			names = append(names, name)
		}
	}
	return append(names, last...), places, nil
}

func keptSomething(a *app, name string) bool {
	_, status, err := a.find(name)
	return err == nil && status.Phase == state.PhaseDestroyed && status.Next != nil
}
