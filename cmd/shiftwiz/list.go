package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the runs and drafts",
		Example: "  shiftwiz list\n  shiftwiz list --sandbox=false -o json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all, detail := []flows.Status{}, flows.Summary
			if a.json() {
				detail = flows.Full
			}
			// One journal that cannot be read does not hide the others.
			var unreadable error
			for _, s := range a.sites() {
				statuses, err := s.List(detail)
				all, unreadable = append(all, statuses...), errors.Join(unreadable, err)
			}
			if a.json() {
				return errors.Join(printJSON(all), unreadable)
			}
			return errors.Join(plain.List(os.Stdout, all), unreadable)
		},
	}
}
