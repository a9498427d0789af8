package main

import (
	"errors"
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
	if len(given) == 0 {
		return errors.New("use iam, network or iam,network")
	}
	for _, area := range given {
		if area != string(provision.IAM) && area != string(provision.Network) {
			return errors.New("use iam, network or iam,network")
		}
	}
	*list = append(*list, given...)
	return nil
}

func (list *areas) String() string { return strings.Join(*list, ",") }
func (*areas) Type() string        { return "areas" }
