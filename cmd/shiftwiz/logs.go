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

func newLogsCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print a cluster's install log, or its uninstall log once that has begun",
		Long: "Print the install log of a ROSA or OSD cluster, or its uninstall log once that has begun.\n" +
			"ARO has none.",
		Example: "  shiftwiz logs payments\n  shiftwiz logs payments --follow",
		Args:    cobra.ExactArgs(1),
	}
	follow := c.Flags().BoolP("follow", "f", false, "keep printing until the install or uninstall ends")
	c.RunE = func(c *cobra.Command, args []string) error {
		w, status, err := a.findCluster(args[0])
		if err != nil {
			return err
		}
		product, run, err := w.open(status.Name)
		if err != nil {
			return err
		}
		if w.Sandbox {
			tell("This cluster is in the SANDBOX.")
		}
		var every time.Duration
		if *follow {
			every = 3 * time.Second
		}
		err = product.Log(c.Context(), w.Home, run, every, func(line string) error { return printLogLine(line, a.json()) })
		if errors.Is(err, errors.ErrUnsupported) {
			return usageError(spec.Product(run.Product).Title() + "'s API has no install log. To see why an install failed, run: " +
				w.Suggest("shiftwiz status "+status.Name))
		}
		return waitIfSignedOut(err)
	}
	return c
}

func printLogLine(line string, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(provision.Event{Time: time.Now().UTC(), Type: provision.Logged, Line: line})
	}
	_, err := fmt.Println(line)
	return err
}
