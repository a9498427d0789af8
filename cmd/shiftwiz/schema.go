package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a spec file, for editors",
		Long: "Prints the JSON Schema of a spec file, with which an editor completes and checks keys.\n" +
			"Rules that span several keys are left to: shiftwiz validate",
		Example: "  shiftwiz schema > shiftwiz.schema.json\n" +
			"  # and in a spec's first line:\n" +
			"  # yaml-language-server: $schema=shiftwiz.schema.json",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := schema.JSON()
			if err == nil {
				_, err = os.Stdout.Write(text)
			}
			return err
		},
	}
}
