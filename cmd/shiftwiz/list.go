package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newListCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "list",
		Short: "List the clusters, RoleConfigs and drafts",
		Long: "List the clusters, RoleConfigs and drafts in the state, with the version, workers and newest upgrade\n" +
			"that were last seen. Only --all asks the clouds. It searches the real clouds, or the sandbox with --sandbox.",
		Example: "  shiftwiz list\n  shiftwiz list --all\n  shiftwiz list --sandbox=false -o json",
		Args:    cobra.NoArgs,
	}
	withUnmanaged := c.Flags().Bool("all", false, "also list the clusters that you can see and that shiftwiz does not manage")
	c.RunE = func(c *cobra.Command, _ []string) error {
		all, detail := []flows.Status{}, flows.Summary
		if a.json() {
			detail = flows.Full
		}
		// One journal or cloud that cannot be read does not hide the others.
		var errs []error
		for _, w := range a.workspaces() {
			statuses, err := w.List(detail)
			if len(statuses) == 0 && state.FromStorage(err) {
				// An empty list would say that there are no clusters.
				return err
			}
			all, errs = append(all, statuses...), append(errs, causes(err)...)
		}
		if *withUnmanaged {
			statuses, failures := listUnmanaged(c.Context(), a.workspace(a.sandbox))
			all, errs = append(all, statuses...), append(errs, failures...)
		}
		if a.json() {
			return errors.Join(printJSON(all), joinDistinct(errs))
		}
		return errors.Join(plain.List(os.Stdout, all), joinDistinct(errs))
	}
	return c
}

// listUnmanaged only warns about a missing sign-in, because most people use one cloud.
func listUnmanaged(ctx context.Context, w workspace) (_ []flows.Status, failures []error) {
	clusters, err := w.Unmanaged(ctx)
	for _, err := range causes(err) {
		if is[*flows.SignedOut](err) {
			tell("warning: %s", err)
		} else {
			failures = append(failures, err)
		}
	}
	return slice.Map(clusters, flows.UnmanagedCluster.Status), failures
}

// joinDistinct reports a damaged journal once, although both listings read it.
func joinDistinct(errs []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})...)
}

type joinedError interface {
	error
	Unwrap() []error
}

// causes takes apart the result of errors.Join. An error that adds its own words to a join stays whole.
func causes(err error) (all []error) {
	if err == nil {
		return nil
	}
	joined, ok := errors.AsType[joinedError](err)
	if !ok || joined.Error() != err.Error() {
		return []error{err}
	}
	for _, each := range joined.Unwrap() {
		all = append(all, causes(each)...)
	}
	return all
}
