package wizard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

const (
	headingWidth = 13
	yesWidth     = 12
	planID       = "#plan"
)

func problemID(i int) string { return "#problem" + strconv.Itoa(i) }

// target is a part of the review that can have the focus.
type target struct {
	id string
	// question is the one that Enter goes to, if any.
	question *questions.Question
	// row is shared by the targets between which left and right move. first and end are lines.
	row, first, end int
}

// sheet is the scrolling part of the review.
type sheet struct {
	focus   string
	width   int
	lines   []string
	targets []target
}

func (s *sheet) find(id string) target {
	if i := slices.IndexFunc(s.targets, func(t target) bool { return t.id == id }); i >= 0 {
		return s.targets[i]
	}
	return target{}
}

func (s *sheet) lead(heading string, focused bool) string {
	if focused {
		return theme.Focus.Render(theme.Pad("> "+heading, headingWidth))
	}
	return theme.Muted.Render(theme.Pad("  "+heading, headingWidth))
}

// flow sets parts one after the other beside a heading, and returns the line of each.
func (s *sheet) flow(heading string, focused bool, parts []string) []int {
	var at []int
	line, empty := s.lead(heading, focused), true
	for _, part := range parts {
		part = theme.Cut(part, s.width-headingWidth)
		switch {
		case empty:
			line, empty = line+part, false
		case lipgloss.Width(line+theme.Dot+part) <= s.width:
			line += theme.Dot + part
		default:
			s.lines, line = append(s.lines, line), s.lead("", false)+part
		}
		at = append(at, len(s.lines))
	}
	s.lines = append(s.lines, line)
	return at
}

// block adds a problem or a warning. Each is a target, so that the arrows reach every line.
func (s *sheet) block(id string, q *questions.Question, lines []string) {
	first := len(s.lines)
	s.lines = append(s.lines, indent("  ", lines)...)
	if id == s.focus && len(lines) > 0 {
		s.lines[first] = theme.Focus.Render("> ") + lines[0]
	}
	s.targets = append(s.targets, target{id: id, question: q, row: first, first: first, end: len(s.lines)})
}

func (r *review) layout(width int) *sheet {
	s := &sheet{focus: r.focus, width: max(width, headingWidth+5)}
	for _, page := range r.iv.Pages() {
		r.answers(s, page)
	}
	if r.m.height >= roomyHeight {
		s.lines = append(s.lines, "")
	}
	r.checks(s)
	if preview, _ := r.outcome(); preview != nil && len(r.problems()) == 0 {
		first := len(s.lines)
		s.flow("Plan", r.focus == planID, planSummary(preview.Changes))
		s.targets = append(s.targets, target{id: planID, row: first, first: first, end: len(s.lines)})
	}
	return s
}

func (r *review) answers(s *sheet, page *questions.Page) {
	// An answer that is longer than a line, such as six subnets, is several parts.
	var parts []string
	var owners []*questions.Question
	focused := false
	for _, q := range r.iv.On(page) {
		brief, style := r.iv.Brief(q), plain
		if brief == "" || r.iv.Undecided(q) {
			continue
		}
		if string(q.Key) == r.focus {
			style, focused = theme.Focus.Reverse(true), true
		}
		for _, part := range theme.Hang("", brief, style, s.width-headingWidth) {
			parts, owners = append(parts, part), append(owners, q)
		}
	}
	row := len(s.lines)
	for i, line := range s.flow(page.Name, focused, parts) {
		if i == 0 || owners[i] != owners[i-1] {
			s.targets = append(s.targets, target{id: string(owners[i].Key), question: owners[i], row: row, first: line})
		}
		s.targets[len(s.targets)-1].end = line + 1
	}
}

