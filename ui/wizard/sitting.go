package wizard

import (
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const reviewPage = "review"

// sitting is what the screens and the plain lines share: an interview, and where it is kept.
type sitting struct {
	options   Options
	interview *questions.Interview
	drafts    *drafts
	secret    *secretFiles
	// page is the id of the page at which the draft reopens, or empty outside an interview.
	page string
}

func newSitting(o Options) sitting {
	return sitting{options: o, drafts: newDrafts(o), secret: newSecretFiles(o)}
}

func (s *sitting) editing() bool { return s.options.Edit != nil }

func (s *sitting) begin(defaultName string, answers map[string]string) {
	s.interview = questions.New(questions.Setup{
		Offline:     s.options.ExportOnly,
		DefaultName: defaultName, NameInUse: s.drafts.inUse, Answers: answers,
	})
}

func (s *sitting) beginNew() {
	s.drafts = newDrafts(s.options)
	s.drafts.trivial = true
	s.begin(s.drafts.freeName(), nil)
}

// beginDraft gives the id of the page at which it stopped.
func (s *sitting) beginDraft(name string) (page string, err error) {
	draft, err := s.options.Home.Draft(name)
	if err != nil {
		return "", fmt.Errorf("open the draft %s: %w", name, err)
	}
	if p := spec.Product(draft.Product); p != "" && p.Offering().Cloud == "" {
		return "", fmt.Errorf("the draft %s is for %q, which this release cannot provision; use a newer shiftwiz", name, draft.Product)
	}
	s.drafts = newDrafts(s.options)
	s.drafts.name, s.drafts.begun = name, true
	s.secret.sweep(name)
	if draft.Answers == nil {
		// Nil would stand for a new interview.
		draft.Answers = map[string]string{}
	}
	s.begin(name, draft.Answers)
	return draft.Page, nil
}

// isFirst reports whether the page is the choice of product, which alone needs no sign-in.
func (s *sitting) isFirst(p *questions.Page) bool { return !s.editing() && p == s.interview.Pages()[0] }

// save stores the answers. The draft follows the name only when settled, so that
// it is not filed under every beginning of a name that is being typed.
// An edit has no draft: its name is the run's, and its answers are worth nothing once that run has changed.
func (s *sitting) save(settled bool) {
	if !s.editing() {
		s.drafts.save(s.interview, s.page, settled)
	}
}

// leave ends a sitting that has led to no yes.
func (s *sitting) leave() (Result, error) {
	s.secret.remove()
	if s.drafts.begun && s.page != "" {
		s.save(true)
	}
	if s.drafts.err != nil {
		return Result{}, fmt.Errorf("your last answers are not saved: %w", s.drafts.err)
	}
	return Result{Draft: s.drafts.name}, nil
}
