// Package preview shows an export in each format that fits, and saves it. It is a part of
// another screen, which hands it keys and a size. It imports the export's types, the spec,
// the widgets and the theme, but no format and no cloud SDK.
package preview

import (
	"errors"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// Render writes a subject in a format.
type Render func(export.Subject, export.Format) (export.Bundle, error)

// Source is one way to describe the same thing.
type Source struct {
	Subject export.Subject
	// Caption describes the source in a few words, and Key is the hint of the key that switches to it.
	Caption, Key string
}

// Options are everything that a View gets from outside.
type Options struct {
	Render Render
	// Saved is called after each save. Its error is shown as a warning.
	Saved func(Saved) error
	// Fixer, if set, names the question that fixes a problem, or is empty. Enter then ends in Fix.
	Fixer func(spec.Problem) string
}

// Outcome is what the owner of a View must do after a key.
type Outcome int

// The outcomes.
const (
	Stay Outcome = iota
	Close
	// Fix is Close, to go to the questions that Problems name.
	Fix
)

// View is the state of the screen.
type View struct {
	options Options
	sources []Source
	source  int
	format  export.Format
	bundle  export.Bundle
	err     error

	file int
	// aside, if set, is shown instead of the file.
	aside  *aside
	scroll widget.Scroller
	// rows are the body at rowWidth. They are kept, because a large file is too slow to highlight for every frame.
	rows     []string
	rowWidth int
	// saving is set while the folder is asked for.
	saving *saving
	// saveReport describes the last save, until the next key.
	saveReport []remark
}

// New shows the first format of the first source. A key switches to the next.
func New(o Options, sources ...Source) *View {
	v := &View{options: o, format: export.Spec}
	v.Show(sources...)
	return v
}

// OfRun is New for a run's existing resources, and for a copy of them. If the run leaves some to another team, those come first.
func OfRun(o Options, run export.Subject) *View {
	var sources []Source
	if run.ForTeam(export.HCL) {
		sources = append(sources, Source{Subject: run, Caption: "hcl and script are for the other team", Key: "other team"})
		run.Whole = true
	}
	return New(o, append(sources, Source{Subject: run, Caption: "imports the existing resources", Key: "existing"},
		Source{Subject: export.FromScratch(run.Typed, run.Spec), Caption: "from scratch, as a copy", Key: "from scratch"})...)
}

// Show replaces the sources, and keeps the format if it still fits. It does nothing
// while a save is under way, so that what is saved is what was seen.
func (v *View) Show(sources ...Source) {
	if v.saving == nil {
		v.sources, v.source = sources, 0
		v.choose(v.format)
	}
}

// Problems are the reasons why the chosen format cannot be written.
func (v *View) Problems() spec.Problems {
	problems, _ := errors.AsType[spec.Problems](v.err)
	return problems
}

func (v *View) subject() export.Subject { return v.sources[v.source].Subject }

func (v *View) formats() []export.Format { return v.subject().Formats() }

func (v *View) choose(format export.Format) {
	if v.format = format; !slices.Contains(v.formats(), format) {
		v.format = export.Spec
	}
	if v.bundle, v.err = v.options.Render(v.subject(), v.format); v.err != nil {
		v.bundle = export.Bundle{}
	}
	v.open(0, nil)
}

func (v *View) open(file int, a *aside) { v.file, v.aside, v.scroll.Offset, v.rowWidth = file, a, 0, 0 }

// fixer names the first question that can fix the format, or is empty.
func (v *View) fixer() string {
	if v.options.Fixer == nil {
		return ""
	}
	for _, p := range v.Problems() {
		if label := v.options.Fixer(p); label != "" {
			return label
		}
	}
	return ""
}

// Press handles a key, pasted text or the mouse wheel.
func (v *View) Press(msg tea.Msg) Outcome {
	if v.saving != nil {
		v.pressSaving(msg)
		return Stay
	}
	press, ok := msg.(tea.KeyPressMsg)
	if !ok {
		v.scroll.Press(msg)
		return Stay
	}
	v.saveReport = nil
	formats, files := v.formats(), max(len(v.bundle.Files), 1)
	at := slices.Index(formats, v.format)
	switch {
	case v.aside != nil && pressed(msg, keyBack, keyEnter, v.aside.key):
		v.open(v.file, nil)
	case pressed(msg, keyBack):
		return Close
	case pressed(msg, keyEnter) && v.fixer() != "":
		return Fix
	case pressed(msg, keyEnter, keySave):
		v.askFolder()
	case pressed(msg, keyNextFormat):
		v.choose(formats[(at+1)%len(formats)])
	case pressed(msg, keyPreviousFormat):
		v.choose(formats[(at+len(formats)-1)%len(formats)])
	case pressed(msg, keyNumbered):
		if n, _ := strconv.Atoi(press.String()); n <= len(formats) {
			v.choose(formats[n-1])
		}
	case pressed(msg, keyNextFile):
		v.open((v.file+1)%files, nil)
	case pressed(msg, keyPreviousFile):
		v.open((v.file+files-1)%files, nil)
	case pressed(msg, keySource) && len(v.sources) > 1:
		v.source = (v.source + 1) % len(v.sources)
		v.choose(v.format)
	case pressed(msg, keyNotes) && len(v.bundle.Notes) > 0:
		v.open(v.file, &aside{"Notes", keyNotes, v.noteLines})
	case pressed(msg, keyHelp):
		v.open(v.file, &aside{"Keys", keyHelp, v.helpLines})
	default:
		v.scroll.Press(press)
	}
	return Stay
}
