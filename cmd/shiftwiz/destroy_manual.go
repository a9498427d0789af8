package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// areas is the value of --manual.
type areas []string

func addManualFlag(c *cobra.Command, a *app) {
	c.Flags().Var((*areas)(&a.runner.Manual), "manual", "also leave the deletes in these areas to another team: iam, network or both")
}

func (list *areas) Set(text string) error {
	given := spec.SplitList(text)
	unknown := func(area string) bool { return area != string(provision.IAM) && area != string(provision.Network) }
	if len(given) == 0 || slices.ContainsFunc(given, unknown) {
		return errors.New("use iam, network or iam,network")
	}
	*list = append(*list, given...)
	return nil
}

func (list *areas) String() string { return strings.Join(*list, ",") }
func (*areas) Type() string        { return "areas" }
