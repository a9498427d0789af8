package questions

import (
	"cmp"
	"slices"
)

// Entry is a profile, pool or identity provider as answered so far.
type Entry struct {
	// Noun says what Name is the name of.
	Name, Noun string
	// Trait is the word or two that matter most, and Details are the rest.
	Trait   string
	Details []string
	// Page has its questions, if any. It shares the ID of the page that has the list.
	Page      *Page
	Removable bool
}

// Title is its name, or a word for the lack of one.
func (e Entry) Title() string { return cmp.Or(e.Name, "unnamed") }

// Item is the word for one entry of an EntryList.
func (q *Question) Item() string {
	if q.roster != nil {
		return q.roster.item
	}
	return "profile"
}

// Entries lists those of an EntryList.
func (iv *Interview) Entries(list *Question) []Entry {
	if list.roster != nil {
		return list.roster.describe(iv)
	}
	return each(iv.Profiles(), Profile.entry)
}

// EntryOf is the entry that a question is about, if it is about one.
func (iv *Interview) EntryOf(q *Question) (Entry, bool) {
	page, _ := iv.Find(q.Key)
	for _, list := range iv.Questions() {
		if at := slices.Index(iv.entryPages(list), page); at >= 0 {
			return iv.Entries(list)[at], true
		}
	}
	return Entry{}, false
}

// AddEntry puts an empty one last, and gives its page.
func (iv *Interview) AddEntry(list *Question) (*Page, error) {
	if list.roster == nil {
		return iv.AddProfile()
	}
	page := list.roster.add(iv)
	iv.changed()
	return page, nil
}

// RemoveEntry removes the entry of a page, if that is Removable.
func (iv *Interview) RemoveEntry(list *Question, page *Page) {
	if list.roster == nil {
		iv.RemoveProfile(page)
		return
	}
	list.roster.remove(page)
	iv.changed()
}

// Blank reports whether the page is that of an entry which was added, and has no answer.
func (iv *Interview) Blank(page *Page) bool {
	return page.fixed == nil && !slices.ContainsFunc(page.Questions, func(q *Question) bool { return iv.Typed(q.Key) != "" })
}

func (iv *Interview) entryPages(q *Question) []*Page {
	switch {
	case q.roster != nil:
		return each(q.roster.members, func(m *member) *Page { return m.page })
	case q.Kind == EntryList:
		return iv.profilePages[:iv.profileCount()]
	default:
		return nil
	}
}

// lists reports whether a path is in the part of the spec that an EntryList stands for.
func (q *Question) lists(path string) bool {
	if q.roster != nil {
		return within(path, q.path())
	}
	return q.Kind == EntryList && within(path, "ingress")
}
