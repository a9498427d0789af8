package questions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// roster is the state of an EntryList in an edit. A member keeps its keys while others come and go,
// so that no answer can pass from one entry to another.
type roster struct {
	// section is the list's path in the spec, and item the word for one of its entries.
	section, item string
	// least is how many must stay.
	least int
	// empty takes the section out of a spec, and entries describes those that a spec has.
	empty   func(*spec.Spec)
	entries func(spec.Spec) []Entry
	// fresh is a member that the run does not have.
	fresh func(at Key) *member

	members []*member
	// lost says that one of the run's has been removed.
	lost bool
}

type member struct {
	page *Page
	// put appends it as the run has it, for its questions to change as the last of the list.
	put func(*spec.Spec)
	// permanent ones cannot be removed.
	permanent bool

	roster *roster
	added  bool
}

func (r *roster) question(label, help string) *Question {
	return &Question{Key: Key(r.section), Kind: EntryList, Label: label, Help: help, optional: true, roster: r}
}

func (r *roster) enrol(iv *Interview, build func(at Key) *member) *member {
	at := Key(fmt.Sprintf("%s#%d", r.section, len(iv.edit.members)))
	m := build(at)
	m.roster, m.page.when = r, func(*Interview) bool { return slices.Contains(r.members, m) }
	if len(m.page.Questions) > 0 {
		// A problem with the whole entry goes to its first question.
		m.page.Questions[0].paths = append(m.page.Questions[0].paths, string(at))
	}
	r.members, iv.edit.members[at] = append(r.members, m), m
	iv.seed(m.page)
	return m
}

func (r *roster) add(iv *Interview) *Page {
	m := r.enrol(iv, r.fresh)
	m.added = true
	return m.page
}

func (r *roster) removable(m *member) bool { return !m.permanent && len(r.members) > r.least }

func (r *roster) remove(page *Page) {
	if at := slices.IndexFunc(r.members, func(m *member) bool { return m.page == page }); at >= 0 && r.removable(r.members[at]) {
		r.lost = r.lost || !r.members[at].added
		r.members = slices.Delete(r.members, at, at+1)
	}
}

func (r *roster) differs(iv *Interview) bool {
	return r.lost || slices.ContainsFunc(r.members, func(m *member) bool { return m.added || iv.Touched(m.page) })
}

// amend leaves a list that has not changed as it was typed, which may be not at all.
func (r *roster) amend(iv *Interview, s *spec.Spec, files map[Key]string) spec.Problems {
	if !r.differs(iv) {
		return nil
	}
	r.empty(s)
	return r.write(iv, s, files)
}

func (r *roster) write(iv *Interview, s *spec.Spec, files map[Key]string) (ps spec.Problems) {
	for _, m := range r.members {
		m.put(s)
		ps = append(ps, iv.amendPage(m.page, s, files)...)
	}
	return ps
}

func (r *roster) describe(iv *Interview) []Entry {
	var s spec.Spec
	_ = r.write(iv, &s, nil) // A member's own page shows its problems.
	entries := r.entries(s)
	for i, m := range r.members {
		e := &entries[i]
		e.Name, e.Trait, e.Details = shown(e.Name), shown(e.Trait), each(e.Details, shown)
		e.Page, e.Removable = m.page, r.removable(m)
		switch {
		case m.added:
			e.Details = slices.Insert(e.Details, 0, "new")
		case iv.Touched(m.page):
			e.Details = slices.Insert(e.Details, 0, "changed")
		}
	}
	return entries
}

// locate turns the path of a member's question into the spec's.
func (e *edit) locate(path string) string {
	at, _, _ := strings.Cut(path, ".")
	m := e.members[Key(at)]
	if m == nil {
		return path
	}
	return fmt.Sprintf("%s[%d]%s", m.roster.section, slices.Index(m.roster.members, m), path[len(at):])
}

func last[T any](list []T) *T { return &list[len(list)-1] }
