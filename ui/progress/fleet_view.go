package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// standing classifies a row. If not all rows fit, they are shown in this order of preference.
type standing int

const (
	failed standing = iota
	stopped
	notStarted
	working
	queued
	succeeded
)

var standingWords = [...]string{failed: "failed", stopped: "stopped", notStarted: "not started", working: "running", queued: "queued",
	succeeded: "done"}

func (r *row) standing() standing {
	switch {
	case r.end == nil && !r.board.started():
		return queued
	case r.end == nil && r.step(provision.StepFailed).ID != "", r.end != nil && r.end.Phase == state.PhaseFailed:
		return failed
	case r.end == nil:
		return working
	case r.end.Phase == fleet.NotStarted:
		return notStarted
	case r.end.Phase == state.PhaseReady, r.end.Phase == state.PhaseDestroyed:
		return succeeded
	default:
		return stopped
	}
}

// step returns the first step in a state, or the zero Step.
func (r *row) step(in provision.StepState) provision.Step {
	for _, g := range r.board.groups {
		if at := slices.IndexFunc(g.steps, func(s provision.Step) bool { return s.State == in }); at >= 0 {
			return g.steps[at]
		}
	}
	return provision.Step{}
}

func (m *fleetModel) doing() string {
	if m.operation == state.Destroy {
		return fmt.Sprintf("destroying %d", len(m.rows))
	}
	return fmt.Sprintf("applying %d", len(m.rows))
}

func (m *fleetModel) frame() string {
	width, doing := m.width-2, m.doing()
	title := theme.Strong.Render(strings.ToUpper(doing[:1]) + doing[1:])
	if m.sandbox {
		title += theme.Dot + theme.Sandbox
	}
	var slowest flows.Progress
	for _, r := range m.rows {
		if r.end == nil {
			slowest.Left, slowest.Overdue = max(slowest.Left, r.progress.Left), slowest.Overdue || r.progress.Overdue
		}
	}
	// The time of a run that has not started is not known.
	if left := plain.TimeLeft(slowest); left != "" && !slices.ContainsFunc(m.rows, func(r *row) bool { return r.standing() == queued }) {
		title += theme.Dot + left
	}
	footer := "ctrl+c" + theme.Muted.Render(" detach; repeat the command to continue")
	if m.detached {
		footer = theme.Muted.Render("detaching…")
	}
	header := []string{theme.Spread(title, duration(m.now.Sub(m.began)), width), counts(m.rows)}
	return theme.Frame(slices.Concat(header, m.body(max(2, m.height-len(header)-2), width), []string{footer}), m.width)
}

func counts(rows []*row) string {
	var of [len(standingWords)]int
	for _, r := range rows {
		of[r.standing()]++
	}
	var parts []string
	for s, count := range of {
		if part := fmt.Sprintf("%d %s", count, standingWords[s]); count > 0 && standing(s) == failed {
			parts = append(parts, theme.Bad.Render(part))
		} else if count > 0 {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, theme.Dot)
}

// body keeps the rows in their order, so that none moves when another changes.
func (m *fleetModel) body(room, width int) (lines []string) {
	var hidden []*row
	if len(m.rows) > room {
		byNeed := func(a, b *row) int { return cmp.Compare(a.standing(), b.standing()) }
		hidden = slices.SortedStableFunc(slices.Values(m.rows), byNeed)[room-1:]
	}
	nameWidth := 0
	for _, r := range m.rows {
		nameWidth = max(nameWidth, min(lipgloss.Width(r.name), width/4))
	}
	for _, r := range m.rows {
		if !slices.Contains(hidden, r) {
			lines = append(lines, theme.Cut(m.line(r, nameWidth, width/8), width))
		}
	}
	if len(hidden) > 0 {
		lines = append(lines, theme.Muted.Render(fmt.Sprintf("… %d more: ", len(hidden)))+counts(hidden))
	}
	return lines
}

func (m *fleetModel) line(r *row, nameWidth, barWidth int) string {
	mark, note := m.describe(r)
	lead := mark + " " + theme.Pad(theme.CutMiddle(r.name, nameWidth), nameWidth) + " "
	if !r.board.started() && r.standing() != succeeded {
		return lead + note
	}
	return fmt.Sprintf("%s%s %3d%% %s", lead, bar(r.progress.Percent, barWidth), r.progress.Percent, note)
}

func (m *fleetModel) describe(r *row) (mark, note string) {
	switch s := r.standing(); {
	case s == queued:
		if awaited := slice.Filter(r.after, func(name string) bool { return m.row(name).end == nil }); len(awaited) > 0 {
			return theme.Pending, theme.Muted.Render("waiting for " + strings.Join(awaited, ", "))
		}
		return theme.Pending, theme.Muted.Render("starting")
	case s == working:
		return m.spinner.View(), activity(cmp.Or(r.step(provision.StepWaiting), r.step(provision.StepRunning)))
	case r.end == nil:
		return theme.Failed, theme.Bad.Render("failed: " + activity(r.step(provision.StepFailed)))
	case s == failed, s == notStarted:
		return theme.Failed, theme.Bad.Render(plain.Outcome(*r.end))
	case s == stopped:
		return theme.Caution, theme.Warn.Render(plain.Outcome(*r.end))
	default:
		return theme.Done, plain.Outcome(*r.end)
	}
}

func activity(step provision.Step) string {
	if step.Detail != "" {
		// The whole id would leave little room for the detail.
		kind, _, _ := strings.Cut(step.ID, "/")
		return kind + ": " + step.Detail
	}
	return strings.TrimSpace(string(step.Action) + " " + step.ID)
}
