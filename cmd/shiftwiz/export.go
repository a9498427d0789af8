package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/preview"
)

type exportOptions struct {
	file, format, out            string
	fresh, force, partial, whole bool
}

func newExportCommand(a *app) *cobra.Command {
	var o exportOptions
	c := &cobra.Command{
		Use:   "export (NAME | -f FILE) --format spec|hcl|capi|manifests|script",
		Short: "Export a cluster or a spec for Git, Terraform, Cluster API, oc or another team",
		Long: "Export a cluster, a RoleConfig or a spec for Git, Terraform, Cluster API or oc. The command works offline.\n" +
			"With NAME, the export describes the existing resources and their ids. With --fresh or -f, it creates them from scratch.\n" +
			"If the format cannot express a security setting that the spec states, the export exits 2 unless you add --partial.\n" +
			"The format script writes the commands that the key manual leaves to another team. It needs NAME and --out, and\n" +
			"replaces its own earlier export in that directory. For a NAME with manual, the format hcl is the same as a Terraform\n" +
			"module, and hands nothing over. Add --whole to export all of its resources instead.",
		Example: "  shiftwiz export payments --format hcl --out terraform\n  shiftwiz export -f cluster.yaml --format capi\n" +
			"  shiftwiz export payments --format script --out payments-script\n" +
			"  shiftwiz export audited --format hcl --whole --out terraform",
		Args: cobra.MaximumNArgs(1),
	}
	flags := c.Flags()
	flags.StringVarP(&o.file, "file", "f", "", "the spec, or - for standard input")
	flags.StringVar(&o.format, "format", string(export.Spec), export.OneOf(export.Formats()))
	flags.BoolVar(&o.fresh, "fresh", false, "export for creating the resources from scratch, without their ids")
	flags.BoolVar(&o.whole, "whole", false, "with manual and the format hcl, export all resources, and not only the other team's")
	flags.StringVar(&o.out, "out", "", "write the files to this directory instead of printing them")
	flags.BoolVar(&o.force, "force", false, "overwrite existing files")
	flags.BoolVar(&o.partial, "partial", false, "allow an export that drops or weakens a security setting that the spec states")
	name := nameFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		switch {
		case !slices.Contains(export.Formats(), export.Format(o.format)):
			return usagef("%q is not a format; use %s", o.format, export.OneOf(export.Formats()))
		case (len(args) == 1) == flags.Changed("file"):
			return usageError("specify either the NAME of a cluster or RoleConfig, or -f FILE")
		case flags.Changed("out") && o.out == "":
			return usageError("--out is empty; specify a directory, such as --out .")
		case o.whole && o.format != string(export.HCL):
			return usageError("--whole can only be used with --format hcl")
		case len(args) == 1 && flags.Changed("name"):
			return usageError("--name can only be used with -f")
		case len(args) == 1:
			w, status, err := a.find(args[0])
			if err != nil {
				return err
			}
			return exportRun(w, status, o)
		}
		file, err := loadSpec(c, o.file, *name)
		if err != nil {
			return err
		}
		return exportFile(a, file, o)
	}
	return c
}

func exportFile(a *app, file *spec.File, o exportOptions) error {
	var bundle export.Bundle
	subject, err := export.Offline(file.Spec)
	if err == nil {
		bundle, err = render.Bundle(subject, export.Format(o.format))
	}
	if err == nil {
		err = o.release(bundle)
	}
	if problems, ok := errors.AsType[spec.Problems](err); ok {
		return file.Locate(problems)
	} else if err != nil {
		return err
	}
	return o.print(bundle, a.json())
}

func exportRun(w workspace, status flows.Status, o exportOptions) error {
	name := status.Name
	if status.Phase == state.PhaseDraft {
		return usagef("%s is a draft. To export it from the wizard's review page, run: %s", name, status.Next.Command)
	}
	subject, err := w.ExportSubject(name)
	if err != nil {
		return err
	}
	if subject.Whole = o.whole; o.fresh {
		subject = export.FromScratch(subject.Typed, subject.Spec)
	}
	bundle, err := w.renderRun(subject, export.Format(o.format))
	switch problems, _ := errors.AsType[spec.Problems](err); {
	case len(problems) > 0 && problems[0].Path != "":
		return fmt.Errorf("%w\nFix a copy of the spec, and export that with -f: %s",
			err, w.Suggest("shiftwiz export "+name+" --format spec --fresh"))
	case err == nil && bundle.Format == export.Script && o.out == "" && !w.app.json():
		return usagef("the format script is several files, so it needs a directory, such as --out %s", plain.ShellQuote(name+"-script"))
	case err != nil && !subject.ForTeam(export.Format(o.format)) && subject.Unsettled() != "" && status.Unfinished() &&
		export.Format(o.format).Fits(subject.Spec) == nil:
		return fmt.Errorf("%w\nOr finish it first: %s", err, status.Next.Command)
	case err != nil:
		return err
	}
	if err := o.release(bundle); err != nil {
		return err
	}
	if w.Sandbox {
		tell("This export is from the SANDBOX, so its ids are simulated.")
	}
	if bundle.Adopts {
		defer adviseForget(w, name)
	}
	return o.print(bundle, w.app.json())
}

// ExportSubject describes a run's existing resources.
func (w workspace) ExportSubject(name string) (export.Subject, error) {
	run, err := w.Home.Read(name)
	if err != nil {
		return export.Subject{}, err
	}
	return export.Existing(run)
}

// release checks that a bundle may be exported, and saves it if --out is set.
func (o exportOptions) release(bundle export.Bundle) error {
	if bundle.Partial = o.partial; o.out == "" {
		return bundle.Release()
	}
	switch otherFiles, err := bundle.Save(o.out, o.force); {
	case is[spec.Problems](err), errors.Is(err, state.ErrExportNotRecorded):
		return err
	case errors.Is(err, fs.ErrExist):
		return usagef("%v, so nothing was written; choose another directory, or add --force", err)
	case err != nil:
		return usageError("could not save the export: " + err.Error())
	case len(otherFiles) > 0:
		tell("warning: %s", preview.Saved{Folder: o.out, OtherFiles: otherFiles}.Warning())
	}
	return nil
}

// print writes the bundle's text or, with --out, the paths of its files.
func (o exportOptions) print(bundle export.Bundle, asJSON bool) (err error) {
	switch {
	case asJSON:
		err = printJSON(bundle)
	case o.out == "":
		_, err = os.Stdout.WriteString(bundle.Text())
	default:
		for _, f := range bundle.Files {
			fmt.Println(filepath.Join(o.out, f.Name))
		}
	}
	for _, note := range bundle.Notes {
		tell("note: %s", note)
	}
	return err
}

// renderRun returns a bundle. If the bundle hands the resources to another tool, releasing it first records that.
func (w workspace) renderRun(subject export.Subject, format export.Format) (export.Bundle, error) {
	bundle, err := render.Bundle(subject, format)
	if bundle.Adopts {
		bundle.HandOver = func() error { return w.Home.MarkExported(subject.Run, string(format)) }
	}
	return bundle, err
}

func adviseForget(w workspace, name string) {
	tell("Once the other tool manages these resources, remove them from the state directory so that they have one owner: %s",
		w.Suggest("shiftwiz forget "+name))
}
