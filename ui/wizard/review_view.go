package wizard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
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
	// profile is the page of the one on which Enter opens the list of profiles, if any.
	profile *questions.Page
	// page is the one that Enter goes to, if any.
	page *questions.Page
	// row is shared by the targets between which left and right move. first and end are lines.
	row, first, end int
}

// sheet is the scrolling part of the review.
type sheet struct {
	focus string
	width int
	// roomy allows a blank line, the names of the checks that passed, and the plan by group.
	roomy   bool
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

func (r *review) layout(width int) *sheet { return r.arrange(width, false) }

func (r *review) arrange(width int, roomy bool) *sheet {
	s := &sheet{focus: r.focus, width: max(width, headingWidth+5), roomy: roomy}
	if r.m.editing() {
		// The names of checks and groups would only push the diff away.
		s.roomy = false
		r.pages(s)
	} else {
		r.allAnswers(s)
	}
	if s.roomy {
		s.lines = append(s.lines, "")
	}
	r.checks(s)
	if preview, _ := r.outcome(); preview != nil && len(r.problems()) == 0 {
		first := len(s.lines)
		summary := planSummary(preview.Changes)
		if !s.roomy {
			summary = summary[:1]
		}
		s.flow("Plan", r.focus == planID, summary)
		if r.m.editing() {
			s.lines = append(s.lines, leftAlone(preview.LeftAlone(), s.width)...)
			s.lines = append(s.lines, diff(preview.Changes, s.width)...)
		}
		s.targets = append(s.targets, target{id: planID, row: first, first: first, end: len(s.lines)})
	}
	return s
}

func (r *review) allAnswers(s *sheet) {
	for _, page := range r.iv.Pages() {
		heading, asked, first := page.Name, r.iv.On(page), 0
		for i, q := range asked {
			if q.Heading != "" {
				r.answers(s, heading, asked[first:i])
				heading, first = q.Heading, i
			}
		}
		r.answers(s, heading, asked[first:])
	}
}

func (r *review) answers(s *sheet, heading string, asked []*questions.Question) {
	// An answer that is longer than a line, such as six subnets, is several parts.
	var parts []string
	var owners []target
	focused := false
	add := func(t target, brief string) {
		style := plain
		if t.id == r.focus {
			style, focused = theme.Focus.Reverse(true), true
		}
		for _, part := range theme.Hang("", brief, style, s.width-headingWidth) {
			parts, owners = append(parts, part), append(owners, t)
		}
	}
	for _, q := range asked {
		if q.Kind == questions.EntryList {
			for i, profile := range r.iv.Profiles() {
				add(target{id: string(q.Key) + strconv.Itoa(i), question: q, profile: profile.Page}, profile.Brief())
			}
		} else if brief := r.iv.Brief(q); brief != "" && !r.iv.Undecided(q) {
			add(target{id: string(q.Key), question: q}, brief)
		}
	}
	row := len(s.lines)
	for i, line := range s.flow(heading, focused, parts) {
		if t := owners[i]; i == 0 || t != owners[i-1] {
			t.row, t.first = row, line
			s.targets = append(s.targets, t)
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
	case r.iv.Offline():
		s.flow("Preflight", false, []string{theme.Warn.Render("nothing was checked against a cloud")})
	case len(problems) > 0:
		s.flow("Preflight", false, append([]string{theme.Bad.Render(count(len(problems), "problem"))}, passed(preview, false)...))
	case err != nil:
		s.flow("Preflight", false, []string{theme.Bad.Render("could not run")})
		s.block("#error", nil, failure(err.Error(), "", s.width-2))
	default:
		s.flow("Preflight", false, passed(preview, s.roomy))
	}
	for i, p := range problems {
		q, where := r.iv.Owner(p.Path), p.Path
		if q != nil {
			where = r.label(q)
		}
		if where != "" {
			where += ": "
		}
		s.block(problemID(i), q, failure(where+p.Message, p.Fix, s.width-2))
	}
	for _, q := range r.iv.Questions() {
		if reset := r.iv.Reset(q.Key); reset != "" {
			s.block("#reset"+string(q.Key), q, warning(r.label(q)+": "+reset, s.width-2))
		}
	}
	if preview == nil {
		return
	}
	for i, check := range preview.Checks {
		for j, line := range strings.Split(check.Warning, "\n") {
			if strings.TrimSpace(line) != "" {
				s.block(fmt.Sprintf("#warning%d.%d", i, j), nil, warning(check.Name+": "+line, s.width-2))
			}
		}
	}
}

func (r *review) label(q *questions.Question) string {
	if entry, ok := r.iv.EntryOf(q); ok {
		return q.Label + " of " + entry.Noun + " " + entry.Title()
	}
	return q.Label
}

// passed tells of the checks that found nothing, by name if there is room.
func passed(preview *flows.Preview, byName bool) []string {
	if preview == nil {
		return nil
	}
	var names []string
	for _, check := range preview.Checks {
		if len(check.Problems) == 0 && check.Warning == "" {
			names = append(names, theme.Muted.Render(check.Name))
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
	s := r.arrange(width, r.m.height >= roomyHeight)
	confirmation := r.confirmation(s.find(r.focus).id == "", width)
	if len(s.lines)+len(confirmation) > height {
		s = r.layout(width)
	}
	focus := s.find(r.focus)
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
