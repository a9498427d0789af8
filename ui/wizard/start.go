package wizard

import (
	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/state"
)

// start offers unfinished runs and drafts beside a new beginning.
type start struct {
	m       *model
	picker  picker
	actions map[string]func()
	err     error
}

// offerStart shows the start screen, unless there is nothing to go on with.
func (m *model) offerStart() bool {
	s := &start{m: m, actions: map[string]func(){}}
	var options []questions.Option
	first := 0
	add := func(label, note string, action func()) {
		options = append(options, questions.Option{Value: label, Label: label, Note: note})
		s.actions[label] = action
	}
	for _, run := range m.options.Unfinished {
		// An Enter that was pressed before the screen could be read must not delete anything.
		if run.Operation == state.Destroy && first == len(options) {
			first++
		}
		add(run.offer(), string(run.Phase), func() {
			m.done, m.result = true, Result{Resume: run.Name}
		})
	}
	var names []string
	names, s.err = m.options.Home.DraftNames()
	for _, name := range names {
		add("Open draft "+name, m.draftNote(name), func() { s.err = m.openDraft(name) })
	}
	if len(options) == 0 {
		return false
	}
	const startNew = "Start a new one"
	add(startNew, "", m.startNew)
	s.picker.offer(options, options[first].Value)
	if m.options.Sandbox {
		// Enter alone has to reach a new cluster, whatever an earlier demo left behind.
		s.picker.moveTo(startNew)
	}
	m.screen, m.page, m.hasStart = s, "", true
	return true
}

func (u Unfinished) offer() string {
	if u.Operation == state.Destroy {
		return "Resume destroying " + u.Name
	}
	if u.InstallFailed {
		return "Review the failed install of " + u.Name + ", and reinstall"
	}
	return "Resume creating " + u.Name
}

func (m *model) draftNote(name string) string {
	draft, err := m.options.Home.Draft(name)
	if err != nil {
		return "cannot be read"
	}
	if draft.Page == reviewPage {
		return "stopped at Review"
	}
	for _, p := range questions.New(questions.Setup{Answers: draft.Answers}).Pages() {
		if p.ID == draft.Page {
			return "stopped at " + p.Name
		}
	}
	return ""
}

func (*start) title() string { return "Go on where you left off?" }
func (*start) gate() gate    { return open }
func (*start) hints() []hint { return []hint{{keys.enter, "choose"}, {keys.up, "move"}} }

func (s *start) press(msg tea.Msg) {
	s.err = nil
	if pressed(msg, keys.enter) {
		s.actions[s.picker.current()]()
		return
	}
	s.picker.press(msg)
}

func (s *start) view(width, height int) []string {
	var problem []string
	if s.err != nil {
		problem = failure(s.err.Error(), "", width)
	}
	return append(s.picker.view(width, height-len(problem)-1), problem...)
}
