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

// view draws up to that many entries. The two rows below them never scroll away.
func (l *entryList) view(width, rows int) []string {
	l.rows = min(rows, len(l.entries))
	l.reveal()
	l.top = max(0, min(l.top, len(l.entries)-l.rows))
	shown := l.entries[l.top : l.top+l.rows]
	nameWidth, traitWidth := 0, len(spec.Private)
	for _, p := range l.entries {
		nameWidth = min(max(nameWidth, lipgloss.Width(p.Title())), width/3)
		traitWidth = max(traitWidth, lipgloss.Width(p.Trait))
	}
	var lines []string
	for i, p := range shown {
		line := l.row(l.top+i, theme.Pad(theme.Cut(p.Title(), nameWidth), nameWidth)) + "  " + theme.Pad(p.Trait, traitWidth+2)
		if problem := l.problem(p); problem != "" {
			line += theme.Failed + " " + theme.Bad.Render(problem)
		} else {
			line += theme.Muted.Render(strings.Join(p.Details, ", "))
		}
		lines = append(lines, theme.Cut(line, width))
	}
	add := l.row(l.addRow(), "Add a "+l.question.Item())
	if l.rows < len(l.entries) {
		add = theme.Spread(add, theme.Muted.Render(fmt.Sprintf("↑↓ %d to %d of %d", l.top+1, l.top+l.rows, len(l.entries))), width)
	}
	switch lines = append(lines, add, l.row(l.doneRow(), "Continue")); {
	case l.removing:
		lines = append(lines, warning("Remove "+l.entries[l.cursor].Title()+"? Press y; any other key keeps it.", width)...)
	case l.err != nil:
		lines = append(lines, failure(l.err.Error(), "", width)...)
	case l.ownProblem() != nil:
		lines = append(lines, atMost(4, failure(l.ownProblem().Message, l.ownProblem().Fix, width), width)...)
	}
	return lines
}

// ownProblem is one of the whole list, or of a key that no entry asks for.
func (l *entryList) ownProblem() *spec.Problem {
	iv := l.form.iv
	if p := iv.Problem(l.question); p != nil && iv.Owner(p.Path) == l.question {
		return p
	}
	return l.form.detour.problem(l.question, iv)
}

func (l *entryList) row(i int, text string) string {
	if i == l.cursor {
		return theme.Focus.Render("> " + text)
	}
	return "  " + text
}

// problem is the first that the rules, or the review that led here, hold against an entry.
func (l *entryList) problem(p questions.Entry) string {
	f := l.form
	for _, q := range f.iv.On(p.Page) {
		if problem := cmp.Or(f.iv.Problem(q), f.detour.problem(q, f.iv)); problem != nil {
			return q.Label + ": " + provision.Printable(problem.Message)
		}
	}
	return ""
}
