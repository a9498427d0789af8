package wizard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// Below this height, blank lines and the trail give way to the questions.
const roomyHeight = 20

func (m *model) View() tea.View {
	view := tea.NewView(m.frame())
	view.AltScreen = true
	return view
}

func (m *model) frame() string {
	if m.exporter.over != nil {
		return m.exporter.view.Frame(m.header, m.width, m.height)
	}
	width := max(m.width-2, 20)
	title, body, hints := m.screen.title(), m.screen.view, m.screen.hints
	if m.pager != nil {
		title, body, hints = m.pager.heading, m.pager.view, m.pager.hints
	}
	top := []string{m.header(width), theme.Strong.Render(title)}
	bottom := append(m.status(width), m.footer(hints(), width))
	if m.height >= roomyHeight {
		top = []string{top[0], m.trail(width), "", top[1], ""}
		bottom = slices.Insert(bottom, 0, "")
	}
	height := max(m.height-len(top)-len(bottom), 1)
	lines := make([]string, height)
	copy(lines, body(width, height))
	lines = slices.Concat(top, lines, bottom)
	return theme.Frame(lines[:min(len(lines), max(m.height, 1))], m.width)
}

// steps names the pages, and says which is shown: -1 before the first.
func (m *model) steps() (names []string, current int) {
	if m.page == "" {
		return nil, -1
	}
	pages := m.interview.Pages()
	current = len(pages)
	for i, p := range pages {
		names = append(names, p.Name)
		if p.ID == m.page {
			current = i
		}
	}
	return append(names, "Review"), current
}

func (m *model) header(width int) string {
	names, current := m.steps()
	parts := []string{theme.Focus.Render("shiftwiz")}
	if m.editing() {
		parts[0] += " edit " + theme.Strong.Render(theme.Cut(m.editedName(), width/4))
	}
	var target state.Target
	if m.page != "" {
		parts, target = append(parts, m.interview.Product().Title()), m.interview.Target()
	}
	switch {
	case m.options.Sandbox:
		parts = append(parts, theme.Sandbox)
	case m.page != "" && !m.interview.OwnAccount():
		parts = append(parts, "Red Hat's account")
	case target.AWSAccount != "":
		parts = append(parts, "AWS "+target.AWSAccount)
	case target.AzureSubscription != "" && !m.interview.Offline():
		parts = append(parts, "Azure "+target.AzureSubscription)
	}
	if m.options.ExportOnly || m.page != "" && m.interview.Offline() {
		parts = append(parts, theme.Warn.Render("export only"))
	}
	left, step := strings.Join(parts, theme.Dot), fmt.Sprintf("step %d of %d", current+1, len(names))
	if current < 0 || lipgloss.Width(left)+len(step)+2 > width {
		return left
	}
	return theme.Spread(left, theme.Muted.Render(step), width)
}

// trail leaves out the choice of product, which decides what the other pages are.
func (m *model) trail(width int) string {
	names, current := m.steps()
	var full, short []string
	for i := range names {
		switch {
		case i == 0 && !m.editing():
		case i < current:
			full, short = append(full, theme.Done+" "+names[i]), append(short, theme.Done)
		case i == current:
			here := theme.Current + " " + theme.Focus.Render(names[i])
			full, short = append(full, here), append(short, here)
		default:
			full, short = append(full, theme.Pending+" "+theme.Muted.Render(names[i])), append(short, theme.Pending)
		}
	}
	if line := strings.Join(full, "  "); lipgloss.Width(line) <= width {
		return line
	}
	return strings.Join(short, " ")
}

func (m *model) status(width int) []string {
	if m.drafts.err == nil {
		return nil
	}
	return atMost(2, warning("Your answers are not saved: "+m.drafts.err.Error(), width), width)
}

// footer gives up ctrl+c first, which everyone knows, and help last, which lists the rest.
func (m *model) footer(own []hint, width int) string {
	help := hint{keys.help, "help"}
	var choices [][]hint
	if m.drafts.begun {
		choices = append(choices, slices.Concat(own, []hint{help, {keys.quit, "save and quit"}}))
	}
	choices = append(choices, slices.Concat(own, []hint{help, {keys.quit, "quit"}}))
	for n := len(own); n > 0; n-- {
		choices = append(choices, slices.Concat(own[:n], []hint{help}))
	}
	for _, hints := range choices {
		if line := hintLine(hints); lipgloss.Width(line) <= width {
			return line
		}
	}
	return hintLine([]hint{help})
}

func warning(text string, width int) []string {
	return theme.Hang(theme.Caution+" ", provision.Printable(text), theme.Warn, width)
}

// failure shows what is wrong and, on a line of its own, how to mend it.
func failure(message, fix string, width int) []string {
	var lines []string
	lead := theme.Failed + " "
	for line := range strings.Lines(strings.TrimSpace(message)) {
		lines = append(lines, theme.Hang(lead, provision.Printable(line), theme.Bad, width)...)
		lead = "  "
	}
	if fix != "" {
		lines = append(lines, theme.Hang("  ", provision.Printable(fix), plain, width)...)
	}
	return lines
}

func atMost(n int, lines []string, width int) []string {
	if len(lines) <= n {
		return lines
	}
	return append(lines[:n-1:n-1], theme.Cut(lines[n-1]+"…", width))
}

func indent(lead string, lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = lead + line
	}
	return indented
}
