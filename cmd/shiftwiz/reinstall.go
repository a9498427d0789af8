package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func reinstallFlag(c *cobra.Command) *bool {
	return c.Flags().Bool("reinstall", false, "after a failed install, delete the cluster alone and install it again")
}

// offerReinstall follows an operation that the wizard began. For as long as that ends in a failed install, it asks whether to reinstall.
func (a *app) offerReinstall(ctx context.Context, s site, name string, outcome error) error {
	for ctx.Err() == nil {
		status, err := s.Status(name)
		if err != nil || !status.InstallFailed() {
			break
		}
		question := "shiftwiz can delete the failed cluster " + name + ", with its install log, and install it again from the same spec."
		if yes, _ := plain.Confirm(ctx, os.Stdin, os.Stderr, question); !yes {
			break
		}
		s.Reinstall = true
		outcome = a.resume(ctx, s, status, operating{timeout: defaultTimeout})
	}
	return outcome
}
