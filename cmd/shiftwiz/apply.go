package main

import (
	"context"

	"github.com/spf13/cobra"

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
	noWait := c.Flags().Bool("no-wait", false, "return once the service has accepted the cluster; resume does the rest")
	c.RunE = func(c *cobra.Command, _ []string) error {
		file, err := load()
		if err != nil {
			return err
		}
		s := a.site(a.sandbox)
		s.NoWait, s.Kubeconfig = *noWait, *kubeconfig
		return a.apply(c.Context(), s, file, o)
	}
	return c
}

func (a *app) apply(ctx context.Context, s site, file *spec.File, o operating) error {
	if err := o.mayAsk("apply"); err != nil {
		return err
	}
	p, err := previewFile(ctx, s, file)
	if err != nil {
		return err
	}
	if err := o.confirm(ctx, p); err != nil {
		return err
	}
	return a.operate(ctx, s, p, o.timeout)
}
