package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

func (m *model) inner() int { return m.width - 2 }

func (m *model) lastFrame() string {
	return theme.Frame(append(m.title(), m.groups(true)...), m.width)
}

func (m *model) liveFrame() string {
	if !m.board.started() {
		return theme.Frame([]string{m.spinner.View() + " Starting"}, m.width)
	}
	title, footer := m.title(), m.footer()
	room := max(1, m.height-len(title)-len(footer)-1)
	body := m.groups(true)
	if len(body) > room {
		body = m.groups(false)
	}
	if len(body) > room {
		body = append(body[:room-1], theme.Muted.Render(fmt.Sprintf("… %d more", len(body)-room+1)))
	}
	return theme.Frame(slices.Concat(title, body, m.log(room-len(body)), footer), m.width)
}

func (m *model) title() []string {
	start := m.board.start
	changes := func(s provision.Step) bool { return s.Action == provision.Update || s.Action == provision.Delete }
	verb := "Creating "
	if start.Operation == state.Destroy {
		verb = "Destroying "
	} else if slices.ContainsFunc(start.Steps, changes) {
		verb = "Changing "
	}
	left := theme.Strong.Render(verb + start.Name)
	if start.Product != "" {
		left += theme.Dot + spec.Product(start.Product).Title()
	}
	target := cmp.Or(start.Target, &state.Target{})
	if target.Region != "" {
		left += theme.Dot + target.Region
	}
	label := ""
	if target.Sandbox {
		label = theme.Dot + theme.Sandbox
	}
	settled, total := m.board.count()
	figures := fmt.Sprintf(" %6s %7s", fmt.Sprintf("%d/%d", settled, total), duration(m.board.now.Sub(start.Time)))
	if room := m.inner() - lipgloss.Width(left+label+figures) - 2; room >= 8 {
		return []string{theme.Spread(left+label, bar(settled, total, min(room, 20))+figures, m.inner())}
	}
	return []string{
		theme.Cut(left, m.inner()-lipgloss.Width(label)) + label,
		bar(settled, total, m.inner()-len(figures)) + figures,
	}
}

func bar(settled, total, width int) string {
	width = max(width, 0)
	full := width
	if total > 0 {
		full = width * settled / total
	}
	return theme.Accent.Render(strings.Repeat("█", full)) + theme.Muted.Render(strings.Repeat("░", width-full))
}

func (m *model) groups(withReasons bool) []string {
	nameWidth := 0
	for _, g := range m.board.groups {
		nameWidth = max(nameWidth, lipgloss.Width(g.name))
	}
	var lines []string
	for _, g := range m.board.groups {
		lines = append(lines, theme.Cut(m.groupLine(g, nameWidth), m.inner()))
		if withReasons {
			lines = append(lines, m.reasons(g)...)
		}
	}
	return lines
}

func (m *model) groupLine(g *group, nameWidth int) string {
	name := fmt.Sprintf("%s %6s", theme.Pad(g.name, nameWidth), fmt.Sprintf("%d/%d", g.settled(), len(g.steps)))
	if g.began.IsZero() {
		return theme.Pending + " " + theme.Muted.Render(name)
	}
	figures := fmt.Sprintf(" %s %s  ", name, theme.Muted.Render(fmt.Sprintf("%7s", duration(g.spent(m.board.now)))))
	mark, note := theme.Pending, ""
	active, failed := g.active(), g.in(provision.StepFailed)
	switch {
	case len(failed) > 0:
		mark, note = theme.Failed, theme.Bad.Render(fmt.Sprintf("%d failed", len(failed)))
	case g.settled() == len(g.steps):
		mark, note = theme.Done, theme.Muted.Render(outcome(g))
	case len(active) > 0 && m.board.finished:
		mark, note = theme.Current, active[0].Detail
	case len(active) > 0:
		doing := strings.TrimSpace(string(active[0].Action) + " " + active[0].ID)
		mark, note = m.spinner.View(), cmp.Or(active[0].Detail, theme.Muted.Render(doing))
		if left := m.estimate(active[0]); left != "" {
			if note += theme.Dot + theme.Muted.Render(left); lipgloss.Width(mark+figures+note) > m.inner() {
				note = left
			}
		}
	}
	return mark + figures + note
}

// outcome counts a settled group's steps by what was done to them.
func outcome(g *group) string {
	var parts []string
	for _, action := range []provision.Action{provision.Create, provision.Update, provision.Delete} {
		if n := len(slices.DeleteFunc(g.in(provision.StepDone), func(s provision.Step) bool { return s.Action != action })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %sd", n, action))
		}
	}
	for _, s := range []provision.StepState{provision.StepExisting, provision.StepKept} {
		if n := len(g.in(s)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, s.Label()))
		}
	}
	return strings.Join(parts, ", ")
}

// reasons returns only the first failure. A group's steps usually fail for the same reason, and the command prints them all.
func (m *model) reasons(g *group) []string {
	failed := g.in(provision.StepFailed)
	if len(failed) == 0 {
		return nil
	}
	lines := theme.Hang("    ", failed[0].ID+": "+cmp.Or(failed[0].Detail, "failed"), theme.Bad, m.inner())
	const most = 3
	if len(lines) > most {
		lines = append(lines[:most-1], theme.Cut(lines[most-1]+" "+strings.TrimSpace(lines[most]), m.inner()))
	}
	return lines
}

func (m *model) log(room int) []string {
	tail := m.board.log
	if len(tail) == 0 || room < 2 {
		return nil
	}
	rule := "─ install log "
	if m.board.start.Operation == state.Destroy {
		rule = "─ uninstall log "
	}
	lines := []string{theme.Muted.Render(rule + strings.Repeat("─", max(0, m.inner()-lipgloss.Width(rule))))}
	for _, line := range tail[max(0, len(tail)-room+1):] {
		lines = append(lines, theme.Muted.Render(theme.Cut(line, m.inner())))
	}
	return lines
}

func (m *model) footer() []string {
	if m.detached {
		return []string{theme.Muted.Render("detaching…")}
	}
	lead := "ctrl+c" + theme.Muted.Render(" detach; continue later with:")
	if line := lead + " " + m.resume; lipgloss.Width(line) <= m.inner() {
		return []string{line}
	}
	return append([]string{lead}, theme.Hang("", m.resume, theme.Plain, m.inner())...)
}

func duration(d time.Duration) string {
	seconds := int(d.Seconds())
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", max(d, 0).Truncate(100*time.Millisecond).Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	}
}
