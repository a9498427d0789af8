package questions

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// Editor edits a list of named items: ingress profiles, pools or identity providers. Each item has a page of questions.
type Editor struct {
	// Item is the word for one entry in the list. noun names an entry elsewhere, and title is the heading of its page.
	Item        string
	noun, title string
	// builtIn names the entry that every cluster has, if there is one. minimum is how many entries must stay.
	builtIn string
	minimum int
	// single, if set, replaces the list with the questions of this one entry, on the list's own page.
	single *entry
	// override adjusts every question of an entry. prominent, if set, selects the existing values that are not advanced.
	override  func(*Question)
	prominent func(*spec.Field) bool
	notes     func(*noteList, *entry)
	// trait describes an item in a word or two, from the keys in traitKeys.
	trait     func(s spec.Spec, index int) string
	traitKeys []string
	// noDetails is shown for an entry that has only a name and a trait.
	noDetails string

	question *Question
	entries  []*entry
	// added counts the entries that were ever in the list. removed means that an existing entry was removed.
	added   int
	removed bool
}

// entry is one item of a list.
type entry struct {
	editor *Editor
	// key starts the keys of the entry's questions. It stays the same while other entries come and go,
	// so that no answer can pass from one entry to another.
	key Key
	// index is the entry's place in the spec that the answers make. origin is its place in the edited run, or -1.
	index  func() int
	origin int
	// name is set if the entry has a name that is not asked for.
	name string
	page *Page
}

func (e *entry) exists() bool { return e.origin >= 0 }

func (e *entry) builtIn() bool { return e.name != "" && e.name == e.editor.builtIn }

func (e *entry) keyOf(key string) Key { return e.key + Key("."+key) }

// storedPath locates a declared path in the edited run. The entry may be nil.
func (e *entry) storedPath(path string) string {
	if e == nil {
		return path
	}
	return withIndex(path, e.origin)
}

// open adds the list's question to its page, with the entries of the edited run or of the draft.
func (ed *Editor) open(q *Question) {
	ed.question = q
	if e := ed.single; e != nil {
		e.editor, e.origin = ed, -1
		q.Page.ask(askable(q.Page.product, q.field), e)
		return
	}
	q.Kind, q.was, q.suggests = EntryList, "", true
	q.suggest = func(*Interview) string { return strconv.Itoa(len(ed.entries)) }
	q.Page.add(q, q)
	if q.exists {
		for i, name := range q.iv.run.values[q.path].Items() {
			ed.append(i, name)
		}
		return
	}
	if ed.builtIn != "" {
		ed.append(-1, ed.builtIn)
	}
	// A draft stores the number of entries under the list's key. In a damaged draft, it may be out of range.
	for count, _ := strconv.Atoi(q.iv.typed(q.Key)); len(ed.entries) < count && !ed.full(); {
		ed.append(-1, "")
	}
}

func (ed *Editor) full() bool {
	limit := ed.question.field.Rule.MaxItems
	return limit > 0 && len(ed.entries) >= limit
}

func (ed *Editor) append(origin int, name string) *Page {
	list := ed.question
	e := &entry{editor: ed, key: Key(withIndex(list.path+"[]", ed.added)), origin: origin, name: name}
	e.index = func() int { return slices.Index(ed.entries, e) }
	e.page = &Page{ID: list.Page.ID, Name: list.Page.Name, Title: ed.title, iv: list.iv, product: list.Page.product}
	e.page.prominent, e.page.when = ed.prominent, func(*Interview) bool { return e.index() >= 0 }
	if ed.notes != nil {
		e.page.notes = func(notes *noteList, _ *Interview) { ed.notes(notes, e) }
	}
	if e.exists() {
		e.page.Fixed = fixedFacts(list.iv.run.current, e.storedPath(list.path+"[]"))
	}
	ed.entries, ed.added = append(ed.entries, e), ed.added+1
	if e.page.ask(askable(e.page.product, list.field), e); len(e.page.Questions) > 0 {
		// A problem with the whole entry goes to its first question.
		e.page.Questions[0].otherPaths = append(e.page.Questions[0].otherPaths, list.path+"[]")
	}
	return e.page
}

// Add appends an empty entry, and returns its page.
func (ed *Editor) Add() (*Page, error) {
	if ed.full() {
		return nil, fmt.Errorf("a cluster can have at most %d %ss", len(ed.entries), ed.Item)
	}
	page := ed.append(-1, "")
	ed.recount()
	return page, nil
}

