package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newImportCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "import --product P [NAME]",
		Short: "Read a live cluster into a spec and a run, which can change it but never destroy it",
		Example: "  shiftwiz import --product rosa-hcp payments\n  shiftwiz import --product aro --resource-group rg-payments payments\n" +
			"  shiftwiz import --product osd   # choose from a list",
		Args: cobra.MaximumNArgs(1),
	}
	where := whereFlags(c)
	c.Flags().StringVar((*string)(&where.Product), "product", "", "one of "+strings.Join(spec.ProductNames(), ", "))
	c.Flags().StringVar(&where.Azure.ResourceGroup, "resource-group", "", "the cluster's resource group, on ARO")
	c.Flags().BoolP("yes", "y", false, "has no effect, since an import writes to no cloud and asks nothing")
	_ = c.MarkFlagRequired("product") // It fails only for a flag that does not exist.
	c.RunE = func(c *cobra.Command, args []string) error {
		where.Name = flows.ImportName(where.Product, strings.Join(args, ""))
		return runImport(c.Context(), a.workspace(a.sandbox), *where)
	}
	return c
}

// whereFlags say where to look, for a command that has no spec.
func whereFlags(c *cobra.Command) *spec.Spec {
	where := &spec.Spec{}
	c.Flags().StringVar(&where.Region, "region", "", "the AWS region; needed only for GovCloud")
	c.Flags().StringVar(&where.Azure.Subscription, "subscription", "", "the Azure subscription (default: the one that az uses)")
	c.Flags().StringVar((*string)(&where.Azure.Cloud), "azure-cloud", "", strings.Join(spec.AzureClouds(), " or "))
	return where
}

// checkWhere holds the flags to the rules of the spec's keys.
func checkWhere(where spec.Spec) error {
	flags := map[string]string{"product": "--product", "name": "NAME", "region": "--region",
		"azure":       "--resource-group, --subscription or --azure-cloud",
		"azure.cloud": "--azure-cloud", "azure.subscription": "--subscription", "azure.resourceGroup": "--resource-group"}
	// A spec requires these keys, but the command line does not.
	omitted := map[string]bool{"name": where.Name == "", "region": where.Region == ""}
	for _, p := range spec.Validate(where) {
		if flag := flags[p.Path]; flag != "" && !omitted[p.Path] {
			return usageError(fmt.Sprintf("%s: %s; %s", flag, p.Message, p.Fix))
		}
	}
	return nil
}

func runImport(ctx context.Context, w workspace, which spec.Spec) error {
	err := checkWhere(which)
	if err == nil && which.Name == "" {
		err = chooseCluster(ctx, w, &which)
	}
	if err != nil {
		return err
	}
	adoption, err := w.PreviewImport(ctx, which)
	if err != nil {
		return err
	}
	plain.Warnings(os.Stderr, adoption.Preview)
	if err := recordAdoption(w, adoption); err != nil || w.app.json() {
		return err
	}
	name := adoption.Resolved.Name
	fmt.Fprintf(os.Stderr, "Nothing in the cloud was changed. All of it is borrowed, so destroy refuses it.\nIts spec: %s\nTo change it: %s\n",
		w.Suggest("shiftwiz export "+name+" --format spec"), w.Suggest("shiftwiz edit "+name))
	return nil
}

func chooseCluster(ctx context.Context, w workspace, which *spec.Spec) error {
	all, err := w.Clusters(ctx, *which)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return usageError("this sign-in sees no cluster of " + which.Product.Title())
	}
	lines := make([]string, len(all))
	for i, c := range all {
		lines[i] = fmt.Sprintf("%s (%s)", c.Name, strings.Join(strings.Fields(c.ResourceGroup+" "+c.Region+" "+c.Version+" "+c.State), ", "))
	}
	if !canPrompt() {
		return usageError("there is no terminal to ask on; name one of:\n  " + strings.Join(lines, "\n  "))
	}
	chosen, err := plain.Choose(ctx, os.Stdin, os.Stderr, "Which cluster?", lines)
	if err == nil {
		which.Name, which.Azure.ResourceGroup = all[chosen].Name, all[chosen].ResourceGroup
	}
	return err
}

// record puts an adoption in the home, and shows the run. Whatever its phase, that much is done.
func recordAdoption(w workspace, adoption *flows.Adoption) error {
	status, err := w.Record(adoption)
	switch {
	case err != nil:
		return err
	case w.app.json():
		return printJSON(status)
	}
	err = plain.Summary(os.Stdout, status)
	plain.Next(os.Stderr, status)
	return err
}
