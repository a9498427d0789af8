package wizard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/preview"
	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// Finished is a run that has become ready.
type Finished struct {
	Headline string
	// Rows are the run's outputs, and Next has what to do from here.
	Rows, Next []plain.Row
	// Subject is the run, for an export.
	Subject export.Subject
	Sandbox bool
	Render  preview.Render
	Saved   func(preview.Saved) error
}

// Finish shows the run's outputs and offers its export, until the user leaves or ctx ends.
func Finish(ctx context.Context, f Finished) error {
	return widget.Run(ctx, newFinished(f), "the finished screen")
}

type finished struct {
	Finished
	width, height int
	scroll        widget.Scroller
	view          *preview.View
	exporting     bool
	yaml          *preview.Spec
}

func newFinished(f Finished) *finished {
	return &finished{Finished: f, width: 80, height: 24, yaml: preview.NewSpec(f.Subject.Spec)}
}

func (*finished) Init() tea.Cmd { return nil }

func (f *finished) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		f.width, f.height = size.Width, size.Height
	}
	switch {
	case pressed(msg, keyQuit, keyEndOfInput):
		return f, tea.Quit
	case f.exporting:
		f.exporting = f.view.Press(msg) == preview.Stay
	case pressed(msg, keyEnter, keyBack, keyLeave):
		return f, tea.Quit
	case pressed(msg, keyExport):
		f.export()
	default:
		f.scroll.Press(msg)
	}
	return f, nil
}

func (f *finished) export() {
	if f.exporting = true; f.view == nil {
		f.view = preview.OfRun(preview.Options{Render: f.Render, Saved: f.Saved}, f.Subject)
	}
}

func (f *finished) View() tea.View {
	view := widget.FullScreen(f.frame())
	if !f.exporting {
		// A terminal that reports the mouse does not let it select the URLs.
		view.MouseMode = tea.MouseModeNone
	}
	return view
}

func (f *finished) header(int) string {
	parts := []string{theme.Focus.Render("shiftwiz"), f.Subject.Spec.Product.Title()}
	if f.Sandbox {
		parts = append(parts, theme.Sandbox)
	}
	return strings.Join(parts, theme.Dot)
}

func (f *finished) frame() string {
	if f.exporting {
		return f.view.Frame(f.header, f.width, f.height)
	}
	width := max(f.width-2, 20)
	main, side := widget.Split(width)
	if len(f.toCopy(main)) > len(f.toCopy(width)) {
		// A URL in one piece matters more than the pane.
		main, side = width, 0
	}
	top, all := []string{f.header(width), ""}, f.lines(main)
	body := make([]string, max(f.height-len(top)-2, 1))
	copy(body, f.scroll.MarkedWindow(all, len(body)))
	if side > 0 {
		body = widget.Beside(body, append([]string{theme.Strong.Render("Spec")}, f.yaml.Window("", side, len(body)-1)...), width)
	}
	hints := []string{hint(keyEnter, "leave"), hint(keyExport, "export"), hintIf(len(all) > len(body), widget.Up, "scroll")}
	lines := slices.Concat(top, body, []string{"", widget.Footer(width, hints)})
	return theme.Frame(lines[:min(len(lines), max(f.height, 1))], f.width)
}

// lines has the URLs and the next commands first, since a small terminal shows no more.
func (f *finished) lines(width int) []string {
	offer := fmt.Sprintf("ctrl+e previews it as %s.", export.OneOf(f.Subject.Formats()))
	return slices.Concat(theme.Hang(theme.Done+" ", f.Headline, theme.Strong, width), []string{""}, f.toCopy(width),
		inColumns(slices.DeleteFunc(slices.Clone(f.Rows), isURL), width), theme.Hang("", offer, theme.Muted, width))
}

func (f *finished) toCopy(width int) []string {
	return append(inColumns(slice.Filter(f.Rows, isURL), width), inColumns(f.Next, width)...)
}

func isURL(row plain.Row) bool { return strings.HasPrefix(row.Value, "https://") }

func inColumns(rows []plain.Row, width int) (lines []string) {
	column := 0
	for _, row := range rows {
		column = max(column, lipgloss.Width(row.Label))
	}
	for _, row := range rows {
		label := theme.Muted.Render(theme.Pad(row.Label, column) + "  ")
		// A value in one piece matters more than the column.
		if size := lipgloss.Width(row.Value); column+2+size > width && (size <= width-2 || column > width/2) {
			lines, label = append(lines, theme.Muted.Render(row.Label)), "  "
		}
		lines = append(lines, theme.Hang(label, row.Value, theme.Plain, width)...)
	}
	if lines != nil {
		lines = append(lines, "")
	}
	return lines
}
