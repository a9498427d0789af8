package main

import (
	"context"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// destroyExpired passes the expired runs to a destroy, or to its dry run.
func destroyExpired(ctx context.Context, a *app, given []string, destroy func(context.Context, *app, []fleet.Stored) error) error {
	switch {
	case len(given) > 0:
		return usageError("--expired finds the runs itself, so it takes no names; to destroy a run whatever its expiry, omit --expired")
	case a.runner.Force:
		return usageError("--expired never overrides an export, so it cannot be used with --force; destroy an exported run by name")
	}
	var stored []fleet.Stored
	var errs []error
	for _, w := range a.workspaces() {
		expired, err := w.Expired()
		errs = append(errs, causes(err)...)
		for _, s := range expired {
			if slices.ContainsFunc(stored, func(other fleet.Stored) bool { return other.Status.Name == s.Name }) {
				return usageError(s.Name + " has expired both in a real cloud and in the sandbox; choose with --sandbox or --sandbox=false")
			}
			stored = append(stored, fleet.Stored{Runner: w.Runner, Status: s})
			tell("%s expired at %s.", s.Name, flows.DescribeExpiry(s.ExpiresAt, time.Now()))
		}
	}
	// A run that cannot be read may have expired, so the command fails, but only after it has destroyed the others.
	unreadable, code := joinDistinct(errs), exitDone
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(stored) > 0:
		code = report(destroy(ctx, a, stored))
	case unreadable == nil:
		tell("Nothing has expired, so there is nothing to destroy.")
	}
	if unreadable == nil || code == exitInterrupted {
		return code
	}
	printError(unreadable)
	tell("What could not be read may have expired too, and was not destroyed.")
	return exitFailed
}

// withoutLapsed removes the specs that --skip-expired leaves out, and names each.
func (w workspace) withoutLapsed(files []*spec.File) []*spec.File {
	return slices.DeleteFunc(files, func(file *spec.File) bool {
		if !w.SkipExpired || !w.HasLapsed(file.Spec) {
			return false
		}
		w.app.comment.Skipped = append(w.app.comment.Skipped, file.Spec.Name)
		tell("Skipped %s, which has expired. Delete its spec or, to create it again, change its expiresAfter.", file.Spec.Name)
		return true
	})
}
