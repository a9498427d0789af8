package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// addCompletions adds shell completion for the arguments of every command, and for flag values.
func addCompletions(a *app, root *cobra.Command) {
	offer := func(c *cobra.Command, flag string, values ...string) {
		if c.Flags().Lookup(flag) != nil || c.PersistentFlags().Lookup(flag) != nil {
			cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
		}
	}
	cobra.CheckErr(root.RegisterFlagCompletionFunc("output",
		func(c *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return outputFormats(c), cobra.ShellCompDirectiveNoFileComp
		}))
	offer(root, "state", localState)
	for _, c := range root.Commands() {
		offer(c, "format", string(export.Spec), string(export.HCL), string(export.CAPI), string(export.Manifests), string(export.Script))
		offer(c, "product", spec.ProductNames()...)
		offer(c, "azure-cloud", string(spec.AzurePublic), string(spec.AzureUSGovernment))
		offer(c, "cloud", spec.AzureClouds()...)
		// The NAME of an import is not in the state directory yet.
		if c.ValidArgsFunction = cobra.NoFileCompletions; strings.Contains(c.Use, "NAME") && c.Name() != "import" {
			c.ValidArgsFunction = func(c *cobra.Command, given []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return completeNames(a, c, given), cobra.ShellCompDirectiveNoFileComp
			}
		}
	}
	fault, _, _ := root.Find([]string{"sandbox", "fault"})
	for _, kind := range sandbox.FaultKinds() {
		fault.ValidArgs = append(fault.ValidArgs, cobra.CompletionWithDesc(kind.Name, kind.Does))
	}

	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short, completion.Long = "Print a shell completion script, which also completes cluster names", ""
	examples := map[string]string{"bash": "  source <(shiftwiz completion bash)", "zsh": "  source <(shiftwiz completion zsh)",
		"fish": "  shiftwiz completion fish | source", "powershell": "  shiftwiz completion powershell | Out-String | Invoke-Expression"}
	for _, shell := range completion.Commands() {
		shell.Example = examples[shell.Name()]
		completion.Example = strings.TrimPrefix(completion.Example+"\n"+shell.Example, "\n")
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  shiftwiz help apply"
}

// completeNames returns the names that the command accepts, each with its product and phase.
func completeNames(a *app, c *cobra.Command, given []string) (names []cobra.Completion) {
	// The first call of setUp did not see the flags of the line that is being completed.
	a.home, _ = c.Flags().GetString("home")
	if a.setUp(c) != nil || len(given) > 0 && !strings.Contains(c.Use, "NAME...") {
		return nil
	}
	a.glance(func(w workspace) {
		// A journal that cannot be read is for `list` to report.
		all, _ := w.List(flows.Summary)
		for _, run := range all {
			about := run.Product + ", " + string(run.Phase)
			if w.Sandbox {
				about += ", SANDBOX"
			}
			if !slices.Contains(given, run.Name) && (c.Name() != "resume" || run.Unfinished() || run.Phase == state.PhaseDraft) {
				names = append(names, cobra.CompletionWithDesc(run.Name, about))
			}
		}
	})
	return names
}
