package wizard

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/ui/preview"
)

// exporter covers the review with the export of its answers. It outlives a review, so that the format does.
type exporter struct {
	m    *model
	view *preview.View
	// over is the review that it covers, or nil while it is closed.
	over *review
	// note tells what has become of a typed secret, and err why there is no subject.
	note string
	err  error
	// saved says that the user has something to show for the session.
	saved bool
}

func (e *exporter) open(r *review) {
	e.over = r
	if e.view != nil {
		e.refresh()
		return
	}
	e.view = preview.New(preview.Options{Render: e.render, Saved: e.keep, Mender: e.mender}, e.source())
}

// refresh takes in a preflight that has ended meanwhile.
func (e *exporter) refresh() {
	if e.over != nil {
		e.view.Show(e.source())
	}
}

func (e *exporter) source() preview.Source {
	iv := e.over.iv
	var typed spec.Spec
	typed, e.note, e.err = iv.Portable(iv.Stated())
	if passed := e.over.confirmable(); passed != nil {
		resolved, _, err := iv.Portable(passed.Resolved)
		e.err = cmp.Or(e.err, err)
		return preview.Source{Subject: export.Anew(typed, resolved), Caption: "to be made anew; passed preflight"}
	}
	subject, err := export.Offline(typed)
	if e.err = cmp.Or(e.err, err); e.err != nil {
		subject.Spec = typed
	}
	if iv.Offline() {
		return preview.Source{Subject: subject, Caption: "to be made anew; no cloud was asked"}
	}
	return preview.Source{Subject: subject, Caption: "to be made anew; preflight not passed"}
}

func (e *exporter) render(s export.Subject, format export.Format) (export.Bundle, error) {
	if e.err != nil {
		return export.Bundle{}, e.err
	}
	bundle, err := e.m.options.Render(s, format)
	// The other formats say themselves how they take a secret.
	if e.note != "" && format == export.Spec {
		bundle.Notes = append(bundle.Notes, e.note)
	}
	return bundle, err
}

func (e *exporter) keep(saved preview.Saved) error {
	e.saved = true
	return e.m.options.Saved(saved)
}

func (e *exporter) mender(p spec.Problem) string {
	if q := e.over.iv.Owner(p.Path); q != nil {
		return e.over.label(q)
	}
	return ""
}

func (e *exporter) press(msg tea.Msg) {
	iv, outcome := e.over.iv, e.view.Press(msg)
	if outcome != preview.Stay {
		e.over = nil
	}
	if outcome != preview.Mend {
		return
	}
	d := newDetour(iv, e.view.Problems())
	d.thorough = true
	for _, p := range d.problems {
		if q := iv.Owner(p.Path); q != nil {
			e.m.jump(q, d)
			return
		}
	}
}
