package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func agreeFlag(c *cobra.Command) *[]string {
	return c.Flags().StringArray("agree", nil, "agree to the upgrade gate of this `ID`, which --yes does not; may be repeated")
}

// askGates puts each gate of an upgrade to a person at a terminal, even with --yes, and previews again with
// what was agreed to. One that is not agreed to leaves the upgrade waiting.
func askGates(ctx context.Context, s site, p *flows.Preview, again func() (*flows.Preview, error)) (*flows.Preview, error) {
	given := len(s.Agree)
	for _, gate := range p.Gates {
		if !canPrompt() || slices.Contains(s.Agree, gate.ID) {
			continue
		}
		yes, err := plain.Confirm(ctx, os.Stdin, os.Stderr, "The upgrade to "+p.Resolved.Version+" needs your agreement to "+gate.String())
		if err != nil {
			return nil, err
		}
		if !yes {
			break
		}
		s.Agree = append(s.Agree, gate.ID)
	}
	if len(s.Agree) == given {
		return p, nil
	}
	return again()
}
