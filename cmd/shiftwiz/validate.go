package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/flows/spec/schema"
)

func newValidateCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "validate -f FILE...",
		Short: "Check specs offline, and list their problems",
		Long: "Check a spec offline, and list its problems as FILE:LINE:COL: key: what is wrong; how to fix it.\n" +
			"With -f repeated, or a directory, it checks every spec, and that no two have the same name.",
		Example: "  shiftwiz validate -f cluster.yaml\n  shiftwiz validate -f clusters/",
		Args:    cobra.NoArgs,
	}
	specs := a.addSpecFlags(c)
	cobra.CheckErr(c.MarkFlagRequired("file"))
	c.RunE = func(*cobra.Command, []string) error {
		if specs.several() {
			return validateAll(a, specs)
		}
		file, err := specs.loadOne()
		if err == nil {
			err = validateFile(a, file)
		}
		switch {
		case a.json() && (err == nil || is[spec.Problems](err)):
			return errors.Join(err, printJSON(validityOf(err)))
		case err == nil:
			printValid(file)
		}
		return err
	}
	return c
}

// validity is what validate prints as JSON. Only one of several specs has a File and a Name.
type validity struct {
	File     string        `json:"file,omitzero"`
	Name     string        `json:"name,omitzero"`
	Valid    bool          `json:"valid"`
	Problems spec.Problems `json:"problems"`
}

func validityOf(err error) validity {
	problems, listed := errors.AsType[spec.Problems](err)
	if err != nil && !listed {
		problems.Add("", err.Error(), "")
	}
	return validity{Valid: err == nil, Problems: append(spec.Problems{}, problems...)}
}

func printValid(file *spec.File) {
	fmt.Printf("%s is a valid %s %s.\n", file.Spec.Name, file.Spec.Product.Title(), file.Spec.Kind)
}

// validateFile returns the problems that loading does not find, or else prints the warnings.
func validateFile(a *app, file *spec.File) error {
	if problems := spec.Uninstallable(file.Spec); len(problems) > 0 && !hasCluster(a, file.Spec.Name) {
		return file.Locate(problems)
	}
	for _, warning := range file.Locate(append(spec.Warnings(file.Spec), spec.EgressWarnings(file.Spec)...)) {
		tell("warning: %s", warning)
	}
	for _, problem := range file.Locate(spec.Validate(file.Spec)) {
		tell("warning: %s (unless the cluster exists already)", problem)
	}
	return nil
}

func validateAll(a *app, specs specFlags) error {
	all, err := specs.loadEach()
	if err != nil {
		return err
	}
	var results []validity
	var errs []error
	for _, each := range all {
		if each.err == nil {
			each.err = validateFile(a, each.file)
		}
		if each.err == nil && !a.json() {
			printValid(each.file)
		}
		result := validityOf(each.err)
		if result.File = each.path; each.file != nil {
			result.Name = each.file.Spec.Name
		}
		results, errs = append(results, result), append(errs, each.err)
	}
	if a.json() {
		errs = append(errs, printJSON(results))
	}
	return errors.Join(errs...)
}

// hasCluster reports whether a run of that name has a cluster, in the sandbox or outside it.
func hasCluster(a *app, name string) (found bool) {
	a.glance(func(w workspace) {
		status, err := w.Status(name)
		found = found || err == nil && status.Outputs.ClusterID != "" && !status.InstallFailed()
	})
	return found
}

// runOnSpec makes a command load the spec that -f names, and then run in the workspace that --sandbox selects.
func (a *app) runOnSpec(c *cobra.Command, run func(context.Context, workspace, *spec.File) error) {
	path, name := c.Flags().StringP("file", "f", "", "the spec, or - for standard input"), nameFlag(c)
	cobra.CheckErr(c.MarkFlagRequired("file"))
	c.RunE = func(c *cobra.Command, _ []string) error {
		file, err := loadSpec(c, *path, *name)
		if err != nil {
			return err
		}
		return run(c.Context(), a.workspace(a.sandbox), file)
	}
}

func nameFlag(c *cobra.Command) *string {
	return c.Flags().String("name", "", "override the name in the file, to create several clusters from one spec")
}

func loadSpec(c *cobra.Command, path, name string) (*spec.File, error) {
	// An unset shell variable must not make the command act on the cluster that the file names.
	if c.Flags().Changed("name") && name == "" {
		return nil, usageError("--name is empty; specify a name, or omit the flag")
	}
	ctx := c.Context()
	file, err := readInput(ctx, path, func(file string, r io.Reader) (*spec.File, error) { return spec.Load(file, r, name) })
	if problems, ok := errors.AsType[spec.Problems](err); ok && name != "" {
		for i, p := range problems {
			if p.Path == "name" {
				problems[i] = spec.Problem{Path: "--name", Message: p.Message, Fix: p.Fix}
			}
		}
	}
	if err != nil && !is[spec.Problems](err) && ctx.Err() == nil {
		return nil, usageError(err.Error())
	}
	return file, err
}

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a spec file, for editors",
		Long: "Print the JSON Schema of a spec file, which editors use to complete and check keys.\n" +
			"For rules that span several keys, use shiftwiz validate.",
		Example: "  shiftwiz schema > shiftwiz.schema.json\n" +
			"  # and in a spec's first line:\n" +
			"  # yaml-language-server: $schema=shiftwiz.schema.json",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := schema.JSON()
			if err == nil {
				_, err = os.Stdout.Write(text)
			}
			return err
		},
	}
}
