package wizard

import (
	"cmp"
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

const (
	minRows = 3
	maxRows = 8
)

// view gives the focused question its full height, and each other one a line.
func (f *form) view(width, height int) []string {
	visible := f.visible()
	labelWidth := 0
	for _, q := range visible {
		labelWidth = max(labelWidth, lipgloss.Width(q.Label))
	}
	var before, after []string
	at := slices.Index(visible, f.focus)
	for i, q := range visible {
		switch {
		case i < at:
			before = append(before, indent("  ", f.summary(q, labelWidth, width-2))...)
		case i > at && !q.Undecided():
			after = append(after, indent("  ", f.summary(q, labelWidth, width-2))...)
		}
	}
	notes := f.page.Notes()
	// The list gets what is left once the other questions and the first note have their place.
	used := len(before) + len(after) + len(f.focused(width-2, minRows)) + len(noteLines(notes, width, 1))
	if fixed := len(f.page.Fixed); fixed > 0 {
		used += min(fixed, minFacts) + 2
	}
	if used+3 <= height {
		used += 3
		if len(before) > 0 {
			before = append(before, "")
		}
		if len(after) > 0 {
			after = slices.Insert(after, 0, "")
		}
	}
	rows := minRows + max(0, height-used)
	if f.focus.Kind == questions.One && f.focus.List == "" {
		// A fixed choice must not shrink under the cursor as its options add more questions.
		rows = max(rows, height/2)
	}
	focused := indent(theme.Accent.Render("┃ "), f.focused(width-2, min(maxRows, rows)))
	lines := slices.Concat(before, focused, after)
	if room := height - len(lines); room > 0 && len(notes) > 0 {
		if room > len(noteLines(notes, width, 1)) {
			lines, room = append(lines, ""), room-1
		}
		lines = append(lines, atMost(room, noteLines(notes, width, room), width)...)
	}
	if fixed := fixedLines(f.page.Fixed, width, height-len(lines)-1); fixed != nil {
		lines = slices.Concat(lines, []string{""}, fixed)
	}
	f.scroll.Reveal(len(before)-1, len(before)+len(focused)+1, height)
	return f.scroll.MarkedWindow(lines, height)
}

func (f *form) summary(q *questions.Question, labelWidth, width int) []string {
	label := theme.Muted.Render(theme.Pad(q.Label, labelWidth+2))
	value := q.Shown()
	switch waits, err := q.Status(); {
	case waits && value == "":
		return []string{label + f.m.spinner.View() + theme.Muted.Render(" loading")}
	case err != nil && value == "":
		return []string{label + theme.Failed + theme.Bad.Render(" could not load") + theme.Dot + hint(keyRetry, "retry")}
	}
	lines := []string{theme.Cut(label+cmp.Or(value, theme.Muted.Render("not set")), width)}
	if p := q.Problem(); p != nil && value != "" {
		lines = append(lines, atMost(1, failure(p.Message, "", width), width)...)
	} else if reset := q.Reset(); reset != "" {
		lines = append(lines, atMost(1, warning(reset, width), width)...)
	}
	return lines
}

func (f *form) focused(width, rows int) []string {
	q := f.focus
	label := theme.Focus.Render(q.Label)
	lines := []string{label}
	if line := label + "  " + theme.Muted.Render(q.Hint()); lipgloss.Width(line) <= width {
		lines[0] = line
	} else {
		lines = append(lines, theme.Hang("", q.Hint(), theme.Muted, width)...)
	}
	waits, err := q.Status()
	switch {
	case f.entries != nil:
		return append(lines, f.entries.view(width, rows)...)
	case f.takesText():
		lines = append(lines, f.box.View(q.Default(), width))
		if q.Kind.Chosen() && !f.iv.Offline() {
			lines = append(lines, theme.Hang("  ", f.noList(), theme.Muted, width)...)
		}
	case waits:
		line := fmt.Sprintf("%s Loading %s", f.m.spinner.View(), q.List)
		if f.picker.Filter != "" {
			line += theme.Dot + theme.Muted.Render("filter: ") + f.picker.Filter
		}
		return append(lines, line)
	case err == nil || len(f.picker.Options) > 0:
		lines = append(lines, f.picker.View(width, rows)...)
	}
	return append(lines, f.remarks(err, width)...)
}

// noList says why a choice has to be typed.
func (f *form) noList() string {
	text := "There is nothing to choose from yet, so type it"
	if f.focus.Value() == "" && f.focus.Problem() == nil {
		text += ", or leave it to be chosen for you"
	}
	return text + "."
}

func (f *form) remarks(listErr error, width int) []string {
	q := f.focus
	problem := q.Problem()
	if listErr != nil {
		fix := "  " + hint(keyRetry, "retry")
		if problem == nil {
			fix += theme.Dot + hint(keyEnter, "continue without the list")
		}
		return append(atMost(5, failure(fmt.Sprintf("Could not load the %s: %v", q.List, listErr), "", width), width), fix)
	}
	var lines []string
	if reset := q.Reset(); reset != "" {
		lines = atMost(2, warning(reset, width), width)
	}
	if problem != nil && f.showProblem {
		lines = append(lines, atMost(3, failure(problem.Message, "", width), width)...)
		lines = append(lines, failure("", problem.Fix, width)...)
	} else if p := f.detour.problem(q); p != nil {
		lines = append(lines, atMost(5, failure(p.Message, p.Fix, width), width)...)
	}
	if len(f.m.held) > 0 {
		lines = append(lines, f.m.spinner.View()+theme.Muted.Render(" Loading the next question"))
	}
	return lines
}

// noteLines shows every sentence, and as many items as there is room for. Items with a warning are dropped last.
func noteLines(notes []questions.Note, width, room int) []string {
	var lines []string
	var items []questions.Note
	for _, note := range notes {
		switch {
		case note.Item:
			items = append(items, note)
		case note.Warning:
			lines = append(lines, warning(note.Text, width)...)
		default:
			lines = append(lines, theme.Hang("  ", note.Text, theme.Plain, width)...)
		}
	}
	room -= len(lines)
	if room <= 0 || room == 1 && len(items) > 1 {
		return lines
	}
	hidden := 0
	for ; len(items)+min(hidden, 1) > room; hidden++ {
		last := len(items) - 1
		for i, item := range items {
			if !item.Warning {
				last = i
			}
		}
		items = slices.Delete(items, last, last+1)
	}
	for _, item := range items {
		style := theme.Muted
		if item.Warning {
			style = theme.Warn
		}
		lines = append(lines, "    "+style.Render(theme.CutMiddle(item.Text, width-4)))
	}
	if hidden > 0 {
		lines = append(lines, theme.Muted.Render(fmt.Sprintf("    … %d more", hidden)))
	}
	return lines
}
