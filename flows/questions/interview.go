package questions

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Setup is what an Interview starts from.
type Setup struct {
	// Offline is how it starts: see SetOffline.
	Offline     bool
	DefaultName string
	// NameInUse says why a valid name cannot be had, or is nil if it can.
	NameInUse func(name string) *spec.Problem
	// Answers are those of a draft, and nil only in a new interview.
	Answers map[string]string
}

// Interview holds the answers and the lists, and derives all else from them.
// It is not safe for concurrent use.
type Interview struct {
	setup Setup
	// edit is nil unless it changes a run.
	edit  *edit
	pages []*Page
	// profilePages only grow: those beyond the count of profiles are not asked.
	profilePages []*Page
	places       map[Key][]place

	answers map[string]string
	secrets map[Key]state.Secret
	replies map[Request]Reply
	resets  map[Key]string
	derived derived
}

type place struct {
	page     *Page
	question *Question
}

// derived is what has been worked out since the last change. A front end asks for it many times a frame.
type derived struct {
	values   map[Key]string
	owners   map[string]*Question
	asked    []*Question
	problems *spec.Problems
}

func blank(setup Setup) *Interview {
	return &Interview{
		setup: setup, places: map[Key][]place{},
		answers: map[string]string{}, secrets: map[Key]state.Secret{}, replies: map[Request]Reply{}, resets: map[Key]string{},
	}
}

// New starts an interview.
func New(setup Setup) *Interview {
	iv := blank(setup)
	iv.pages = pages()
	for _, p := range iv.pages {
		iv.index(p)
	}
	for key, value := range setup.Answers {
		iv.answers[key] = provision.Printable(value)
	}
	// An answer and not a default, so that a draft that was never asked gains no administrator.
	if setup.Answers == nil {
		iv.put(administrator, on)
	}
	iv.changed()
	return iv
}

func (iv *Interview) index(p *Page) {
	for _, q := range p.Questions {
		iv.places[q.Key] = append(iv.places[q.Key], place{p, q})
	}
}

func (iv *Interview) changed() {
	iv.forget()
	for i := len(iv.profilePages); iv.edit == nil && i < iv.profileCount(); i++ {
		iv.profilePages = append(iv.profilePages, profilePage(i))
		iv.index(iv.profilePages[i])
	}
	iv.dropVanished()
}

func (iv *Interview) forget() {
	iv.derived = derived{values: map[Key]string{}, owners: map[string]*Question{}}
}

// Pages are those that the answers so far call for, in order. For a new cluster the first
// chooses the product. All others need the user to be signed in to it.
func (iv *Interview) Pages() []*Page {
	return slices.DeleteFunc(slices.Clone(iv.pages), func(p *Page) bool { return !iv.applies(p) })
}

// On lists the questions of a page that the answers so far call for.
func (iv *Interview) On(p *Page) []*Question {
	return slices.DeleteFunc(slices.Clone(p.Questions), func(q *Question) bool { return !iv.asked(p, q) })
}

// Questions lists those of all pages. Those of entries follow their list.
func (iv *Interview) Questions() []*Question {
	if iv.derived.asked == nil {
		var all []*Question
		for _, p := range iv.pages {
			for _, q := range iv.On(p) {
				all = append(all, q)
				for _, entry := range iv.entryPages(q) {
					all = append(all, iv.On(entry)...)
				}
			}
		}
		iv.derived.asked = all
	}
	return slices.Clone(iv.derived.asked)
}

func (iv *Interview) ofProduct(p *Page) bool {
	return len(p.products) == 0 || slices.Contains(p.products, iv.Product())
}

func (iv *Interview) applies(p *Page) bool { return iv.ofProduct(p) && (p.when == nil || p.when(iv)) }

func (iv *Interview) asked(p *Page, q *Question) bool {
	return iv.applies(p) && (q.when == nil || q.when(iv))
}

// KindOf is the form that an answer takes now: Text, where a list that may be empty has come so, or none will come.
func (iv *Interview) KindOf(q *Question) Kind {
	if iv.Offline() && q.Searchable() || q.typeable && iv.loaded(q.List) && len(iv.Options(q)) == 0 {
		return Text
	}
	return q.Kind
}

// Undecided reports whether a question may yet fall away, once its list is there.
func (iv *Interview) Undecided(q *Question) bool {
	if !q.gated {
		return false
	}
	loading, _ := iv.Status(q.List)
	return loading
}

// Find is the question with a key, and its page. Where several products ask it, it is the chosen one's.
func (iv *Interview) Find(key Key) (*Page, *Question) {
	var found place
	for _, at := range iv.places[key] {
		if found.page == nil || iv.ofProduct(at.page) {
			found = at
		}
	}
	return found.page, found.question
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
	return each(iv.reply(q.List).Choices, choiceOption)
}

// Default is what holds while a question has no answer. It follows the other answers.
func (iv *Interview) Default(q *Question) string {
	if q.Kind == Secret && iv.secrets[q.Key].Reveal() != "" {
		return secretGiven
	}
	preferred := ""
	if q.fallback != nil {
		preferred = q.fallback(iv)
	}
	if iv.KindOf(q) != One {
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
