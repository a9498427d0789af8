package wizard

import (
	"testing"

	tea "charm.land/bubbletea/v2"
)

// BenchmarkKeyToFrame is the work for one key: the update, the draft's write with its fsync, and the frame.
func BenchmarkKeyToFrame(b *testing.B) {
	for _, c := range []struct{ name, page, keys string }{
		{"typing a name", "cluster", "x backspace"},
		{"a choice", "oidc", "down up"},
		{"the review", reviewPage, "down up"},
	} {
		b.Run(c.name, func(b *testing.B) {
			m, keys := newDriver(b, true).startAt(c.page, nil).m, keyPresses(c.keys)
			m.Update(tea.WindowSizeMsg{Width: 120, Height: 40})
			for i := 0; b.Loop(); i++ {
				m.Update(keys[i%len(keys)])
				m.View()
			}
		})
	}
}
