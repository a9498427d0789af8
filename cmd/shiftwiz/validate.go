package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (a *app) validateCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "validate -f FILE",
		Short:   "Check a spec offline, and list every problem",
		Example: "  shiftwiz validate -f cluster.yaml",
		Args:    cobra.NoArgs,
	}
	load := specFlag(c)
	c.RunE = func(*cobra.Command, []string) error {
		file, err := load()
		problems, invalid := errors.AsType[spec.Problems](err)
		if err == nil {
			for _, warning := range file.Locate(spec.Warnings(file.Spec)) {
				fmt.Fprintln(os.Stderr, "warning:", warning)
			}
		}
		switch {
		case a.json() && (invalid || err == nil):
			return errors.Join(err, printJSON(struct {
				Valid    bool          `json:"valid"`
				Problems spec.Problems `json:"problems"`
			}{!invalid, append(spec.Problems{}, problems...)}))
		case err == nil:
			fmt.Printf("%s is a valid %s %s.\n", file.Spec.Name, file.Spec.Product.Title(), file.Spec.Kind)
		}
		return err
	}
	return c
}

// specFlag gives a command its -f, and returns what loads that file.
func specFlag(c *cobra.Command) func() (*spec.File, error) {
	path := c.Flags().StringP("file", "f", "", "the spec, or - for standard input")
	cobra.CheckErr(c.MarkFlagRequired("file"))
	return func() (*spec.File, error) { return loadSpec(c.Context(), *path) }
}

func loadSpec(ctx context.Context, path string) (*spec.File, error) {
	file, err := readInput(ctx, path, spec.Load)
	if err != nil && !is[spec.Problems](err) && ctx.Err() == nil {
		return nil, usageError(err.Error())
	}
	return file, err
}
