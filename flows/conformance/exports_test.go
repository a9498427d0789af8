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

// exportMode is how a run is described.
type exportMode string

const (
	asItExists exportMode = "existing"
	madeAnew   exportMode = "fresh"
	fromAFile  exportMode = "offline"
)

// exported is one run in one mode and format.
type exported struct {
	// name is the run's title and the mode, such as rosa-hcp/fresh.
	name    string
	mode    exportMode
	subject export.Subject
	bundle  export.Bundle
	// outputs are those of the run, in every mode.
	outputs provision.Outputs
	err     error
}

// exportSet has every format of the runs, rendered while the files that their specs name are there.
type exportSet struct {
	titles   []string
	byFormat map[export.Format][]exported
}

var sandboxExports struct {
	once sync.Once
	set  *exportSet
}

// exportsOf gives every run that the format fits, in each mode. The first caller makes the runs.
func exportsOf(t *testing.T, format export.Format) []exported {
	t.Helper()
	sandboxExports.once.Do(func() { sandboxExports.set = makeExports(t) })
	if sandboxExports.set == nil {
		t.Fatal("the runs to export could not be made; the first test that asked for them says why")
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

// apply makes a run and exports it.
func (s *exportSet) apply(title string, shiftwiz product, yaml string) {
	shiftwiz.t.Helper()
	status := shiftwiz.run(shiftwiz.plan(yaml), state.PhaseReady)
	existing, err := export.Existing(shiftwiz.journal(status.Name))
	must(shiftwiz.t, err)
	s.titles = append(s.titles, title)
	s.add(title, asItExists, existing, status.Outputs)
	s.add(title, madeAnew, export.FromScratch(existing.Typed, existing.Spec), status.Outputs)
	s.add(title, fromAFile, offlineSubject(shiftwiz.t, yaml), status.Outputs)
}

// imported reads a run's cluster into another home, and exports that.
func (s *exportSet) imported(title string, shiftwiz product, name string) {
	shiftwiz = shiftwiz.imported(name)
	status, err := shiftwiz.runner.Status(name)
	must(shiftwiz.t, err)
	existing, err := export.Existing(shiftwiz.journal(name))
	must(shiftwiz.t, err)
	s.add(title+"-imported", asItExists, existing, status.Outputs)
	s.add(title+"-imported", madeAnew, export.FromScratch(existing.Typed, existing.Spec), status.Outputs)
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
	for _, format := range export.Fitting(subject.Spec) {
		bundle, err := render.Bundle(subject, format)
		s.byFormat[format] = append(s.byFormat[format], exported{title + "/" + string(mode), mode, subject, bundle, outputs, err})
	}
}
