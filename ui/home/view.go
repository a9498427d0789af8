package home

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

const (
	// Below this height, blank lines are dropped.
	roomyHeight = 20
	// The height of the selected entry's details below the table.
	briefHeight, tightBriefHeight = 5, 3
)

func (m *model) View() tea.View {
	view := widget.FullScreen(m.frame())
	if o, ok := m.overlay.(interface{ leavesMouse() bool }); ok && o.leavesMouse() {
		view.MouseMode = tea.MouseModeNone
	}
	return view
}

func (m *model) frame() string {
	if m.overlay != nil {
		return m.overlay.frame(m.width, m.height)
	}
	entries, width := m.entries(), inner(m.width)
	e := m.current(entries)
	return m.layout(nil, m.listBody(entries, e), append(m.notices(width), m.footer(e, width)))
}

func inner(columns int) int { return max(columns-2, 20) }

// layout puts a body between the header, with any lines below that, and the bottom lines.
func (m *model) layout(top []string, body func(width, height int) []string, bottom []string) string {
	width := inner(m.width)
	if m.height >= roomyHeight {
		top, bottom = slices.Insert(top, 0, ""), slices.Insert(bottom, 0, "")
	}
	top = slices.Insert(top, 0, m.header(width))
	lines := make([]string, max(m.height-len(top)-len(bottom), 1))
	copy(lines, body(width, len(lines)))
	lines = slices.Concat(top, lines, bottom)
	// On a terminal that is too low, a question matters more than the header.
	return theme.Frame(lines[max(0, len(lines)-max(m.height, 1)):], m.width)
}

func (m *model) header(width int) string {
	clusters, total := m.fleet.total()
	parts := []string{theme.Focus.Render("shiftwiz"), widget.Count(clusters, "cluster")}
	if m.unread {
		parts = parts[:1]
	}
	if total.Hourly > 0 || len(total.Unknown) > 0 {
		parts = append(parts, total.PerMonth())
	}
	account := ""
	if e := m.fleet.find(m.selected); m.options.Sandbox {
		account = theme.Sandbox
	} else if e != nil {
		subscription, _, _ := strings.Cut(e.Target.AzureSubscription, "-")
		account = theme.Muted.Render(cmp.Or(e.Target.AWSAccount, subscription))
	}
	storage := m.options.Storage
	if lipgloss.Width(strings.Join(parts, theme.Dot)+"  "+storage+account) > width {
		parts = parts[1:]
	}
	if storage != "" {
		room := width - lipgloss.Width(strings.Join(parts, theme.Dot)+theme.Dot+"  "+account)
		parts = append(parts, ansi.Truncate(storage, max(room, 0), "…"))
	}
	return theme.Spread(strings.Join(parts, theme.Dot), account, width)
}

func (m *model) listBody(entries []*entry, e *entry) func(width, height int) []string {
	return func(width, height int) []string {
		switch {
		case m.unread:
			return theme.Hang("  ", "Reading "+m.options.Storage+"…", theme.Muted, width)
		case e == nil && m.filter != "":
			return []string{theme.Muted.Render("  Nothing matches the filter.")}
		case e == nil:
			return theme.Hang("  ", "There are no clusters. Press n to create one, or a to find one to import.", theme.Muted, width)
		}
		lines := make([]string, height)
		if main, side := widget.Split(width); side > 0 {
			copy(lines, m.table(entries, main, height))
			details := append([]string{theme.Strong.Render(e.Name), ""}, e.details(m.now(), side)...)
			if len(details) > height {
				details[height-1] = hint(keyEnter, "for more")
			}
			return widget.Beside(lines, details, width)
		}
		room := briefHeight
		if m.height < roomyHeight {
			room = tightBriefHeight
		}
		table := m.table(entries, width, max(height-room-1, 2))
		return slices.Concat(table, []string{""}, e.brief(m.now(), width, height-len(table)-1))
	}
}

// notices are the lines above the footer.
func (m *model) notices(width int) (lines []string) {
	say := func(mark, text string, style lipgloss.Style) {
		lines = append(lines, theme.AtMost(max(2, m.height/6), paragraphs(mark, text, style, width), width)...)
	}
	warn := func(text string) { say(theme.Caution+" ", text, theme.Warn) }
	if warn(m.fleet.problem); m.refreshing {
		say("", "Checking every cluster…", theme.Muted)
	}
	switch others := m.fleet.others; {
	case !others.shown:
	case !others.loaded:
		say("", "Looking for clusters that shiftwiz does not manage…", theme.Muted)
	case others.err != nil:
		warn(others.err.Error())
	case len(others.entries) == 0:
		say("", "shiftwiz manages every cluster that your sign-ins can see.", theme.Muted)
	default:
		say("", "The list ends with "+widget.Count(len(others.entries), "unmanaged cluster")+".", theme.Muted)
	}
	if m.outcome.Failed {
		warn(m.outcome.Text)
	} else {
		say(theme.Current+" ", m.outcome.Text, theme.Plain)
	}
	if m.filtering {
		lines = append(lines, theme.Focus.Render("/")+m.filter+theme.Focus.Render("█"))
	} else if m.filter != "" {
		shown := fmt.Sprintf("%d of %d", len(m.entries()), len(m.fleet.visible("", m.now())))
		lines = append(lines, "/"+m.filter+theme.Dot+theme.Muted.Render(shown)+theme.Dot+hint(keyBack, "clear"))
	}
	return lines
}

func (m *model) footer(e *entry, width int) string {
	if m.filtering {
		return widget.Footer(width, []string{hint(keyEnter, "keep the filter"), hint(keyBack, "clear"), hint(widget.Up, "move")})
	}
	hints := []string{hint(keyNew, "new")}
	if e != nil {
		hints = slices.Concat([]string{hint(keyEnter, "open")}, hints, commandHints(e))
	}
	hints = append(hints, hint(keyFilter, "filter"), hint(keyOthers, "all"), hint(keyQuit, "quit"))
	return widget.Footer(width, hints, hint(keyHelp, "keys"))
}

func commandHints(e *entry) (hints []string) {
	for _, c := range commands() {
		hints = append(hints, widget.HintIf(c.refuse(e) == "", c.key, c.nameFor(e)))
	}
	return hints
}
