package flowtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Lose deletes a run's folder.
func (w *World) Lose(name string) {
	Must(0, os.RemoveAll(filepath.Join(w.Home.Dir(), "runs", name)))
}

// Recover rebuilds a run from the tags, and checks that this writes to no service.
func (w *World) Recover(s spec.Spec) flows.Status {
	w.Helper()
	return w.adopt(func() (*flows.Adoption, error) { return w.PreviewRecover(w.Context(), s, "") })
}

// Import reads the cluster that the spec's product and name identify, and checks that this writes to no service.
func (w *World) Import(s spec.Spec) flows.Status {
	w.Helper()
	which := spec.Spec{Product: s.Product, Name: s.Name, Azure: spec.Azure{ResourceGroup: s.Azure.ResourceGroup, Cloud: s.Azure.Cloud}}
	return w.adopt(func() (*flows.Adoption, error) { return w.PreviewImport(w.Context(), which) })
}

func (w *World) adopt(preview func() (*flows.Adoption, error)) flows.Status {
	w.Helper()
	writes := len(w.Writes())
	adoption, err := preview()
	if err != nil {
		w.Fatal(err)
	}
	status, err := w.Record(adoption)
	if later := w.Writes()[writes:]; err != nil || len(later) > 0 {
		w.Fatalf("%v\nit wrote %v", err, later)
	}
	return status
}

// Exported returns a run in a format, as one text.
func (w *World) Exported(name string, format export.Format) (text string) {
	for _, file := range Must(render.Bundle(Must(export.Existing(Must(w.Home.Read(name)))), format)).Files {
		text += file.Content
	}
	return text
}

// Reloaded exports a run's spec, removes the lines that contain any of the phrases, and loads the result.
func (w *World) Reloaded(name string, without ...string) spec.Spec {
	var kept strings.Builder
	for line := range strings.Lines(w.Exported(name, export.Spec)) {
		if !slices.ContainsFunc(without, func(phrase string) bool { return strings.Contains(line, phrase) }) {
			kept.WriteString(line)
		}
	}
	return Must(spec.Load(name, strings.NewReader(kept.String()), "")).Spec
}
