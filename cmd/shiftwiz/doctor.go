package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func (a *app) doctorCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "doctor",
		Short:   "Check each cloud's sign-in, and list what bears shiftwiz's tags but is unknown to this home",
		Example: "  shiftwiz doctor\n  shiftwiz doctor --region us-east-2 -o json",
		Args:    cobra.NoArgs,
	}
	where := whereFlags(c)
	c.Flags().Lookup("region").Usage = "search only this AWS region; needed for GovCloud"
	c.RunE = func(c *cobra.Command, _ []string) error {
		if err := checkWhere(spec.Spec{Product: spec.ROSAHCP, Region: where.Region}, map[string]string{"region": "--region"}); err != nil {
			return err
		}
		if err := checkWhere(spec.Spec{Product: spec.ARO, Azure: where.Azure}, map[string]string{"azure.cloud": "--azure-cloud", "azure.subscription": "--subscription"}); err != nil {
			return err
		}
		s := a.site(a.sandbox)
		diagnosis, err := s.Diagnose(c.Context(), *where)
		if err != nil {
			return err
		}
		if s.Sandbox {
			fmt.Fprintln(os.Stderr, "This is the SANDBOX.")
		}
		if a.json() {
			err = printJSON(diagnosis)
		} else {
			plain.Diagnosis(os.Stdout, diagnosis, s.Suggest("shiftwiz recover -f FILE"))
		}
		if err == nil && (len(diagnosis.Usable) == 0 || slices.ContainsFunc(diagnosis.InUse, func(p spec.Product) bool { return !slices.Contains(diagnosis.Usable, p) })) {
			return exitWaiting
		}
		return err
	}
	return c
}
