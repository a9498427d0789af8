package wizard

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// start offers the unfinished runs and the drafts, as well as a new interview.
type start struct {
	m       *model
	picker  widget.Picker
	choices []startChoice
	err     error
}

// offerStart shows the start screen, unless there is nothing to continue.
func (m *model) offerStart() bool {
	runs, drafts, err := m.startChoices()
	if len(runs)+len(drafts) == 0 {
		return false
	}
	s := &start{m: m, choices: slices.Concat(runs, drafts, []startChoice{fromScratch}), err: err}
	var options []questions.Option
	for _, c := range s.choices {
		options = append(options, questions.Option{Value: c.label, Label: c.label, Note: cmp.Or(c.note, m.draftNote(c.draft))})
	}
	// An Enter that was pressed before the screen could be read must not delete anything.
	first := slices.IndexFunc(m.options.Unfinished, func(run flows.Status) bool { return run.Operation != state.Destroy })
	if m.options.Sandbox {
		// Enter alone must reach a new cluster, whatever an earlier demo left behind.
		first = len(options) - 1
	} else if first < 0 {
		first = len(runs)
	}
	s.picker.Offer(options, options[first].Value)
	m.screen, m.page, m.hasStart = s, "", true
	return true
}

func (m *model) draftNote(name string) string {
	if name == "" {
		return ""
	}
	draft, err := m.options.Home.Draft(name)
	if err != nil {
		return "cannot be read"
	}
	iv := questions.New(questions.Setup{Answers: draft.Answers})
	if at := stepIndex(iv, spec.Page(draft.Page)); at >= 0 {
		return "stopped at " + stepNames(iv)[at]
	}
	return ""
}

func (*start) title() string   { return startTitle }
func (*start) gate() gate      { return open }
func (*start) hints() []string { return []string{hint(keyEnter, "choose"), hint(widget.Up, "move")} }

func (s *start) press(msg tea.Msg) {
	s.err = nil
	switch c := s.choices[s.picker.Cursor]; {
	case !pressed(msg, keyEnter):
		s.picker.Press(msg)
	case c.resume != "":
		s.m.done, s.m.result = true, Result{Resume: c.resume}
	default:
		s.err = s.m.open(c.draft)
	}
}

func (s *start) view(width, height int) []string {
	var problem []string
	if s.err != nil {
		problem = failure(s.err.Error(), "", width)
	}
	return append(s.picker.View(width, height-len(problem)-1), problem...)
}
