package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

func (a *app) logsCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print a cluster's install log, or its uninstall log once that has begun",
		Long: "Print the install log of a ROSA or OSD cluster, or its uninstall log once that has begun.\n" +
			"ARO has none.",
		Example: "  shiftwiz logs payments\n  shiftwiz logs payments --follow",
		Args:    cobra.ExactArgs(1),
	}
	follow := c.Flags().BoolP("follow", "f", false, "go on until the install or uninstall ends")
	c.RunE = func(c *cobra.Command, args []string) error {
		s, status, err := a.findCluster(args[0])
		if err != nil {
			return err
		}
		product, run, err := s.open(status.Name)
		if err != nil {
			return err
		}
		if s.Sandbox {
			fmt.Fprintln(os.Stderr, "This cluster is in the SANDBOX.")
		}
		var every time.Duration
		if *follow {
			every = 3 * time.Second
		}
		if err = product.Log(c.Context(), s.Home, run, every, a.printLogLine); errors.Is(err, errors.ErrUnsupported) {
			return usageError(spec.Product(run.Product).Title() + "'s API has no install log; why an install failed is shown by: " +
				s.Suggest("shiftwiz status "+status.Name))
		}
		return orSignIn(err)
	}
	return c
}

func (a *app) printLogLine(line string) error {
	if a.json() {
		return json.NewEncoder(os.Stdout).Encode(provision.Event{Time: time.Now().UTC(), Type: provision.Logged, Line: line})
	}
	_, err := fmt.Println(line)
	return err
}
