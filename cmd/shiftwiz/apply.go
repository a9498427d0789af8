package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (a *app) applyCommand() *cobra.Command {
	var o operating
	c := &cobra.Command{
		Use:     "apply -f FILE",
		Short:   "Make the cloud match a spec; safe to repeat at any point",
		Example: "  shiftwiz apply -f cluster.yaml\n  shiftwiz apply -f cluster.yaml --yes -o json",
		Args:    cobra.NoArgs,
	}
	load, kubeconfig := specFlag(c), kubeconfigFlag(c)
	o.register(c)
	agree, prune, adopt, reinstall := agreeFlag(c), pruneFlag(c), adoptFlag(c), reinstallFlag(c)
	noWait := c.Flags().Bool("no-wait", false, "return once the service has accepted the cluster or an upgrade; resume does the rest")
	c.RunE = func(c *cobra.Command, _ []string) error {
		file, err := load()
		if err != nil {
			return err
		}
		s := a.site(a.sandbox)
		s.NoWait, s.Kubeconfig, s.Agree = *noWait, *kubeconfig, *agree
		s.Prune, s.Force, s.Adopt, s.Reinstall = prune(), o.force, *adopt, *reinstall
		return a.apply(c.Context(), s, file, o)
	}
	return c
}

func (a *app) apply(ctx context.Context, s site, file *spec.File, o operating) error {
	if err := o.mayAsk("apply"); err != nil {
		return err
	}
	// An apply mostly waits, so it can spend CPU on a smaller heap.
	debug.SetGCPercent(25)
	preview := func() (*flows.Preview, error) { return previewFile(ctx, s, file) }
	p, err := preview()
	if err == nil {
		p, err = askGates(ctx, s, p, preview)
	}
	if err != nil {
		return err
	}
	if err := a.confirm(ctx, p, o); err != nil {
		return err
	}
	return a.operate(ctx, s, p, o.timeout)
}
