package wizard

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// The screens use these on almost every line.
var bind, pressed, hint = widget.Bind, widget.Pressed, widget.Hint

var keys = struct {
	enter, back, next, previous, left, right, toggle, advanced, retry, plan, help, quit key.Binding
	add, remove, confirm, export, leave, endOfInput, fixed                              key.Binding
}{
	enter:      bind("enter", "Accept the answer and continue", "enter", "ctrl+j"),
	back:       bind("esc", "Clear the filter, or go back a page and keep what you typed", "esc", "alt+esc"),
	next:       bind("tab", "Next question, even if the answer is invalid", "tab"),
	previous:   bind("shift+tab", "Previous question", "shift+tab"),
	left:       bind("←→", "In the review, move between answers", "left"),
	right:      widget.EditDefault,
	toggle:     bind("space", "Select an option where you can choose several", "space"),
	advanced:   bind("ctrl+a", "Show or hide the page's advanced settings", "ctrl+a"),
	retry:      bind("ctrl+r", "Load a failed list again; in the review, run preflight again", "ctrl+r"),
	plan:       bind("ctrl+p", "In the review, show the whole plan", "ctrl+p"),
	export:     bind("ctrl+e", "In the review, export; at sign-in, continue only to export", "ctrl+e"),
	leave:      bind("q", "", "q"),
	endOfInput: bind("ctrl+d", "", "ctrl+d"),
	add:        bind("a", "In a list of profiles, pools or providers, add one", "a", "+", "insert"),
	remove:     bind("d", "In a list of profiles, pools or providers, remove one", "d", "-", "delete"),
	confirm:    bind("y", "", "y", "Y"),
	help:       bind("f1", "Show or hide this help", "f1"),
	fixed:      bind("f2", "Show or hide every value that cannot change", "f2"),
	quit:       bind("ctrl+c", "Quit; the answers are saved as a draft", "ctrl+c"),
}

// helpPager starts with the question that has the focus, if there is one.
func (m *model) helpPager() *pager {
	listed := []key.Binding{
		keys.enter, keys.back, keys.next, keys.previous, widget.Up, widget.PageUp, keys.toggle, keys.right,
		widget.Clear, keys.advanced, keys.add, keys.remove, keys.retry, keys.left, keys.plan, keys.export, keys.help, keys.quit,
	}
	if m.editing() {
		listed = []key.Binding{
			keys.enter, keys.back, keys.next, keys.previous, widget.Up, widget.PageUp, keys.right,
			bind("ctrl+u", "Clear the text, which removes a setting or restores its default"), keys.advanced, keys.add, keys.remove,
			keys.retry, bind("ctrl+p", "Skip to the diff; in the review, show the whole diff"), keys.fixed, keys.help,
			bind("ctrl+c", "Quit; nothing is changed or saved"),
		}
	}
	f, onForm := m.screen.(*form)
	if !onForm {
		return &pager{heading: "Keys", lines: func(width int) []string { return widget.KeyHelp(width, listed...) }}
	}
	return &pager{heading: "Help: " + f.focus.Label, lines: func(width int) (lines []string) {
		for _, text := range explain(f.focus) {
			lines = append(append(lines, theme.Hang("", text, theme.Plain, width)...), "")
		}
		return slices.Concat(lines, []string{theme.Strong.Render("Keys")}, widget.KeyHelp(width, listed...))
	}}
}

// pager shows a text over the current screen.
type pager struct {
	heading string
	lines   func(width int) []string
	scroll  widget.Scroller
}

func (p *pager) press(msg tea.Msg) (closed bool) {
	p.scroll.Press(msg)
	return pressed(msg, keys.back, keys.enter, keys.help, keys.plan, keys.fixed, keys.leave)
}

func (p *pager) view(width, height int) []string {
	return p.scroll.MarkedWindow(p.lines(width), height)
}

func (*pager) hints() []string { return []string{hint(keys.back, "back"), hint(widget.Up, "scroll")} }
