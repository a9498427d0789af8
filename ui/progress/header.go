package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

func (m *model) header() []string { return []string{m.title(), m.gauge()} }

func (m *model) title() string {
	start, goal := m.board.start, m.progress.Goal
	left := theme.Strong.Render(strings.ToUpper(goal[:1]) + goal[1:] + " " + start.Name)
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
	spent := duration(m.board.now.Sub(start.Time))
	return theme.Spread(theme.Cut(left, m.inner()-lipgloss.Width(label+spent)-2)+label, spent, m.inner())
}

// gauge is the bar and its figures. The bar's width does not depend on them, so that its end stays in place.
func (m *model) gauge() string {
	const widestFigures = len("  99% . 100/100 changes . about 100 min left")
	figures := []string{theme.Strong.Render(fmt.Sprintf("%3d%%", m.progress.Percent))}
	if finished, planned := m.board.tally.Count(); planned > 0 {
		figures = append(figures, fmt.Sprintf("%d/%d changes", finished, planned))
	}
	if left := plain.TimeLeft(m.progress); left != "" && !m.board.finished {
		figures = append(figures, left)
	}
	return bar(m.progress.Percent, max(m.inner()-widestFigures-3, 8)) + " " + strings.Join(figures, theme.Dot)
}

func bar(percent, width int) string {
	full := width * percent / 100
	return theme.Accent.Render(strings.Repeat("█", full)) + theme.Muted.Render(strings.Repeat("░", width-full))
}

// indicate puts the progress in the terminal's title and progress indicator, which show even when its tab is hidden.
func (m *model) indicate(view *tea.View) {
	start, p := m.board.start, m.progress
	view.WindowTitle = fmt.Sprintf("%d%% %s %s - shiftwiz", p.Percent, p.Doing, start.Name)
	view.ProgressBar = tea.NewProgressBar(tea.ProgressBarDefault, p.Percent)
	if slices.ContainsFunc(m.board.groups, func(g *group) bool { return len(g.in(provision.StepFailed)) > 0 }) {
		view.ProgressBar.State = tea.ProgressBarError
	}
}
