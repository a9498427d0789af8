package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newStatusCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "status NAME",
		Short: "Show the stored or live status of a cluster or RoleConfig",
		Long: "Show the stored status of a cluster or RoleConfig. This works while another process is changing it.\n" +
			"With --refresh, the steps and outputs are live: a resource in progress is waiting, a changed resource\n" +
			"is pending, and a missing resource is failed. The phase always comes from the stored status.",
		Example: "  shiftwiz status payments -o json\n  shiftwiz status payments --refresh",
		Args:    cobra.ExactArgs(1),
	}
	refresh := c.Flags().Bool("refresh", false, "read each resource from its service")
	a.addFlags(c, "kubeconfig")
	c.RunE = func(c *cobra.Command, args []string) error {
		w, status, err := a.find(args[0])
		if err == nil && *refresh {
			status, err = w.Refresh(c.Context(), args[0])
		}
		if err != nil {
			return waitIfSignedOut(err)
		}
		warnOfInvertedSelector(w, status)
		if a.json() {
			return printJSON(status)
		}
		return plain.Status(os.Stdout, status)
	}
	return c
}

// warnOfInvertedSelector serves the commands that run no preflight, so that a cluster that nobody changes is still reported.
func warnOfInvertedSelector(w workspace, status flows.Status) {
	if status.Outputs.ClusterID == "" {
		return
	}
	run, err := w.Home.ReadSummary(status.Name)
	if err != nil {
		return
	}
	// An unreadable spec is reported by the commands that need it.
	typed, _, _ := flows.StoredSpecs(run)
	for _, problem := range spec.MisreadSelector(typed) {
		tell("warning: %s\nTo change it: %s", problem, w.Suggest("shiftwiz edit "+status.Name))
	}
}

func newListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the clusters, RoleConfigs and drafts in the state directory",
		Example: "  shiftwiz list\n  shiftwiz list --sandbox=false -o json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all, detail := []flows.Status{}, flows.Summary
			if a.json() {
				detail = flows.Full
			}
			// One journal that cannot be read does not hide the others.
			var unreadable error
			for _, w := range a.workspaces() {
				statuses, err := w.List(detail)
				all, unreadable = append(all, statuses...), errors.Join(unreadable, err)
			}
			if a.json() {
				return errors.Join(printJSON(all), unreadable)
			}
			return errors.Join(plain.List(os.Stdout, all), unreadable)
		},
	}
}
