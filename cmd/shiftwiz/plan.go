package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newPlanCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "plan -f FILE",
		Short:   "Run preflight and show what apply would change",
		Long:    "Run preflight and show what apply would change, field by field. Nothing is changed.",
		Example: "  shiftwiz plan -f cluster.yaml\n  shiftwiz plan -f cluster.yaml --sandbox -o json",
		Args:    cobra.NoArgs,
	}
	a.addFlags(c, "kubeconfig", "prune", "reinstall")
	strict := c.Flags().Bool("exit-code", false, "exit with code 4 if there are changes, to detect drift")
	a.runOnSpec(c, func(ctx context.Context, w workspace, file *spec.File) error {
		p, err := previewFile(ctx, w, file)
		if err != nil {
			return err
		}
		if err := w.FailureError(p); err != nil {
			return err
		}
		if a.json() {
			err = printJSON(p)
		} else {
			plain.Plan(os.Stdout, p)
		}
		if err == nil && *strict && len(p.Changes) > 0 {
			return exitDiffers
		}
		return err
	})
	return c
}

// previewFile returns an error unless the preview has passed.
func previewFile(ctx context.Context, w workspace, file *spec.File) (*flows.Preview, error) {
	p, err := w.Preview(ctx, file.Spec)
	if err != nil {
		return nil, err
	}
	return p, checkFile(p, file)
}

// checkFile prints the preflight's warnings, and returns its problems, each at its place in the file.
func checkFile(p *flows.Preview, file *spec.File) error {
	plain.Warnings(os.Stderr, p)
	if rejection := p.Rejection(); rejection != nil {
		rejection.Problems = file.Locate(rejection.Problems)
		return rejection
	}
	return nil
}