func (r *review) checks(s *sheet) {
	preview, err := r.outcome()
	problems := r.problems()
	switch {
	case r.checking():
		s.flow("Preflight", false, []string{r.m.spinner.View() + " checking the account and planning"})
	case len(problems) > 0:
		s.flow("Preflight", false, append([]string{theme.Bad.Render(count(len(problems), "problem"))}, passed(preview, false)...))
	case err != nil:
		s.flow("Preflight", false, []string{theme.Bad.Render("could not run")})
		s.block("#error", nil, failure(err.Error(), "", s.width-2))
	default:
		s.flow("Preflight", false, passed(preview, r.m.height >= roomyHeight))
	}
	for i, p := range problems {
		q, where := r.iv.Owner(p.Path), p.Path
		if q != nil {
			where = q.Label
		}
		if where != "" {
			where += ": "
		}
		s.block(problemID(i), q, failure(where+p.Message, p.Fix, s.width-2))
	}
	for _, q := range r.iv.Questions() {
		if reset := r.iv.Reset(q.Key); reset != "" {
			s.block("#reset"+string(q.Key), q, warning(q.Label+": "+reset, s.width-2))
		}
	}
	if preview == nil {
		return
	}
	for i, check := range preview.Checks {
		if check.Warning != "" {
			s.block("#warning"+strconv.Itoa(i), nil, warning(check.Name+": "+check.Warning, s.width-2))
		}
	}
}

// passed tells of the checks that found nothing, by name if there is room.
func passed(preview *flows.Preview, byName bool) []string {
	if preview == nil {
		return nil
	}
	var names []string
	for _, check := range preview.Checks {
		if len(check.Problems) == 0 && check.Warning == "" {
			names = append(names, theme.Muted.Render(provision.Printable(check.Name)))
		}
	}
	total := []string{theme.Done + " " + count(len(names), "check") + " passed"}
	if !byName {
		return total
	}
	return append(total, names...)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func (r *review) view(width, height int) []string {
	s := r.layout(width)
	focus := s.find(r.focus)
	confirmation := r.confirmation(focus.id == "", width)
	if len(s.lines)+len(confirmation) < height {
		confirmation = slices.Insert(confirmation, 0, "")
	}
	room := max(height-len(confirmation), 1)
	switch {
	case r.scrolled:
	case focus.id == "":
		// Warnings and the plan are what must be in sight of the yes.
		r.scroll.offset = len(s.lines)
	case focus.id == problemID(0):
		r.scroll.offset = min(len(s.lines)-room, focus.first-2)
	default:
		r.scroll.reveal(focus.first, focus.end, room)
	}
	return append(r.scroll.window(s.lines, room), confirmation...)
}

func (r *review) confirmation(focused bool, width int) []string {
	preview := r.confirmable()
	var lines []string
	switch {
	case r.checking():
		return nil
	case preview == nil:
		lines = theme.Hang("", "Nothing can be created until preflight passes.", theme.Muted, width-2)
	case r.m.options.Sandbox:
		lines = append(theme.Hang("", "Nothing real is made in the sandbox, and nothing is billed.", theme.Muted, width-2),
			theme.Focus.Render(theme.Cut("Press enter to create "+preview.Resolved.Name, width-2)))
	default:
		lines = r.realConfirmation(preview, width-2)
	}
	if !focused {
		return indent("  ", lines)
	}
	return indent(theme.Accent.Render("┃ "), lines)
}

func (r *review) realConfirmation(preview *flows.Preview, width int) []string {
	account := provision.Printable(cmp.Or(preview.Target.AWSAccount, r.m.account.AWSAccount))
	lines := theme.Hang("", fmt.Sprintf("Create %s in AWS account %s?", preview.Resolved.Name, account), theme.Strong, width)
	lines = append(lines, theme.Hang("", cost(preview.Resolved), theme.Warn, width)...)
	prompt := theme.Focus.Render("Type yes to create ") + r.yes.view("", yesWidth)
	if r.nudged {
		prompt = strings.TrimRight(prompt, " ") + "  " + theme.Bad.Render("only yes creates")
	}
	return append(lines, prompt)
}

func cost(s spec.Spec) string {
	switch {
	case s.Kind != spec.KindRoleConfig:
		return "It costs money, by the hour, until you destroy it."
	case s.Roles.OIDC.Type == spec.Unmanaged && s.Roles.OIDC.ID == "":
		return "IAM is free. The Unmanaged issuer's bucket and secret cost cents a month."
	default:
		return "IAM is free, so this costs nothing."
	}
}
