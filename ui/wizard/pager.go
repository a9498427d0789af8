package wizard

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// scroller is a window on more lines than fit. Its first and last line say how many are out of sight.
type scroller struct{ offset, height int }

// reveal moves the window as little as it takes to show the lines from first up to end.
func (s *scroller) reveal(first, end, height int) {
	s.offset = min(max(s.offset, end+1-height), first-1)
}

func (s *scroller) page() int { return max(1, s.height-2) }

func (s *scroller) press(msg tea.Msg) {
	switch {
	case pressed(msg, keys.up):
		s.offset--
	case pressed(msg, keys.down):
		s.offset++
	case pressed(msg, keys.pageUp):
		s.offset -= s.page()
	case pressed(msg, keys.pageDown, keys.toggle):
		s.offset += s.page()
	}
}

func (s *scroller) window(lines []string, height int) []string {
	s.height = height
	s.offset = max(0, min(s.offset, len(lines)-height))
	shown := slices.Clone(lines[s.offset:min(len(lines), s.offset+height)])
	if height < 3 {
		return shown
	}
	if s.offset > 0 {
		shown[0] = theme.Muted.Render(fmt.Sprintf("  ↑ %d more", s.offset+1))
	}
	if below := len(lines) - s.offset - height; below > 0 {
		shown[height-1] = theme.Muted.Render(fmt.Sprintf("  ↓ %d more", below+1))
	}
	return shown
}

// pager shows a text over the current screen.
type pager struct {
	heading string
	lines   func(width int) []string
	scroll  scroller
}

func (p *pager) press(msg tea.Msg) (closed bool) {
	p.scroll.press(msg)
	return pressed(msg, keys.back, keys.enter, keys.help, keys.plan, keys.fixed) || typed(msg) == "q"
}

func (p *pager) view(width, height int) []string { return p.scroll.window(p.lines(width), height) }

func (*pager) hints() []hint { return []hint{{keys.back, "back"}, {keys.up, "scroll"}} }
