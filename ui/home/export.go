package home

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/ui/preview"
)

// exportView is the wizard's export preview, for a run.
type exportView struct {
	m    *model
	view *preview.View
}

func (m *model) showExport(e *entry) overlay {
	name := e.Name
	read := func(_ context.Context, source Source) (export.Subject, error) { return source.ExportSubject(name) }
	show := func(subject export.Subject) overlay { return &exportView{m, preview.OfRun(m.options.Export, subject)} }
	if m.options.Storage != "" {
		return load(m, "Export of "+name, "Reading "+m.options.Storage, read, func(_ *pager, s export.Subject) { m.overlay = show(s) })
	}
	// The state directory answers at once, so keys that follow already reach the preview.
	subject, err := read(m.ctx, m.fleet.source)
	if err != nil {
		return m.showFailure(err.Error())
	}
	return show(subject)
}

func (x *exportView) press(msg tea.Msg) (closed bool) { return x.view.Press(msg) != preview.Stay }

func (x *exportView) frame(columns, height int) string {
	return x.view.Frame(x.m.header, columns, height)
}
