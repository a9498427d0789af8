package wizard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/questions"
)

// errAdvanced is the answer that asks for a page's advanced settings too.
var errAdvanced = errors.New("advanced")

// mostRead is the longest list that is read out unasked.
const mostRead = 10

// read deals with the answers that every question takes, and gives any other.
func (s *spoken) read(q *questions.Question, prompt string) (string, error) {
	for {
		line, err := s.console.Ask(s.ctx, prompt, q.Kind == questions.Secret)
		switch line = pasted(line); {
		case err != nil:
			return "", err
		case line == "<":
			return "", errBack
		case line == "+":
			return "", errAdvanced
		case line != "?":
			return line, nil
		}
		s.say("%s", strings.Join(explain(s.interview, q), " "))
		s.sayOptions(q, func(questions.Option) bool { return true })
	}
}

// ask goes on until the answer has no problem.
func (s *spoken) ask(q *questions.Question) error {
	iv := s.interview
	if q.Kind == questions.EntryList {
		return s.askEntries(q)
	}
	s.say("%s", strings.TrimSpace(q.Label+". "+iv.Help(q)))
	if reset := iv.Reset(q.Key); reset != "" {
		s.say("Warning: %s", reset)
	}
	for s.introduce(q); ; {
		prompt := q.Label + ": "
		if shown := iv.Shown(q); shown != "" {
			prompt = fmt.Sprintf("%s (%s): ", q.Label, shown)
		}
		line, err := s.read(q, prompt)
		if err != nil {
			return err
		}
		if !s.take(q, line) {
			continue
		}
		s.save(true)
		problem := iv.Problem(q)
		if problem == nil {
			return nil
		}
		s.say("Error: %s", strings.TrimSuffix(problem.Message+"; "+problem.Fix, "; "))
		if _, failed := iv.Status(q.List); failed != nil {
			iv.Retry()
			if err := s.load(); err != nil {
				return err
			}
			s.introduce(q)
		}
	}
}

func (s *spoken) introduce(q *questions.Question) {
	iv := s.interview
	switch _, failed := iv.Status(q.List); {
	case failed != nil:
		s.say("Could not load the %s: %s", string(q.List), failed.Error())
	case !iv.KindOf(q).Chosen():
		return
	case len(iv.Options(q)) > mostRead:
		s.say("There are %s choices. Type part of one, or ? for all.", strconv.Itoa(len(iv.Options(q))))
	default:
		s.sayOptions(q, func(questions.Option) bool { return true })
	}
	if q.Kind == questions.Many {
		s.say("Give several with commas between.")
	}
}

func (s *spoken) sayOptions(q *questions.Question, wanted func(questions.Option) bool) {
	for i, option := range s.interview.Options(q) {
		if s.interview.KindOf(q).Chosen() && wanted(option) {
			s.say("  %s. %s", strconv.Itoa(i+1), strings.TrimSuffix(option.Label+": "+option.Note, ": "))
		}
	}
}

// take records a line as the answer, unless it names no option.
func (s *spoken) take(q *questions.Question, line string) bool {
	iv := s.interview
	switch {
	case line == "-":
		iv.Answer(q.Key, "")
	case line == "" && q.Kind == questions.One && q.Searchable():
		// A choice from a service is pinned, as its list may change.
		iv.Answer(q.Key, iv.Value(q.Key))
	case line == "":
	case !iv.KindOf(q).Chosen():
		iv.Answer(q.Key, line)
	default:
		words := []string{line}
		if q.Kind == questions.Many {
			words = questions.Split(line)
		}
		for i, word := range words {
			if words[i] = s.option(q, word); words[i] == "" {
				return false
			}
		}
		iv.Answer(q.Key, questions.Join(words))
	}
	return true
}

// option is the value that a number or some text stands for. If it stands for none or several, it says so.
func (s *spoken) option(q *questions.Question, word string) string {
	options := s.interview.Options(q)
	if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(options) {
		return options[n-1].Value
	}
	if at := slices.IndexFunc(options, func(o questions.Option) bool {
		return strings.EqualFold(o.Value, word) || strings.EqualFold(o.Label, word)
	}); at >= 0 {
		return options[at].Value
	}
	holds := func(o questions.Option) bool {
		return strings.Contains(strings.ToLower(o.Label+" "+o.Note), strings.ToLower(word))
	}
	switch matches := slices.DeleteFunc(slices.Clone(options), func(o questions.Option) bool { return !holds(o) }); len(matches) {
	case 0:
		s.say("Error: %s is not among the choices; type ? for them", word)
	case 1:
		s.say("Chosen: %s", matches[0].Label)
		return matches[0].Value
	default:
		s.say("Several match; type a number:")
		s.sayOptions(q, holds)
	}
	return ""
}

func (s *spoken) askEntries(list *questions.Question) error {
	iv := s.interview
	for {
		s.say("%s", strings.TrimSpace(list.Label+". "+iv.Help(list)))
		entries := iv.Entries(list)
		for i, e := range entries {
			s.say("  %s. %s", strconv.Itoa(i+1), strings.Join(append([]string{e.Title(), e.Trait}, e.Details...), ", "))
		}
		line, err := s.read(list, "Type a number to edit that "+list.Item()+", add, remove and a number, or Enter to go on: ")
		if err != nil {
			return err
		}
		number, removing := strings.CutPrefix(strings.ToLower(line), "remove")
		n, _ := strconv.Atoi(strings.TrimSpace(number))
		var page *questions.Page
		switch problem := iv.Problem(list); {
		case line == "" && problem == nil:
			return nil
		case line == "":
			s.say("Error: %s: %s; %s", problem.Path, problem.Message, problem.Fix)
		case strings.EqualFold(line, "add"):
			if page, err = iv.AddEntry(list); err != nil {
				s.say("Error: %s", err.Error())
			}
		case n < 1 || n > len(entries):
			s.say("Error: that is none of those")
		case !removing:
			page = entries[n-1].Page
		case entries[n-1].Removable:
			iv.RemoveEntry(list, entries[n-1].Page)
			s.save(true)
		default:
			s.say("Error: %s cannot be removed", entries[n-1].Title())
		}
		if err := s.askEntry(list, page); err != nil {
			return err
		}
	}
}

// askEntry drops one that was added and then left untouched.
func (s *spoken) askEntry(list *questions.Question, page *questions.Page) error {
	if page == nil {
		return nil
	}
	s.say("%s", cmp.Or(page.Title, list.Label))
	err := s.askPage(page)
	if s.interview.Blank(page) {
		s.interview.RemoveEntry(list, page)
	}
	if errors.Is(err, errBack) {
		return nil
	}
	return err
}
