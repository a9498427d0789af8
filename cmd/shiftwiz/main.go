// Command shiftwiz takes an empty cloud account to a managed OpenShift cluster, and back.
// It is the only package that knows of the sandbox.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := untilSignal()
	defer stop()
	a := newApp()
	defer a.close()
	command, err := newRootCommand(a).ExecuteContextC(ctx)
	if err != nil && !a.parsed {
		err = usageError(fmt.Sprintf("%v\nSee: %s --help", err, command.CommandPath()))
	}
	return report(err)
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "shiftwiz",
		Short: "From an empty cloud account to a managed OpenShift cluster, and back",
		Long: "shiftwiz takes an empty cloud account to a managed OpenShift cluster, and back.\n" +
			"With no command it opens the wizard, which first offers drafts and unfinished runs.",
		Example: "  shiftwiz                # the wizard, on your account\n  shiftwiz --sandbox      # a rehearsal that touches no cloud\n" +
			"  shiftwiz --accessible   # the same questions as plain lines",
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error { return a.setUp(c) },
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.output, "output", "o", "text", "text or json")
	flags.StringVar(&a.home, "home", "", "the folder that holds the runs (default $SHIFTWIZ_HOME, or your state folder)")
	flags.BoolVar(&a.debug, "debug", false, "log every request's name and outcome")
	flags.BoolVar(&a.sandbox, "sandbox", false, "use the built-in stand-ins for the clouds")
	flags.BoolVar(&a.accessible, "accessible", os.Getenv("SHIFTWIZ_ACCESSIBLE") != "", "ask and report in plain lines, for screen readers (default $SHIFTWIZ_ACCESSIBLE)")
	exportOnly := root.Flags().Bool("export-only", false, "use the wizard only to export, with no credentials")
	root.RunE = func(c *cobra.Command, _ []string) error {
		return runWizard(c.Context(), a.workspace(a.sandbox), wizard.Options{ExportOnly: *exportOnly})
	}
	root.AddCommand(newDemoCommand(a), newValidateCommand(a), newPlanCommand(a), newApplyCommand(a), newEditCommand(a), newResumeCommand(a),
		newStatusCommand(a), newListCommand(a), newDestroyCommand(a), newCredentialsCommand(a), newLogsCommand(a),
		newImportCommand(a), newRecoverCommand(a), newDoctorCommand(a), newExportCommand(a), newForgetCommand(a),
		newSchemaCommand(), newCloudConfigCommand(a), newSandboxCommand(a), newVersionCommand(a))
	addCompletions(a, root)
	return root
}
