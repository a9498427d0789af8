package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func newApplyCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "apply -f FILE...",
		Short: "Create or update resources to match specs (safe to repeat)",
		Long: "Create or update resources to match a spec. With -f repeated, or a directory, it applies all the specs at once,\n" +
			"after one confirmation. A cluster waits only for its RoleConfig, and one failure holds up no other.",
		Example: "  shiftwiz apply -f cluster.yaml\n  shiftwiz apply -f cluster.yaml --yes -o json\n" +
			"  shiftwiz apply -f clusters/   # every spec in the directory",
		Args: cobra.NoArgs,
	}
	a.addFlags(c, "yes", "timeout", "force", "kubeconfig", "agree", "prune", "adopt", "reinstall", "full", "skip-expired",
		"client-secret-file")
	c.Flags().BoolVar(&a.runner.NoWait, "no-wait", false, "exit once the service accepts the cluster or upgrade; finish later with resume")
	specs := a.addSpecFlags(c)
	cobra.CheckErr(c.MarkFlagRequired("file"))
	c.RunE = func(c *cobra.Command, _ []string) error {
		w := a.workspace(a.sandbox)
		if specs.several() {
			return applyFleet(c.Context(), w, specs)
		}
		file, err := specs.loadOne()
		if err != nil {
			return err
		}
		return runApply(c.Context(), w, file)
	}
	return c
}

func runApply(ctx context.Context, w workspace, file *spec.File) error {
	if err := w.requirePrompt("apply"); err != nil {
		return err
	}
	// An apply mostly waits, so it can spend CPU on a smaller heap.
	debug.SetGCPercent(25)
	p, err := previewWithGates(ctx, w, func() (*flows.Preview, error) { return previewFile(ctx, w, file) })
	if err != nil {
		return err
	}
	return confirmAndRun(ctx, w, p)
}

func applyFleet(ctx context.Context, w workspace, specs specFlags) error {
	files, err := specs.loadAll()
	if err != nil {
		return err
	}
	if err := w.requirePrompt("apply"); err != nil {
		return err
	}
	if files = w.withoutLapsed(files); len(files) == 0 {
		return nil
	}
	f := fleet.Plan(ctx, w.Runner, files)
	for _, r := range f.Planned() {
		if len(r.Preview.Gates) > 0 && ctx.Err() == nil {
			replan := func() (*flows.Preview, error) { return f.Replan(ctx, r) }
			r.Preview, r.Err = askGates(ctx, workspace{r.Runner, w.app}, r.Preview, replan)
		}
	}
	f.RefuseProtected()
	if err := confirmFleet(ctx, w.app, f); err != nil {
		return err
	}
	return operateFleet(ctx, w.app, f)
}
