package wizard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const reviewPage = "review"

// session is the logic that the screens and accessible mode share: an interview, its draft and its typed secrets.
type session struct {
	options   Options
	interview *questions.Interview
	drafts    *drafts
	secrets   *secretFiles
	// page is where the draft reopens, or empty outside an interview.
	page spec.Page
	// task becomes WholeEdit once the user goes to a page that it does not have.
	task Task
}

func newSession(o Options) session {
	return session{options: o, drafts: newDrafts(o), secrets: newSecretFiles(o), task: o.Task}
}

func (s *session) editing() bool { return s.options.Edit != nil }

func (s *session) name() string {
	if s.editing() {
		return provision.Printable(s.options.Edit.Typed.Name)
	}
	return s.interview.Value(questions.Name)
}

const startTitle = "Continue where you left off?"

// startChoice is a way to start: by resuming a run, by opening a draft, or with neither, from scratch.
type startChoice struct{ label, note, resume, draft string }

var fromScratch = startChoice{label: "Start from scratch"}

// startChoices are empty if there is nothing to continue, or if the options already say where to start.
func (s *session) startChoices() (runs, drafts []startChoice, err error) {
	if s.editing() || s.options.Draft != "" || s.options.Nested {
		return nil, nil, nil
	}
	for _, run := range s.options.Unfinished {
		label := "Resume creating " + run.Name
		if run.Operation == state.Destroy {
			label = "Resume destroying " + run.Name
		} else if run.InstallFailed() {
			label = "Review the failed install of " + run.Name + ", and reinstall"
		}
		runs = append(runs, startChoice{label: label, note: string(run.Phase), resume: run.Name})
	}
	names, err := s.options.Home.DraftNames()
	for _, name := range names {
		drafts = append(drafts, startChoice{label: "Open draft " + name, draft: name})
	}
	return runs, drafts, err
}

// begin starts the edit, the named draft or a new interview. It returns the index of the page to show, where the
// number of pages means the review.
func (s *session) begin(name string) (at int, err error) {
	if s.editing() {
		s.interview = questions.Edit(*s.options.Edit)
		return 0, nil
	}
	draft, files := state.Draft{Name: name}, newDrafts(s.options)
	if files.name, files.begun, files.trivial = name, name != "", name == ""; name == "" {
		name = files.freeName()
	} else if draft, err = s.readDraft(name); err != nil {
		return 0, err
	}
	s.drafts = files
	s.interview = questions.New(s.setup(name, draft.Answers))
	return max(0, stepIndex(s.interview, spec.Page(draft.Page))), nil
}

func (s *session) setup(defaultName string, answers map[string]string) questions.Setup {
	return questions.Setup{
		Offline: s.options.ExportOnly, Home: s.options.Home, DefaultName: defaultName, Answers: answers,
		NameInUse: s.drafts.inUse, LiveSpec: s.liveSpec,
	}
}

// liveSpec treats a run that cannot be read as absent. Preflight still finds what a copy of it cannot share.
func (s *session) liveSpec(name string) (spec.Spec, bool) {
	run, err := s.options.Home.Read(name)
	if err != nil || run.Ended(state.PhaseDestroyed) {
		return spec.Spec{}, false
	}
	_, resolved, err := flows.StoredSpecs(run)
	return resolved, err == nil
}

func (s *session) readDraft(name string) (state.Draft, error) {
	draft, err := s.options.Home.Draft(name)
	if err != nil {
		return draft, fmt.Errorf("open the draft %s: %w", name, err)
	}
	if p := spec.Product(draft.Product); p != "" && p.Offering().Cloud == "" {
		return draft, fmt.Errorf("the draft %s is for %q, which this release cannot provision; use a newer shiftwiz", name, draft.Product)
	}
	if s.secrets.sweep(name); draft.Answers == nil {
		// Nil would mean a new interview.
		draft.Answers = map[string]string{}
	}
	return draft, nil
}

// stepNames are those of the pages, and then of the review.
func stepNames(iv *questions.Interview) (names []string) {
	for _, p := range iv.Pages() {
		names = append(names, p.Name)
	}
	return append(names, "Review")
}

// stepIndex is an index of stepNames, or -1 if the interview has no such page.
func stepIndex(iv *questions.Interview, id spec.Page) int {
	if id == reviewPage {
		return len(iv.Pages())
	}
	return slices.IndexFunc(iv.Pages(), func(p *questions.Page) bool { return p.ID == id })
}

// needsSignIn is false only for the choice of product.
func needsSignIn(p *questions.Page) bool { return p.ID != spec.PageProduct }

// save stores the answers. The draft follows the name only when settled, so that it is not saved under every prefix of
// a name that is being typed. An edit has no draft, because its answers are worthless once the run has changed.
func (s *session) save(settled bool) {
	if !s.editing() {
		s.drafts.save(s.interview, string(s.page), settled)
	}
}

// outcome is the result of a preflight. Both fields are nil until there is one.
type outcome struct {
	preview *flows.Preview
	err     error
}

// problems are those of the answers, or else those that preflight found.
func (s *session) problems(o outcome) spec.Problems {
	if own := s.interview.Problems(); len(own) > 0 {
		return own
	} else if o.err == nil && o.preview != nil {
		return o.preview.Problems()
	}
	problems, _ := errors.AsType[spec.Problems](o.err)
	return problems
}

// passed is the preview that a yes would apply, or nil.
func (s *session) passed(o outcome) *flows.Preview {
	if o.err != nil || len(s.problems(o)) > 0 {
		return nil
	}
	return o.preview
}

// nothingToDo reports whether a yes would do nothing at all, not even store another spec.
func (s *session) nothingToDo(passed *flows.Preview) bool {
	return s.editing() && len(passed.Changes) == 0 && !s.options.Edit.Unfinished && !s.interview.Edited()
}

// confirm turns a yes into the result. That is empty if the answers have a problem after all.
func (s *session) confirm(passed *flows.Preview) (Result, error) {
	// Saving checks the name again, because another process may have claimed it.
	if s.save(true); len(s.interview.Problems()) > 0 {
		return Result{}, nil
	}
	// The names in shared storage are read only when the wizard opens, and the plan may be that of a teammate's newer run.
	if name := passed.Resolved.Name; s.options.Home.IsShared() && !s.editing() {
		if err := s.secrets.checkFree(name); err != nil {
			return Result{}, err
		}
	}
	// Another wizard that opened the same draft may have deleted the secret's file.
	if _, err := s.secrets.store(s.interview); err != nil {
		return Result{}, err
	}
	return Result{Create: passed}, nil
}

// exportable needs only valid answers. The name of a live run is not valid, so no export can duplicate that run.
func (s *session) exportable() bool {
	return s.options.Render != nil && !s.interview.Lists.Loading() && len(s.interview.Problems()) == 0
}

// leave ends a session that did not reach a yes.
func (s *session) leave() (Result, error) {
	if s.secrets.remove(); s.drafts.begun && s.page != "" {
		s.save(true)
	}
	if s.drafts.err != nil {
		return Result{}, fmt.Errorf("your last answers are not saved: %w", s.drafts.err)
	}
	return Result{Draft: s.drafts.name}, nil
}

// explain is the help on a question, in paragraphs.
func explain(q *questions.Question) []string {
	paragraphs := []string{q.Explanation()}
	if !strings.Contains(q.Explanation(), q.Hint()) {
		paragraphs = append(paragraphs, q.Hint())
	}
	if q.Default() != "" && q.Input() == questions.Text {
		paragraphs = append(paragraphs, "The default is "+q.Default()+".")
	}
	return paragraphs
}
