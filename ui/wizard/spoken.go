package wizard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/provision"
	lines "github.com/shiftwiz/shiftwiz/ui/plain"
)

// RunAccessible is Run as plain lines, for a screen reader: nothing is redrawn, and nothing rests on a colour or a place.
// The end of input saves the draft, and is an error that wraps io.EOF.
func RunAccessible(ctx context.Context, o Options, console lines.Console) (Result, error) {
	s := &spoken{sitting: newSitting(o), ctx: ctx, console: console}
	result, err := s.run()
	if err == nil && result != (Result{}) {
		return result, nil
	}
	if _, signIn := s.signInState(); signIn != nil {
		s.drafts.discardIfTrivial()
		s.drafts.begun = s.drafts.begun && !s.drafts.trivial
	}
	result, unsaved := s.leave()
	if !s.drafts.begun {
		result.Draft = ""
	}
	if ctx.Err() != nil {
		err = nil
	}
	return result, errors.Join(err, unsaved)
}

type spoken struct {
	sitting
	ctx     context.Context
	console lines.Console
}

// errBack is the answer that asks for the question before.
var errBack = errors.New("back")

func (s *spoken) say(format string, values ...string) {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = provision.Printable(value)
	}
	fmt.Fprintf(s.console.Out, format+"\n", args...)
}

func (s *spoken) signInState() (waits bool, err error) {
	if s.interview == nil {
		return false, nil
	}
	return s.interview.SignIn()
}

func (s *spoken) run() (Result, error) {
	s.say("shiftwiz. Enter takes a default. Type ? for help on a question, < to go back, - to clear an answer.")
	if s.options.Sandbox {
		s.say("This is the SANDBOX: nothing real is made, and nothing is billed.")
	}
	first, resume, err := s.open()
	if err != nil || resume != "" {
		return Result{Resume: resume}, err
	}
	at := max(0, slices.IndexFunc(s.interview.Pages(), func(p *questions.Page) bool { return p.ID == first }))
	if first == reviewPage {
		at = len(s.interview.Pages())
	}
	for {
		var result Result
		if pages := s.interview.Pages(); at < len(pages) {
			err = s.step(pages[at])
		} else if result, err = s.review(); !errors.Is(err, errBack) {
			return result, err
		}
		switch {
		case errors.Is(err, errBack):
			at = max(min(at, len(s.interview.Pages()))-1, 0)
		case err != nil:
			return Result{}, err
		default:
			at++
		}
	}
}

// open begins an interview and gives the page to start at, or else names the run to resume.
func (s *spoken) open() (page, resume string, err error) {
	if s.editing() {
		s.interview = questions.Edit(*s.options.Edit)
		return "", "", nil
	}
	draft := s.options.Draft
	if drafts, _ := s.options.Home.DraftNames(); draft == "" && len(drafts)+len(s.options.Unfinished) > 0 {
		options := []string{"Start a new one"}
		for _, name := range drafts {
			options = append(options, "Open draft "+name)
		}
		for _, run := range s.options.Unfinished {
			options = append(options, run.offer())
		}
		switch chosen, err := lines.Choose(s.ctx, s.console.In, s.console.Out, "Go on where you left off?", options); {
		case err != nil:
			return "", "", err
		case chosen > len(drafts):
			return "", s.options.Unfinished[chosen-len(drafts)-1].Name, nil
		case chosen > 0:
			draft = drafts[chosen-1]
		}
	}
	if draft == "" {
		s.beginNew()
		return "", "", nil
	}
	page, err = s.beginDraft(draft)
	return page, "", err
}

// load makes every call that the answers so far need.
func (s *spoken) load() error {
	for wanted := s.interview.Wanted(); len(wanted) > 0; wanted = s.interview.Wanted() {
		replies := make([]questions.Reply, len(wanted))
		var all sync.WaitGroup
		for i, request := range wanted {
			all.Go(func() { replies[i] = request.Fetch(s.ctx, s.options.Lookup) })
		}
		all.Wait()
		for _, reply := range replies {
			s.interview.Receive(reply)
		}
	}
	return context.Cause(s.ctx)
}

// signIn gives its failure, since the terminal that could mend it is this one.
func (s *spoken) signIn() error {
	if waits, _ := s.interview.SignIn(); waits {
		s.say("Signing in.")
	}
	if err := s.load(); err != nil {
		return err
	}
	_, err := s.interview.SignIn()
	s.drafts.trivial = s.drafts.trivial && err != nil
	return err
}

func (s *spoken) step(page *questions.Page) error {
	if s.page = page.ID; !s.isFirst(page) {
		if err := s.signIn(); err != nil {
			return err
		}
	}
	pages := s.interview.Pages()
	s.say("\nStep %s: %s", fmt.Sprintf("%d of %d", slices.Index(pages, page)+1, len(pages)+1), page.Title)
	return s.askPage(page)
}

func (s *spoken) askPage(page *questions.Page) error {
	iv, advanced := s.interview, false
	for _, fact := range page.Fixed() {
		s.say("Fixed: %s is %s", fact.Key, fact.Value)
	}
	s.offerAdvanced(page)
	for asked := []*questions.Question{}; ; {
		if !s.isFirst(page) {
			if err := s.load(); err != nil {
				return err
			}
		}
		open := slices.DeleteFunc(iv.On(page), func(q *questions.Question) bool {
			return slices.Contains(asked, q) || q.Advanced && !advanced && iv.Brief(q) == "" && iv.Problem(q) == nil
		})
		if len(open) == 0 {
			// A later answer may have put an earlier one wrong.
			open = slices.DeleteFunc(iv.On(page), func(q *questions.Question) bool { return iv.Problem(q) == nil })
		}
		if len(open) == 0 {
			s.sayNotes(page)
			return nil
		}
		switch err := s.ask(open[0]); {
		case errors.Is(err, errAdvanced):
			advanced = true
		case errors.Is(err, errBack) && len(asked) > 0:
			asked = asked[:len(asked)-1]
		case err != nil:
			return err
		default:
			asked = append(asked, open[0])
		}
	}
}

func (s *spoken) offerAdvanced(page *questions.Page) {
	var labels []string
	for _, q := range s.interview.On(page) {
		if q.Advanced {
			labels = append(labels, q.Label)
		}
	}
	if len(labels) > 0 {
		s.say("Type + to be asked also for: %s.", strings.Join(labels, ", "))
	}
}

func (s *spoken) sayNotes(page *questions.Page) {
	for _, note := range s.interview.Notes(page) {
		if note.Warning && !note.Item {
			s.say("Warning: %s", note.Text)
		} else if !note.Item {
			s.say("%s", note.Text)
		}
	}
}
