package wizard

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/state"
)

// signIn stands while the credentials are checked.
type signIn struct{ m *model }

func (signIn) title() string { return "Signing in" }
func (signIn) press(tea.Msg) {}
func (signIn) hints() []hint { return nil }

// On a real account an early Enter is dropped: it could choose to resume a destroy.
func (s signIn) gate() gate {
	if s.m.options.Sandbox {
		return loading
	}
	return open
}

func (s signIn) view(int, int) []string {
	return []string{s.m.spinner.View() + " Checking your AWS and Red Hat credentials"}
}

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
	add := func(label, note string, action func()) {
		options = append(options, questions.Option{Value: label, Label: label, Note: note})
		s.actions[label] = action
	}
	for _, run := range m.options.Unfinished {
		verb := "creating"
		if run.Operation == state.Destroy {
			verb = "destroying"
		}
		add(fmt.Sprintf("Resume %s %s", verb, run.Name), string(run.Phase), func() {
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
	s.picker.offer(options, options[0].Value)
	if m.options.Sandbox {
		// Enter alone has to reach a new cluster, whatever an earlier demo left behind.
		s.picker.moveTo(startNew)
	}
	m.screen, m.page, m.hasStart = s, "", true
	return true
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
