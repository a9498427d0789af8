//go:build conformance

package conformance

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// exportMode says what an export describes.
type exportMode string

const (
	asItExists  exportMode = "existing"
	fromScratch exportMode = "fresh"
	fromAFile   exportMode = "offline"
)

// exported is one run in one mode and format.
type exported struct {
	// name is the run's title and the mode, such as rosa-hcp/fresh.
	name    string
	mode    exportMode
	subject export.Subject
	bundle  export.Bundle
	// outputs are the run's outputs, whatever the mode.
	outputs provision.Outputs
	err     error
}

// exportSet has the exports of the runs in every format. They are rendered while the files that the specs refer to still exist.
type exportSet struct {
	titles   []string
	byFormat map[export.Format][]exported
}

var sandboxExports struct {
	once sync.Once
	set  *exportSet
}

// exportsOf returns the exports of every run that supports the format, in each mode. The first caller creates the runs.
func exportsOf(t *testing.T, format export.Format) []exported {
	t.Helper()
	sandboxExports.once.Do(func() { sandboxExports.set = makeExports(t) })
	if sandboxExports.set == nil {
		t.Fatal("the runs to export could not be created; the first test that needed them reports why")
	}
	var all []exported
	for _, e := range sandboxExports.set.byFormat[format] {
		_, refused := errors.AsType[spec.Problems](e.err)
		switch {
		case e.err == nil:
			all = append(all, e)
		case refused && format == export.CAPI:
			t.Logf("%s is refused: %v", e.name, e.err)
		default:
			t.Errorf("%s as %s: %v", e.name, format, e.err)
		}
	}
	if len(all) == 0 {
		t.Fatalf("there is no export as %s", format)
	}
	return all
}

func makeExports(t *testing.T) *exportSet {
	set := &exportSet{byFormat: map[export.Format][]exported{}}
	for _, play := range exportedRuns {
		play(t, set)
	}
	examples, err := filepath.Glob(inRepo(t, "assets/examples/*.yaml"))
	must(t, err)
	for _, path := range examples {
		if title := strings.TrimSuffix(filepath.Base(path), ".yaml"); !slices.Contains(set.titles, title) {
			t.Fatalf("the example %s has no run to export", title)
		}
	}
	return set
}

// apply applies a spec and exports the run.
func (s *exportSet) apply(title string, shiftwiz product, yaml string) {
	shiftwiz.t.Helper()
	status := shiftwiz.run(shiftwiz.plan(yaml), state.PhaseReady)
	existing, err := export.Existing(shiftwiz.journal(status.Name))
	must(shiftwiz.t, err)
	s.titles = append(s.titles, title)
	s.add(title, asItExists, existing, status.Outputs)
	s.add(title, fromScratch, export.FromScratch(existing.Typed, existing.Spec), status.Outputs)
	s.add(title, fromAFile, offlineSubject(shiftwiz.t, yaml), status.Outputs)
}

// imported imports a run's cluster into another state directory, and exports the imported run.
func (s *exportSet) imported(title string, shiftwiz product, name string) {
	shiftwiz = shiftwiz.imported(name)
	status, err := shiftwiz.runner.Status(name)
	must(shiftwiz.t, err)
	existing, err := export.Existing(shiftwiz.journal(name))
	must(shiftwiz.t, err)
	s.add(title+"-imported", asItExists, existing, status.Outputs)
	s.add(title+"-imported", fromScratch, export.FromScratch(existing.Typed, existing.Spec), status.Outputs)
}

func offlineSubject(t *testing.T, yaml string) export.Subject {
	t.Helper()
	file, err := spec.Load("spec", strings.NewReader(yaml), "")
	must(t, err)
	subject, err := export.Offline(file.Spec)
	must(t, err)
	return subject
}

func (s *exportSet) add(title string, mode exportMode, subject export.Subject, outputs provision.Outputs) {
	// The modules for another team have their own tests.
	subject.Whole = true
	for _, format := range export.Fitting(subject.Spec) {
		bundle, err := render.Bundle(subject, format)
		s.byFormat[format] = append(s.byFormat[format], exported{title + "/" + string(mode), mode, subject, bundle, outputs, err})
	}
}
