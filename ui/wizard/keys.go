package wizard

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

func bind(label, help string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, help))
}

var keys = struct {
	enter, back, next, previous, up, down, left, right, pageUp, pageDown key.Binding
	toggle, erase, clear, advanced, retry, plan, help, quit              key.Binding
	add, remove, confirm, export, leave, endOfInput, fixed               key.Binding
}{
	enter:      bind("enter", "Take the answer and go on", "enter", "ctrl+j"),
	back:       bind("esc", "Go back a page, keeping what you typed; first clears a filter", "esc", "alt+esc"),
	next:       bind("tab", "Next question, even from a wrong answer", "tab"),
	previous:   bind("shift+tab", "Previous question", "shift+tab"),
	up:         bind("↑↓", "Move in a list, or between questions; typing filters a list", "up"),
	down:       bind("↓", "", "down"),
	left:       bind("←→", "On review, move between answers", "left"),
	right:      bind("→", "Edit the grey default; typing replaces it", "right", "end"),
	pageUp:     bind("pgup pgdn", "Move a screen at a time", "pgup"),
	pageDown:   bind("pgdn", "", "pgdown"),
	toggle:     bind("space", "Tick an entry where several can be chosen", "space"),
	erase:      bind("backspace", "", "backspace", "ctrl+h"),
	clear:      bind("ctrl+u", "Clear the text, which brings the default back", "ctrl+u"),
	advanced:   bind("ctrl+a", "Show or hide the page's advanced settings", "ctrl+a"),
	retry:      bind("ctrl+r", "Load a failed list again; on review, run preflight again", "ctrl+r"),
	plan:       bind("ctrl+p", "On review, show every line of the plan", "ctrl+p"),
	export:     bind("ctrl+e", "On review, preview and save an export; at sign-in, go on only to export", "ctrl+e"),
	leave:      bind("q", "", "q"),
	endOfInput: bind("ctrl+d", "", "ctrl+d"),
	add:        bind("a", "In a list of profiles, pools or providers, add one", "a", "+", "insert"),
	remove:     bind("d", "In a list of profiles, pools or providers, remove one", "d", "-", "delete"),
	confirm:    bind("y", "", "y", "Y"),
	help:       bind("f1", "Show or hide help on the question, and these keys", "f1"),
	fixed:      bind("f2", "Show or hide every value that cannot change", "f2"),
	quit:       bind("ctrl+c", "Quit; the answers are saved as a draft", "ctrl+c"),
}

func keysPager(editing bool) *pager {
	listed := []key.Binding{
		keys.enter, keys.back, keys.next, keys.previous, keys.up, keys.pageUp, keys.toggle, keys.right,
		keys.clear, keys.advanced, keys.add, keys.remove, keys.retry, keys.left, keys.plan, keys.export, keys.help, keys.quit,
	}
	if editing {
		listed = []key.Binding{
			keys.enter, keys.back, keys.next, keys.previous, keys.up, keys.pageUp, keys.right,
			reworded(keys.clear, "Clear the text, which removes a setting or brings its default back"), keys.advanced, keys.add, keys.remove, keys.retry,
			reworded(keys.plan, "Skip to the diff; there, show every line of it"), keys.fixed, keys.help, reworded(keys.quit, "Quit; nothing is changed or saved"),
		}
	}
	return &pager{heading: "Keys", lines: func(width int) []string {
		var lines []string
		for _, b := range listed {
			lines = append(lines, theme.Hang(theme.Accent.Render(theme.Pad(b.Help().Key, 11)), b.Help().Desc, plain, width)...)
		}
		return lines
	}}
}

func reworded(b key.Binding, help string) key.Binding { return bind(b.Help().Key, help, b.Keys()...) }

var plain = lipgloss.NewStyle()

// hint is a key and what it does just now.
type hint struct {
	key  key.Binding
	does string
}

func hintLine(hints []hint) string {
	var parts []string
	for _, h := range hints {
		parts = append(parts, h.key.Help().Key+" "+theme.Muted.Render(h.does))
	}
	return strings.Join(parts, theme.Dot)
}
