// Command shiftwiz takes an empty cloud account to a managed OpenShift cluster, and back.
// It is the only package that knows of the sandbox.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := untilSignal()
	defer stop()
	a := &app{}
	defer a.close()
	command, err := a.rootCommand().ExecuteContextC(ctx)
	if err != nil && !a.parsed {
		err = usageError(fmt.Sprintf("%v\nSee: %s --help", err, command.CommandPath()))
	}
	return report(err)
}

func (a *app) rootCommand() *cobra.Command {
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
		RunE:              func(c *cobra.Command, _ []string) error { return a.wizard(c.Context(), a.site(a.sandbox), "") },
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.output, "output", "o", "text", "text or json")
	flags.StringVar(&a.home, "home", "", "the folder that holds the runs (default $SHIFTWIZ_HOME, or your state folder)")
	flags.BoolVar(&a.debug, "debug", false, "log every request's name and outcome")
	flags.BoolVar(&a.sandbox, "sandbox", false, "use the built-in stand-ins for the clouds")
	flags.BoolVar(&a.accessible, "accessible", os.Getenv("SHIFTWIZ_ACCESSIBLE") != "", "ask and report in plain lines, for screen readers (default $SHIFTWIZ_ACCESSIBLE)")
	root.Flags().BoolVar(&a.exportOnly, "export-only", false, "use the wizard only to export, with no credentials")
	root.AddCommand(a.demoCommand(), a.validateCommand(), a.planCommand(), a.applyCommand(), a.editCommand(), a.resumeCommand(),
		a.statusCommand(), a.listCommand(), a.destroyCommand(), a.credentialsCommand(), a.logsCommand(),
		a.importCommand(), a.recoverCommand(), a.doctorCommand(), a.exportCommand(), a.forgetCommand(), a.schemaCommand(), a.cloudConfigCommand(), a.sandboxCommand(), a.versionCommand())
	a.addCompletions(root)
	return root
}
