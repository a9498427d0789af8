package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func (a *app) recoverCommand() *cobra.Command {
	var o operating
	c := &cobra.Command{
		Use:     "recover -f FILE",
		Short:   "Rebuild a run that this home lacks, with its ownership, from the tags on what it made",
		Example: "  shiftwiz recover -f cluster.yaml\n  shiftwiz recover -f cluster.yaml --yes && shiftwiz destroy payments --yes",
		Args:    cobra.NoArgs,
	}
	load, kubeconfig := specFlag(c), kubeconfigFlag(c)
	c.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	runID := c.Flags().String("run", "", "the run's id, if several have had its name")
	adopt := adoptFlag(c)
	c.RunE = func(c *cobra.Command, _ []string) error {
		file, err := load()
		if err != nil {
			return err
		}
		s := a.site(a.sandbox)
		s.Adopt, s.Kubeconfig = *adopt, *kubeconfig
		return a.recoverRun(c.Context(), s, file, *runID, o)
	}
	return c
}

func (a *app) recoverRun(ctx context.Context, s site, file *spec.File, runID string, o operating) error {
	adoption, err := s.PreviewRecover(ctx, file.Spec, runID)
	if err != nil {
		return err
	}
	plain.Warnings(os.Stderr, adoption.Preview)
	if rejection := adoption.Rejection(); rejection != nil {
		rejection.Problems = file.Locate(rejection.Problems)
		return rejection
	}
	// Without a terminal or --yes, this much still serves as a dry run.
	plain.Found(os.Stderr, adoption)
	if err := o.mayAsk("recover"); err != nil {
		return err
	}
	if !o.yes {
		if err := goAhead(ctx, fmt.Sprintf("This home will own what is marked so, and a destroy of %s will delete it.", file.Spec.Name)); err != nil {
			return err
		}
	}
	return a.record(s, adoption)
}
