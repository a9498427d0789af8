package wizard

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
)

// entryList edits ingress profiles, pools or identity providers. Its rows are the entries, then one that adds and one that goes on.
type entryList struct {
	form     *form
	question *questions.Question
	entries  []questions.Entry
	cursor   int
	top      int
	rows     int
	// removing says that the removal of the entry under the cursor waits for a y.
	removing bool
	err      error
}

func newEntryList(f *form) *entryList {
	l := &entryList{form: f, question: f.focus, entries: f.iv.Entries(f.focus)}
	l.cursor = l.doneRow()
	return l
}

func (l *entryList) addRow() int  { return len(l.entries) }
func (l *entryList) doneRow() int { return len(l.entries) + 1 }

func (l *entryList) removable() bool {
	return l.cursor < l.addRow() && l.entries[l.cursor].Removable
}

func (l *entryList) moveTo(page *questions.Page) {
	at := slices.IndexFunc(l.entries, func(p questions.Entry) bool { return p.Page == page })
	if l.cursor = at; at < 0 {
		l.cursor = l.addRow()
	}
	l.reveal()
}

// reveal scrolls as little as it takes to show the entry under the cursor.
func (l *entryList) reveal() {
	if l.cursor < l.addRow() {
		l.top = min(max(l.top, l.cursor-l.rows+1), l.cursor)
	}
}

// press reports whether it took the key. Those that leave the list are the form's.
func (l *entryList) press(msg tea.Msg) (taken bool) {
	removing := l.removing
	l.removing, l.err = false, nil
	switch {
	case removing && pressed(msg, keys.confirm):
		l.remove(l.entries[l.cursor].Page)
	case removing:
	case pressed(msg, keys.add), pressed(msg, keys.enter) && l.cursor == l.addRow():
		l.add()
	case pressed(msg, keys.enter) && l.cursor < l.addRow():
		l.open(l.entries[l.cursor].Page, nil)
	case pressed(msg, keys.remove):
		l.removing = l.removable()
	case pressed(msg, keys.up) && l.cursor > 0:
		l.cursor--
	case pressed(msg, keys.down):
		l.cursor = min(l.cursor+1, l.doneRow())
	case pressed(msg, keys.pageUp):
		l.cursor = max(0, min(l.cursor, l.addRow())-max(l.rows, 1))
	case pressed(msg, keys.pageDown):
		l.cursor = min(l.cursor+max(l.rows, 1), l.doneRow())
	default:
		return false
	}
	return true
}

func (l *entryList) add() {
	var page *questions.Page
	if page, l.err = l.form.iv.AddEntry(l.question); l.err == nil {
		l.open(page, nil)
	}
}

func (l *entryList) remove(page *questions.Page) {
	f := l.form
	f.iv.RemoveEntry(l.question, page)
	f.m.save(true)
	l.entries = f.iv.Entries(l.question)
	if f.detour != nil {
		// The review's problems name entries by their places, which have just changed.
		f.detour.problems = nil
	}
}

func (l *entryList) open(page *questions.Page, focus *questions.Question) {
	if len(page.Questions) == 0 {
		l.form.m.pager = factsPager(page.Fixed())
		return
	}
	f := newForm(l.form.m, page, focus, l.form.detour)
	f.opener, f.judged = l, f.judged || focus != nil
	f.m.show(f, page.ID)
}

// openProblem goes to the first answer that is wrong.
func (l *entryList) openProblem() {
	iv := l.form.iv
	q := iv.Owner(iv.Problem(l.question).Path)
	if entry, ok := iv.EntryOf(q); ok {
		l.open(entry.Page, q)
	}
}

// close comes back from an entry's page. One that was added and then left untouched is dropped.
func (l *entryList) close(page *questions.Page, finished bool) {
	f := l.form
	if f.iv.Blank(page) {
		f.iv.RemoveEntry(l.question, page)
	}
	l.entries = f.iv.Entries(l.question)
	if l.moveTo(page); finished {
		l.cursor = l.doneRow()
	}
	f.m.show(f, f.page.ID)
}

func (l *entryList) hints(enter, back hint) []hint {
	add := hint{keys.add, "add"}
	switch {
	case l.removing:
		return []hint{{keys.confirm, "remove"}, {keys.back, "keep"}}
	case l.cursor == l.doneRow():
		return []hint{enter, {keys.up, "choose a " + l.question.Item()}, add, back}
	case l.cursor == l.addRow():
		return []hint{{keys.enter, "add"}, {keys.up, "move"}, back}
	case len(l.entries[l.cursor].Page.Questions) == 0:
		return []hint{{keys.enter, "show"}, add, back}
	case l.removable():
		return []hint{{keys.enter, "edit"}, {keys.remove, "remove"}, add, back}
	default:
		return []hint{{keys.enter, "edit"}, add, back}
	}
}
