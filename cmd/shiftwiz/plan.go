package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newPlanCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "plan {NAME... | --all | -f FILE...}",
		Short: "Run preflight and show what apply would change",
		Long: "Run preflight, and show what apply would change and what it would cost. Nothing is changed.\n" +
			"With NAME or --all, it plans the stored specs, and so shows what has drifted or is unfinished.\n" +
			"Several names, several files or a directory are planned at once, and -o json then prints an array.\n" +
			"-o markdown prints one comment for a pull request, which also says why a plan has failed.",
		Example: "  shiftwiz plan -f cluster.yaml\n  shiftwiz plan payments --exit-code   # exit 4 if the cluster has drifted\n" +
			"  shiftwiz plan -f cluster.yaml --sandbox -o json\n  shiftwiz plan -f clusters/\n  shiftwiz plan --all --exit-code\n" +
			"  shiftwiz plan -f clusters/ -o markdown > comment.md",
	}
	a.addFlags(c, "kubeconfig", "prune", "reinstall", "full", "skip-expired")
	strict := c.Flags().Bool("exit-code", false, "exit with code 4 if there are changes, to detect drift")
	all := c.Flags().Bool("all", false, "plan the stored spec of every cluster and RoleConfig")
	specs := a.addSpecFlags(c)
	c.RunE = func(c *cobra.Command, names []string) error {
		ctx := c.Context()
		switch fromFile := c.Flags().Changed("file"); {
		case *all && (fromFile || len(names) > 0):
			return usageError("--all plans every stored spec, so it takes no NAME and no -f FILE")
		case !*all && fromFile == (len(names) > 0):
			return usageError("plan needs either a NAME or -f FILE, such as: shiftwiz plan -f cluster.yaml")
		case !fromFile && c.Flags().Changed("name"):
			return usageError("--name overrides the name in a file, so it needs -f FILE")
		case !fromFile && a.runner.SkipExpired:
			return usageError("--skip-expired leaves out spec files, so it needs -f FILE")
		case specs.several():
			return planFiles(ctx, a, specs, *strict)
		case *all || len(names) > 1:
			return planStored(c, a, names, *strict)
		case !fromFile:
			w, p, err := previewStored(ctx, a, names[0])
			if err != nil {
				return err
			}
			return showPlan(w, p, *strict)
		}
		file, err := specs.loadOne()
		if err != nil {
			return err
		}
		w := a.workspace(a.sandbox)
		p, err := previewFile(ctx, w, file)
		if err != nil {
			return err
		}
		return showPlan(w, p, *strict)
	}
	a.acceptMarkdown(c, specs)
	return c
}

// showPlan prints the plan of one run. With strict, a change gives exitDiffers.
func showPlan(w workspace, p *flows.Preview, strict bool) error {
	err := w.FailureError(p)
	switch {
	case err != nil:
	case w.app.markdown():
		w.app.addToComment(p.Resolved.Name, p, nil)
	case w.app.json():
		err = printJSON(p)
	default:
		plain.Plan(os.Stdout, p, w.app.full)
	}
	if err == nil && strict && len(p.Changes) > 0 {
		return exitDiffers
	}
	return err
}

// hintAtFile adds advice to the error for a NAME that looks like a file or a directory.
func hintAtFile(err error, name string) error {
	if errors.Is(err, state.ErrNotFound) && (fleet.HasSpecExtension(name) || fleet.IsDirectory(name)) {
		return fmt.Errorf("%w\nTo plan a file, run: shiftwiz plan -f %s", err, plain.ShellQuote(name))
	}
	return err
}

// previewStored returns an error unless the preview has passed.
func previewStored(ctx context.Context, a *app, name string) (workspace, *flows.Preview, error) {
	w, status, err := a.find(name)
	if err != nil {
		return w, nil, hintAtFile(err, name)
	}
	p, err := w.PreviewStored(ctx, status.Name)
	if err != nil {
		return w, nil, err
	}
	plain.Warnings(messages, p)
	if rejection := p.Rejection(); rejection != nil {
		return w, nil, rejection
	}
	return w, p, nil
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
	plain.Warnings(messages, p)
	if rejection := p.Rejection(); rejection != nil {
		rejection.Problems = file.Locate(rejection.Problems)
		return rejection
	}
	return nil
}
