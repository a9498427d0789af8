package main

import (
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newDoctorCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "doctor",
		Short:   "Check each cloud's sign-in and the state, and list tagged resources that the state lacks",
		Example: "  shiftwiz doctor\n  shiftwiz doctor --region us-east-2 -o json",
		Args:    cobra.NoArgs,
	}
	where := whereFlags(c)
	c.Flags().Lookup("region").Usage = "search only this AWS region; needed for GovCloud"
	c.RunE = func(c *cobra.Command, _ []string) error {
		w := a.workspace(a.sandbox)
		for _, cloud := range slices.Sorted(maps.Keys(w.Products)) {
			if err := checkWhere(flows.SearchIn(cloud, *where)); err != nil {
				return err
			}
		}
		diagnosis, storageCode, err := w.diagnose(c.Context(), *where)
		if err != nil {
			return err
		}
		if w.Sandbox {
			tell("This is the SANDBOX.")
		}
		if a.json() {
			err = printJSON(diagnosis)
		} else {
			plain.Diagnosis(os.Stdout, diagnosis, w.Home.Noun(), w.Suggest("shiftwiz recover -f FILE"))
		}
		if err == nil && storageCode != exitDone {
			return storageCode
		}
		unusable := func(p spec.Product) bool { return !slices.Contains(diagnosis.Usable, p) }
		if err == nil && (len(diagnosis.Usable) == 0 || slices.ContainsFunc(diagnosis.InUse, unusable)) {
			return exitWaiting
		}
		return err
	}
	return c
}
