package questions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Setup is what an Interview starts from.
type Setup struct {
	Account     Account
	DefaultName string
	// NameInUse says why a valid name cannot be had, or is nil if it can.
	NameInUse func(name string) *spec.Problem
	// Answers are those of a draft.
	Answers map[string]string
}

// Interview holds the answers and the lists, and derives all else from them.
// It is not safe for concurrent use.
type Interview struct {
	setup   Setup
	pages   []*Page
	answers map[string]string
	replies map[Request]Reply
	resets  map[Key]string
}

// New starts an interview.
func New(setup Setup) *Interview {
	iv := &Interview{
		setup: setup, pages: rosaPages(),
		answers: map[string]string{}, replies: map[Request]Reply{}, resets: map[Key]string{},
	}
	for key, value := range setup.Answers {
		iv.answers[key] = provision.Printable(value)
	}
	iv.dropVanished()
	return iv
}

// Pages are those that the answers so far call for, in order.
func (iv *Interview) Pages() []*Page {
	return slices.DeleteFunc(slices.Clone(iv.pages), func(p *Page) bool { return p.when != nil && !p.when(iv) })
}

// On lists the questions of a page that the answers so far call for.
func (iv *Interview) On(p *Page) []*Question {
	return slices.DeleteFunc(slices.Clone(p.Questions), func(q *Question) bool { return !iv.asked(p, q) })
}

// Questions lists those of all pages.
func (iv *Interview) Questions() []*Question {
	var all []*Question
	for _, p := range iv.pages {
		all = append(all, iv.On(p)...)
	}
	return all
}

func (iv *Interview) asked(p *Page, q *Question) bool {
	return (p.when == nil || p.when(iv)) && (q.when == nil || q.when(iv))
}

// Undecided reports whether a question may yet fall away, once its list is there.
func (iv *Interview) Undecided(q *Question) bool {
	if !q.gated {
		return false
	}
	loading, _ := iv.Status(q.List)
	return loading
}

// Find is the question with a key, and its page.
func (iv *Interview) Find(key Key) (*Page, *Question) {
	for _, p := range iv.pages {
		for _, q := range p.Questions {
			if q.Key == key {
				return p, q
			}
		}
	}
	return nil, nil
}

// Notes tell what the answers on a page come to.
func (iv *Interview) Notes(p *Page) []Note {
	if p.notes == nil {
		return nil
	}
	return p.notes(iv)
}

// Options are the possible answers. They are none while the list is missing.
func (iv *Interview) Options(q *Question) []Option {
	if q.options != nil {
		return q.options(iv)
	}
	return each(iv.reply(q.List).choices, choiceOption)
}

// Default is what holds while a question has no answer. It follows the other answers.
func (iv *Interview) Default(q *Question) string {
	preferred := ""
	if q.fallback != nil {
		preferred = q.fallback(iv)
	}
	if q.Kind != One {
		return preferred
	}
	options := iv.Options(q)
	switch {
	case offered(options, preferred):
		return preferred
	case len(options) > 0:
		return options[0].Value
	default:
		return ""
	}
}

func offered(options []Option, value string) bool {
	return slices.ContainsFunc(options, func(o Option) bool { return o.Value == value })
}

// Typed is the answer as it was given, or empty.
func (iv *Interview) Typed(key Key) string { return iv.answers[string(key)] }

// Value is the answer, or else the default. A question that is not asked has none.
func (iv *Interview) Value(key Key) string {
	p, q := iv.Find(key)
	if !iv.asked(p, q) {
		return ""
	}
	if typed := strings.TrimSpace(iv.Typed(key)); typed != "" {
		return typed
	}
	return iv.Default(q)
}

// Answer records an answer, valid or not. An empty one goes back to the default.
func (iv *Interview) Answer(key Key, value string) {
	delete(iv.resets, key)
	if iv.answers[string(key)] = value; value == "" {
		delete(iv.answers, string(key))
	}
	iv.dropVanished()
}

// Answers are all that were given, also to questions that are no longer asked.
func (iv *Interview) Answers() map[string]string { return maps.Clone(iv.answers) }

// Reset tells of a choice that was dropped and has not been made anew, or is empty.
func (iv *Interview) Reset(key Key) string { return iv.resets[key] }

func (iv *Interview) dropVanished() {
	// In order, because each reset can change what a later question offers.
	for _, p := range iv.pages {
		for _, q := range p.Questions {
			if q.Kind == Text || iv.Typed(q.Key) == "" || !iv.asked(p, q) || !iv.loaded(q.List) {
				continue
			}
			options := iv.Options(q)
			var kept, gone []string
			for _, value := range q.values(iv.Typed(q.Key)) {
				if offered(options, value) {
					kept = append(kept, value)
				} else {
					gone = append(gone, value)
				}
			}
			if len(gone) == 0 {
				continue
			}
			iv.resets[q.Key] = "no longer offered, so dropped: " + strings.Join(gone, ", ")
			if iv.answers[string(q.Key)] = Join(kept); len(kept) == 0 {
				delete(iv.answers, string(q.Key))
			}
		}
	}
}

func (q *Question) values(answer string) []string {
	if q.Kind == Many {
		return Split(answer)
	}
	return []string{answer}
}

// Shown is a question's value as a person reads it beside the label.
func (iv *Interview) Shown(q *Question) string { return iv.describe(q, false) }

// Brief is a question's value as it reads without the label. It is empty if there
// is no value, or only the default of an advanced question.
func (iv *Interview) Brief(q *Question) string {
	if value := iv.Value(q.Key); value == "" || q.Advanced && value == iv.Default(q) {
		return ""
	}
	return fmt.Sprintf(cmp.Or(q.brief, "%s"), iv.describe(q, true))
}

func (iv *Interview) describe(q *Question, brief bool) string {
	value := iv.Value(q.Key)
	if q.Kind == One {
		for _, option := range iv.Options(q) {
			if option.Value == value && brief {
				return cmp.Or(option.brief, option.Label)
			} else if option.Value == value {
				return option.Label
			}
		}
	}
	return strings.Join(q.values(value), ", ")
}
