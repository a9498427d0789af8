package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status NAME",
		Short:   "Show a run as its journal has it",
		Example: "  shiftwiz status payments -o json",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			_, status, err := a.find(args[0])
			switch {
			case err != nil:
				return err
			case a.json():
				return printJSON(status)
			default:
				return plain.Status(os.Stdout, status)
			}
		},
	}
}
