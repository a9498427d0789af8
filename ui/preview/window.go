package preview

import (
	"fmt"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// window is the part of a text that is in sight.
type window struct {
	offset, height int
	// rows are kept for their width, since a large file is slow to highlight for every frame.
	rows  []string
	width int
}

func (w *window) press(press tea.KeyPressMsg) {
	page := max(w.height-1, 1)
	switch {
	case key.Matches(press, keys.up):
		w.offset--
	case key.Matches(press, keys.down):
		w.offset++
	case key.Matches(press, keys.pageUp):
		w.offset -= page
	case key.Matches(press, keys.pageDown):
		w.offset += page
	case key.Matches(press, keys.top):
		w.offset = 0
	case key.Matches(press, keys.bottom):
		w.offset = len(w.rows)
	}
}

// show gives exactly height rows.
func (w *window) show(rows func(width int) []string, width, height int) []string {
	if w.width != width {
		w.rows, w.width = rows(width), width
	}
	w.height, w.offset = height, max(0, min(w.offset, len(w.rows)-height))
	shown := make([]string, height)
	copy(shown, w.rows[w.offset:])
	return shown
}

// position says how much is out of sight, or is empty.
func (w *window) position() string {
	switch above, below := w.offset, len(w.rows)-w.offset-w.height; {
	case above > 0 && below > 0:
		return fmt.Sprintf("↑ %d  ↓ %d more", above, below)
	case above > 0:
		return fmt.Sprintf("↑ %d more", above)
	case below > 0:
		return fmt.Sprintf("↓ %d more", below)
	default:
		return ""
	}
}
