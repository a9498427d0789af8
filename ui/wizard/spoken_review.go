package wizard

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	lines "github.com/shiftwiz/shiftwiz/ui/plain"
	"github.com/shiftwiz/shiftwiz/ui/preview"
)

// review ends in a yes, an error, or, without credentials, a saved export. In the sandbox too, only the word yes creates.
func (s *spoken) review() (Result, error) {
	for {
		s.page = reviewPage
		if err := s.signIn(); err != nil {
			return Result{}, err
		}
		s.save(true)
		s.sayAnswers()
		passed, err := s.preflight()
		if err != nil {
			return Result{}, err
		}
		if passed != nil && s.editing() && len(passed.Changes) == 0 && !s.options.Edit.Unfinished && !s.interview.Edited() {
			return Result{Unchanged: true}, nil
		}
		if result, done, err := s.decide(passed); done || err != nil {
			return result, err
		}
		s.secret.remove()
	}
}

func (s *spoken) sayAnswers() {
	iv := s.interview
	s.say("\nReview")
	for i, page := range iv.Pages() {
		var answers []string
		for _, q := range iv.On(page) {
			if iv.Brief(q) != "" {
				answers = append(answers, strings.TrimPrefix(q.Label+" ", page.Name+" ")+iv.Shown(q))
			}
		}
		s.say("  %s. %s: %s", strconv.Itoa(i+1), page.Name, strings.Join(answers, "; "))
	}
}

// preflight says what it finds, and gives the preview if that has passed.
func (s *spoken) preflight() (*flows.Preview, error) {
	iv, problems := s.interview, s.interview.Problems()
	var p *flows.Preview
	if len(problems) == 0 && !iv.Offline() {
		s.say("Checking the account and planning.")
		given, err := s.secret.store(iv)
		if err == nil {
			p, err = s.options.Preview(s.ctx, given)
		}
		var refused bool
		if problems, refused = errors.AsType[spec.Problems](err); err == nil {
			problems = p.Problems()
			lines.Warnings(s.console.Out, p)
		} else if p = nil; s.ctx.Err() != nil {
			return nil, err
		} else if !refused {
			s.say("Error: %s", err.Error())
		}
	}
	for _, problem := range problems {
		where := problem.Path
		if q := iv.Owner(problem.Path); q != nil {
			page, _ := iv.Find(q.Key)
			at := slices.IndexFunc(iv.Pages(), func(each *questions.Page) bool { return each.ID == page.ID })
			where = q.Label + ", in step " + strconv.Itoa(at+1)
		}
		s.say("Problem: %s", strings.Trim(where+": "+problem.Message+"; "+problem.Fix, ":; "))
	}
	if p == nil || len(problems) > 0 {
		return nil, nil
	}
	if s.editing() {
		lines.Plan(s.console.Out, p)
	} else {
		s.say("Preflight passed. The plan: %s, in %s.", totals(p.Changes), lines.Where(p.Target))
	}
	if !s.editing() && !s.options.Sandbox {
		s.say("%s", cost(p.Resolved))
	}
	return p, nil
}

// decide is not done if the review is to be held again.
func (s *spoken) decide(passed *flows.Preview) (_ Result, done bool, _ error) {
	iv := s.interview
	choices, exportable := []string{"a step's number to change it"}, s.options.Render != nil && len(iv.Problems()) == 0
	if exportable {
		choices = append(choices, "export to save it as files")
	}
	if passed != nil {
		choices = slices.Concat([]string{"yes to go ahead", "plan for every change"}, choices)
	} else if !iv.Offline() {
		choices = append(choices, "retry to check again")
	}
	for {
		line, err := s.console.Ask(s.ctx, "Type "+strings.Join(choices, ", or ")+": ", false)
		n, _ := strconv.Atoi(strings.TrimSpace(line))
		switch word := strings.ToLower(strings.TrimSpace(line)); {
		case err != nil:
			return Result{}, true, err
		case word == "<":
			return Result{}, true, errBack
		case word == "yes" && passed != nil:
			// Saving looks at the name afresh, and another wizard on this draft may have swept the secret's file away.
			if s.save(true); len(iv.Problems()) > 0 {
				return Result{}, false, nil
			}
			_, err := s.secret.store(iv)
			return Result{Create: passed}, true, err
		case word == "plan" && passed != nil:
			lines.Plan(s.console.Out, passed)
		case word == "export" && exportable:
			if saved, err := s.export(passed); err != nil || saved && iv.Offline() {
				return Result{}, true, err
			}
		case word == "retry":
			iv.Retry()
			return Result{}, false, nil
		case n >= 1 && n <= len(iv.Pages()):
			if err := s.step(iv.Pages()[n-1]); !errors.Is(err, errBack) {
				return Result{}, false, err
			}
			return Result{}, false, nil
		}
	}
}

// export replaces no file.
func (s *spoken) export(passed *flows.Preview) (saved bool, _ error) {
	subject, note, failed := subjectOf(s.interview, passed)
	formats := export.Fitting(subject.Spec)
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = string(format)
	}
	chosen, err := lines.Choose(s.ctx, s.console.In, s.console.Out, "Which format?", names)
	if err != nil {
		return false, err
	}
	usual := subject.Spec.Name + "-" + names[chosen]
	folder, err := s.console.Ask(s.ctx, "Folder ("+usual+"): ", false)
	if err != nil {
		return false, err
	}
	var bundle export.Bundle
	if failed == nil {
		bundle, failed = s.render(subject, formats[chosen], note)
	}
	var files preview.Saved
	if failed == nil {
		files, failed = preview.Save(bundle, cmp.Or(strings.TrimSpace(folder), usual), false)
	}
	if failed != nil {
		s.say("Error: %s", failed.Error())
		return false, nil
	}
	s.say("Saved in %s.", files.Folder)
	return true, s.options.Saved(files)
}
