package wizard

import (
	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// signIn stands while the chosen product's credentials are checked, and after they have failed.
type signIn struct {
	m      *model
	then   func()
	scroll scroller
}

// signedIn reports whether the user is. If not, it shows the sign-in in place of the page, and calls then once that passes.
func (m *model) signedIn(page string, then func()) bool {
	if waits, err := m.interview.SignIn(); !waits && err == nil {
		m.drafts.trivial = false
		return true
	}
	m.interview.Retry()
	m.show(&signIn{m: m, then: then}, page)
	return false
}

func (s *signIn) failure() error {
	_, err := s.m.interview.SignIn()
	return err
}

func (s *signIn) proceed() {
	if waits, err := s.m.interview.SignIn(); !waits && err == nil {
		s.then()
	}
}

// names gives what is signed in to, and what else can be chosen.
func (s *signIn) names() (services, others string) {
	if s.m.interview.Product().Offering().OnAzure() {
		return "Azure", "another cloud or product"
	}
	if !s.m.interview.OwnAccount() {
		return "Red Hat", "another product"
	}
	return "AWS and Red Hat", "another product"
}

func (s *signIn) title() string {
	services, _ := s.names()
	if s.failure() != nil {
		return "Could not sign in to " + services
	}
	return "Signing in to " + services
}

// On a real account early keys are dropped: they would answer questions unseen.
func (s *signIn) gate() gate {
	switch {
	case s.failure() != nil:
		return stuck
	case s.m.options.Sandbox:
		return loading
	default:
		return open
	}
}

func (s *signIn) press(msg tea.Msg) {
	switch {
	case pressed(msg, keys.back) && !s.m.editing():
		s.m.showPage(s.m.interview.Pages()[0])
	case pressed(msg, keys.enter, keys.retry):
		s.m.interview.Retry()
	case pressed(msg, keys.export) && s.m.options.Render != nil:
		s.m.interview.SetOffline(true)
		s.then()
	default:
		s.scroll.press(msg)
	}
}

func (s *signIn) view(width, height int) []string {
	err := s.failure()
	if err == nil {
		return []string{s.m.spinner.View() + " Checking your credentials"}
	}
	_, others := s.names()
	advice := "Sign in from another terminal and try again"
	if !s.m.editing() {
		advice += ", or go back and choose " + others
	}
	lines := append(failure(err.Error(), "", width), "")
	lines = append(lines, theme.Hang("", advice+". A changed environment variable needs a new start of shiftwiz.", plain, width)...)
	if s.m.options.Render != nil {
		lines = append(append(lines, ""), theme.Hang("", "Or press ctrl+e to go on without credentials, only to export a spec, Terraform or Kubernetes files.", plain, width)...)
	}
	return s.scroll.window(lines, height)
}

func (s *signIn) hints() []hint {
	_, others := s.names()
	var hints []hint
	if s.failure() != nil {
		hints = append(hints, hint{keys.enter, "try again"})
	}
	if s.m.options.Render != nil {
		hints = append(hints, hint{keys.export, "export only"})
	}
	if s.m.editing() {
		return hints
	}
	return append(hints, hint{keys.back, others})
}