// Remove removes the entry of a page, if it is Removable.
func (ed *Editor) Remove(page *Page) {
	at := slices.Index(ed.pages(), page)
	if at < 0 || !ed.removable(ed.entries[at]) {
		return
	}
	for _, q := range page.Questions {
		q.iv.put(q.Key, "")
		delete(q.iv.secrets, q.Key)
	}
	ed.removed, ed.entries = ed.removed || ed.entries[at].exists(), slices.Delete(ed.entries, at, at+1)
	ed.recount()
}

// RemoveIfBlank removes the entry of a page if it was added and has no answer.
func (ed *Editor) RemoveIfBlank(page *Page) {
	if !slices.ContainsFunc(page.Questions, func(q *Question) bool { return q.exists || q.Typed() != "" }) && page.Fixed == nil {
		ed.Remove(page)
	}
}

func (ed *Editor) recount() {
	ed.question.iv.put(ed.question.Key, strconv.Itoa(len(ed.entries)))
	ed.question.iv.refresh()
}

func (ed *Editor) removable(e *entry) bool { return !e.builtIn() && len(ed.entries) > ed.minimum }

func (ed *Editor) pages() []*Page {
	return slice.Map(ed.entries, func(e *entry) *Page { return e.page })
}

// changed is false for a list that an edit can leave as it was typed, which may be not at all.
func (ed *Editor) changed() bool {
	return ed.removed || slices.ContainsFunc(ed.entries, func(e *entry) bool { return !e.exists() || e.page.Changed() })
}

func (ed *Editor) write(w *writer) {
	list := ed.question
	list.in(&w.spec).CopyItems(list.iv.cache.header, slice.Map(ed.entries, func(e *entry) int { return e.origin }))
	for i, e := range ed.entries {
		if e.name != "" {
			_ = w.spec.At(withIndex(list.path+"[].name", i)).SetText(e.name) // Text always parses.
		}
		w.page(e.page)
	}
}

// Entry describes an item of a list as it is answered so far.
type Entry struct {
	// Noun says what Name is the name of.
	Name, Noun string
	// Trait is the word or two that matter most, and Details are the rest.
	Trait   string
	Details []string
	// Brief is the entry as it reads in the review.
	Brief string
	// Page has the entry's questions, if there are any.
	Page      *Page
	Removable bool
}

// Title is the name, or a word for the lack of one.
func (e Entry) Title() string { return cmp.Or(e.Name, "unnamed") }

// Entries describes the items of the list.
func (ed *Editor) Entries() []Entry {
	var w writer
	ed.write(&w) // An entry's own page shows its problems.
	details, names := ed.details(w.spec), ed.question.in(&w.spec).Items()
	all := make([]Entry, len(ed.entries))
	for i, e := range ed.entries {
		item := Entry{Name: printable(names[i]), Noun: ed.noun, Page: e.page, Removable: ed.removable(e)}
		item.Trait, item.Details = printable(ed.trait(w.spec, i)), details[withIndex(ed.question.path+"[]", i)]
		if item.Brief = item.Trait + " " + item.Title() + " " + ed.noun; item.Details != nil {
			item.Brief += ": " + strings.Join(item.Details, ", ")
		} else if ed.noDetails != "" {
			item.Details = []string{ed.noDetails}
		}
		if ed.question.exists && !e.exists() {
			item.Details = slices.Insert(item.Details, 0, "new")
		} else if e.exists() && e.page.Changed() {
			item.Details = slices.Insert(item.Details, 0, "changed")
		}
		all[i] = item
	}
	return all
}

// details summarizes the keys that the items set, in the order of their questions, by each item's path.
func (ed *Editor) details(s spec.Spec) map[string][]string {
	values := map[*spec.Field][]spec.Value{}
	s.Walk(func(v spec.Value) bool {
		values[v.Field] = append(values[v.Field], v)
		return true
	})
	details, product := map[string][]string{}, ed.question.Page.product
	for _, f := range askable(product, ed.question.field) {
		for _, v := range filter(values[f], spec.Value.IsSet) {
			item, key, _ := strings.Cut(v.Path, ".")
			if key != "name" && !slices.Contains(ed.traitKeys, key) && f.Type() != reflect.TypeFor[spec.Secret]() {
				details[item] = append(details[item], fmt.Sprintf(summaryOf(f.AskOn(product)), printable(v.Text())))
			}
		}
	}
	return details
}

// Entry describes the list item that the question is about, if that has its own page.
func (q *Question) Entry() (Entry, bool) {
	if q == nil || q.entry == nil || q.entry.index() < 0 || q.entry.page == nil {
		return Entry{}, false
	}
	return q.entry.editor.Entries()[q.entry.index()], true
}
