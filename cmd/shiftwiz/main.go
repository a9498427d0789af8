// Command shiftwiz creates, changes and deletes managed OpenShift clusters. This package has the commands, their
// flags and the exit codes. It is the only package that imports the sandbox.
package main

import (
	"os"

	"github.com/spf13/cobra"
)

func main() { os.Exit(int(run())) }

func run() exitCode {
	a := newApp()
	defer a.close()
	command, err := newRootCommand(a).ExecuteContextC(untilSignal())
	if err != nil && !a.parsed {
		err = usagef("%v\nSee: %s --help", err, command.CommandPath())
	}
	return report(waitForStorageSignIn(command, err))
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "shiftwiz",
		Short: "Create, change and delete managed OpenShift clusters",
		Long: "shiftwiz creates, changes and deletes managed OpenShift clusters, with the roles and networks that they need.\n" +
			"Without a command, it opens the home screen, which lists your clusters, or the wizard if you have none.",
		Example: "  shiftwiz                # manage or create clusters in your cloud account\n" +
			"  shiftwiz --sandbox      # a rehearsal against simulated clouds\n" +
			"  shiftwiz --accessible   # the same screens as plain lines",
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error { return a.setUp(c) },
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.output, "output", "o", "text", "output format: text or json, or for plan also markdown")
	flags.StringVar(&a.home, "home", "", "the state directory (default $SHIFTWIZ_HOME, or your system's usual location)")
	flags.StringVar(&a.stateFlag, "state", "",
		"keep runs at this s3:// or azblob:// `URL`, or with local in the state directory (default $SHIFTWIZ_STATE)")
	flags.BoolVar(&a.debug, "debug", false, "log every request's name and outcome")
	flags.BoolVar(&a.sandbox, "sandbox", false, "use the built-in cloud simulators instead of real accounts")
	flags.BoolVar(&a.accessible, "accessible", os.Getenv("SHIFTWIZ_ACCESSIBLE") != "",
		"use plain lines for prompts and progress, for screen readers (default $SHIFTWIZ_ACCESSIBLE)")
	exportOnly := root.Flags().Bool("export-only", false, "use the wizard only to export, with no credentials")
	root.RunE = func(c *cobra.Command, _ []string) error {
		return runRoot(c.Context(), a, *exportOnly)
	}
	root.AddCommand(newDemoCommand(a), newNewCommand(a), newValidateCommand(a), newPlanCommand(a), newApplyCommand(a), newEditCommand(a),
		newResumeCommand(a), newStatusCommand(a), newListCommand(a), newDestroyCommand(a), newCredentialsCommand(a), newLogsCommand(a),
		newImportCommand(a), newRecoverCommand(a), newDoctorCommand(a), newExportCommand(a), newForgetCommand(a),
		newSchemaCommand(), newCloudConfigCommand(a), newStateCommand(a), newSandboxCommand(a), newVersionCommand(a))
	addCompletions(a, root)
	return root
}
