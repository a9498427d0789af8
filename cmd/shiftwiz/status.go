package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func (a *app) statusCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "status NAME",
		Short: "Show a run as its journal has it, or as the services do",
		Long: "Show a run as its journal has it, also while another process works on it.\n" +
			"With --refresh, the steps and outputs are live: one that is still under way is waiting, one that\n" +
			"has changed is pending, and one that has vanished is failed. The phase stays the journal's.",
		Example: "  shiftwiz status payments -o json\n  shiftwiz status payments --refresh",
		Args:    cobra.ExactArgs(1),
	}
	refresh, kubeconfig := c.Flags().Bool("refresh", false, "ask the services about each resource"), kubeconfigFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		s, status, err := a.find(args[0])
		if err == nil && *refresh {
			s.Kubeconfig = *kubeconfig
			status, err = s.Refresh(c.Context(), args[0])
		}
		if err == nil {
			s.warnOfExposure(status)
		}
		switch {
		case err != nil:
			return orSignIn(err)
		case a.json():
			return printJSON(status)
		default:
			return plain.Status(os.Stdout, status)
		}
	}
	return c
}

// warnOfExposure is for the commands that run no preflight, so that a run that nobody changes is still reported.
func (s site) warnOfExposure(status flows.Status) {
	if status.Outputs.ClusterID == "" {
		return
	}
	run, err := s.Home.Skim(status.Name)
	if err != nil {
		return
	}
	// The commands that need the spec report one that cannot be read.
	typed, _, _ := flows.StoredSpecs(run)
	for _, problem := range spec.MisreadSelector(typed) {
		fmt.Fprintf(os.Stderr, "warning: %s\nTo change it: %s\n", problem, s.Suggest("shiftwiz edit "+status.Name))
	}
}
