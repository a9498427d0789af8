package wizard

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// view draws up to that many profiles. The two rows below them never scroll away.
func (l *profileList) view(width, rows int) []string {
	l.rows = min(rows, len(l.profiles))
	l.reveal()
	l.top = max(0, min(l.top, len(l.profiles)-l.rows))
	shown := l.profiles[l.top : l.top+l.rows]
	nameWidth := 0
	for _, p := range l.profiles {
		nameWidth = min(max(nameWidth, lipgloss.Width(p.Title())), width/3)
	}
	var lines []string
	for i, p := range shown {
		line := l.row(l.top+i, theme.Pad(theme.Cut(p.Title(), nameWidth), nameWidth)) + "  " + theme.Pad(string(p.Visibility), len(spec.Private)+2)
		if problem := l.problem(p); problem != "" {
			line += theme.Failed + " " + theme.Bad.Render(problem)
		} else {
			line += theme.Muted.Render(cmp.Or(strings.Join(p.Details(), ", "), "every route"))
		}
		lines = append(lines, theme.Cut(line, width))
	}
	add := l.row(l.addRow(), "Add a profile")
	if l.rows < len(l.profiles) {
		add = theme.Spread(add, theme.Muted.Render(fmt.Sprintf("↑↓ %d to %d of %d", l.top+1, l.top+l.rows, len(l.profiles))), width)
	}
	switch lines = append(lines, add, l.row(l.doneRow(), "Continue")); {
	case l.removing:
		lines = append(lines, warning("Remove "+l.profiles[l.cursor].Title()+"? Press y; any other key keeps it.", width)...)
	case l.err != nil:
		lines = append(lines, failure(l.err.Error(), "", width)...)
	}
	return lines
}

func (l *profileList) row(i int, text string) string {
	if i == l.cursor {
		return theme.Focus.Render("> " + text)
	}
	return "  " + text
}

// problem is the first that the rules, or the review that led here, hold against a profile.
func (l *profileList) problem(p questions.Profile) string {
	f := l.form
	for _, q := range f.iv.On(p.Page) {
		if problem := cmp.Or(f.iv.Problem(q), f.detour.problem(q, f.iv)); problem != nil {
			return q.Label + ": " + provision.Printable(problem.Message)
		}
	}
	return ""
}
