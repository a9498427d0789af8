package wizard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// picker is a list with a cursor. Huh draws it, but its state is kept here: Huh's own
// filter needs a key to begin, takes esc for itself, and is lost when the options change.
type picker struct {
	searchable bool
	// selected, if set, adds a check box to each option.
	selected func(value string) bool

	options []questions.Option
	matches []questions.Option
	filter  string
	cursor  int
	scroll  widget.Scroller
	rows    int
}

// offer sets the options, with the cursor on a value. The same options again change nothing.
func (p *picker) offer(options []questions.Option, value string) {
	if slices.Equal(options, p.options) {
		return
	}
	p.options = options
	p.setFilter(p.filter)
	if p.filter == "" {
		p.moveTo(value)
	}
}

func (p *picker) moveTo(value string) {
	p.cursor = max(0, slices.IndexFunc(p.matches, func(o questions.Option) bool { return o.Value == value }))
}

// current is the value under the cursor, or empty if nothing matches.
func (p *picker) current() string {
	if len(p.matches) == 0 {
		return ""
	}
	return p.matches[p.cursor].Value
}

// setFilter keeps the options that contain every word. Those that start with the filter come first.
func (p *picker) setFilter(filter string) {
	before := p.current()
	p.filter, p.cursor, p.scroll.Offset = filter, 0, 0
	filter = strings.ToLower(strings.TrimSpace(filter))
	var exact, leading, others []questions.Option
	for _, o := range p.options {
		label := strings.ToLower(o.Label)
		text := label + " " + strings.ToLower(o.Note)
		switch {
		case label == filter:
			exact = append(exact, o)
		case strings.HasPrefix(label, filter):
			leading = append(leading, o)
		case !slices.ContainsFunc(strings.Fields(filter), func(word string) bool { return !strings.Contains(text, word) }):
			others = append(others, o)
		}
	}
	if p.matches = slices.Concat(exact, leading, others); filter == "" {
		p.moveTo(before)
	}
}

func (p *picker) press(msg tea.Msg) {
	switch {
	case pressed(msg, keys.up):
		p.move(-1)
	case pressed(msg, keys.down):
		p.move(1)
	case pressed(msg, keys.pageUp):
		p.move(-p.rows)
	case pressed(msg, keys.pageDown):
		p.move(p.rows)
	case !p.searchable:
		p.moveToInitial(typed(msg))
	case pressed(msg, keys.clear):
		p.setFilter("")
	case pressed(msg, keys.erase):
		runes := []rune(p.filter)
		p.setFilter(string(runes[:max(0, len(runes)-1)]))
	case typed(msg) != "":
		p.setFilter(p.filter + typed(msg))
	}
}

func (p *picker) move(by int) { p.cursor = max(0, min(p.cursor+by, len(p.matches)-1)) }

// moveToInitial goes to the next option that begins with a letter, as a menu does.
func (p *picker) moveToInitial(letter string) {
	for step := 1; letter != "" && step <= len(p.matches); step++ {
		if i := (p.cursor + step) % len(p.matches); strings.HasPrefix(strings.ToLower(p.matches[i].Label), strings.ToLower(letter)) {
			p.cursor = i
			return
		}
	}
}

// view draws up to that many options, and a line or two more.
func (p *picker) view(width, rows int) []string {
	p.rows = max(1, min(rows, len(p.matches)))
	p.scroll.Reveal(p.cursor, p.cursor+1, p.rows)
	if len(p.matches) == 0 {
		return []string{p.filterLine()}
	}
	labelWidth, noteWidth := 0, 0
	for _, o := range p.matches {
		labelWidth, noteWidth = max(labelWidth, lipgloss.Width(o.Label)), max(noteWidth, lipgloss.Width(o.Note))
	}
	// The note of a fixed choice is a sentence, which is useless when cut.
	notesBelow := !p.searchable && labelWidth+noteWidth+4 > width
	var entries []huh.Option[int]
	for row := range p.scroll.Window(make([]string, len(p.matches)), p.rows) {
		i := p.scroll.Offset + row
		entries = append(entries, huh.NewOption(theme.Cut(p.entry(i, labelWidth, !notesBelow), width-2), i))
	}
	cursor := p.cursor
	// The theme goes first: without one, Huh builds its default again for every option that it measures.
	field := huh.NewSelect[int]()
	field.WithTheme(theme.Fields()).WithWidth(width)
	field.Height(p.rows).Value(&cursor).Options(entries...)
	lines := strings.Split(field.View(), "\n")
	switch {
	case notesBelow:
		if note := p.matches[p.cursor].Note; note != "" {
			return slices.Insert(lines, p.cursor-p.scroll.Offset+1, theme.Hang(theme.Muted.Render("  └ "), note, theme.Muted, width)...)
		}
		return lines
	case p.searchable || p.rows < len(p.matches):
		return append(lines, p.filterLine())
	default:
		return lines
	}
}

func (p *picker) entry(i, labelWidth int, withNote bool) string {
	o := p.matches[i]
	text := theme.Pad(o.Label, labelWidth)
	if i == p.cursor {
		text = theme.Focus.Render(text)
	}
	if withNote && o.Note != "" {
		text += "  " + theme.Muted.Render(o.Note)
	}
	switch {
	case p.selected == nil:
		return text
	case p.selected(o.Value):
		return theme.Good.Render("[x] ") + text
	default:
		return "[ ] " + text
	}
}

func (p *picker) filterLine() string {
	place := theme.Muted.Render(fmt.Sprintf("%d of %d", p.cursor+1, len(p.matches)))
	switch {
	case len(p.options) == 0 && p.filter == "":
		return theme.Muted.Render("  nothing to choose from")
	case !p.searchable:
		return "  " + place
	case p.filter == "":
		return "  " + place + theme.Dot + theme.Muted.Render("type to filter")
	case len(p.matches) == 0:
		place = theme.Warn.Render("no match")
	}
	return "  " + place + theme.Dot + theme.Muted.Render("filter: ") + theme.Strong.Render(p.filter)
}
