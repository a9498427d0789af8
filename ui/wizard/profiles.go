package wizard

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
)

// profileList edits the ingress profiles. Its rows are the profiles, then one that adds and one that goes on.
type profileList struct {
	form     *form
	profiles []questions.Profile
	cursor   int
	top      int
	rows     int
	// removing says that the removal of the profile under the cursor waits for a y.
	removing bool
	err      error
}

func newProfileList(f *form) *profileList {
	l := &profileList{form: f, profiles: f.iv.Profiles()}
	l.cursor = l.doneRow()
	return l
}

func (l *profileList) addRow() int  { return len(l.profiles) }
func (l *profileList) doneRow() int { return len(l.profiles) + 1 }

func (l *profileList) removable() bool {
	return l.cursor < l.addRow() && l.profiles[l.cursor].Removable
}

func (l *profileList) moveTo(page *questions.Page) {
	at := slices.IndexFunc(l.profiles, func(p questions.Profile) bool { return p.Page == page })
	if l.cursor = at; at < 0 {
		l.cursor = l.addRow()
	}
	l.reveal()
}

// reveal scrolls as little as it takes to show the profile under the cursor.
func (l *profileList) reveal() {
	if l.cursor < l.addRow() {
		l.top = min(max(l.top, l.cursor-l.rows+1), l.cursor)
	}
}

// press reports whether it took the key. Those that leave the list are the form's.
func (l *profileList) press(msg tea.Msg) (taken bool) {
	removing := l.removing
	l.removing, l.err = false, nil
	switch {
	case removing && pressed(msg, keys.confirm):
		l.remove(l.profiles[l.cursor].Page)
	case removing:
	case pressed(msg, keys.add), pressed(msg, keys.enter) && l.cursor == l.addRow():
		l.add()
	case pressed(msg, keys.enter) && l.cursor < l.addRow():
		l.open(l.profiles[l.cursor].Page, nil)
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

func (l *profileList) add() {
	var page *questions.Page
	if page, l.err = l.form.iv.AddProfile(); l.err == nil {
		l.open(page, nil)
	}
}

func (l *profileList) remove(page *questions.Page) {
	f := l.form
	f.iv.RemoveProfile(page)
	f.m.save(true)
	l.profiles = f.iv.Profiles()
	if f.detour != nil {
		// The review's problems name profiles by their places, which have just changed.
		f.detour.problems = nil
	}
}

func (l *profileList) open(page *questions.Page, focus *questions.Question) {
	f := newForm(l.form.m, page, focus, l.form.detour)
	f.opener, f.judged = l, f.judged || focus != nil
	f.m.show(f, page.ID)
}

// openProblem goes to the first answer that is wrong.
func (l *profileList) openProblem() {
	iv := l.form.iv
	q := iv.Owner(iv.Problem(l.form.focus).Path)
	if profile, ok := iv.ProfileOf(q); ok {
		l.open(profile.Page, q)
	}
}

// close comes back from a profile's page. One that was added and then left untouched is dropped.
func (l *profileList) close(page *questions.Page, finished bool) {
	f := l.form
	if !slices.ContainsFunc(page.Questions, func(q *questions.Question) bool { return f.iv.Typed(q.Key) != "" }) {
		f.iv.RemoveProfile(page)
	}
	l.profiles = f.iv.Profiles()
	if l.moveTo(page); finished {
		l.cursor = l.doneRow()
	}
	f.m.show(f, f.page.ID)
}

func (l *profileList) hints(enter, back hint) []hint {
	add := hint{keys.add, "add"}
	switch {
	case l.removing:
		return []hint{{keys.confirm, "remove"}, {keys.back, "keep"}}
	case l.cursor == l.doneRow():
		return []hint{enter, {keys.up, "choose a profile"}, add, back}
	case l.cursor == l.addRow():
		return []hint{{keys.enter, "add"}, {keys.up, "move"}, back}
	case l.removable():
		return []hint{{keys.enter, "edit"}, {keys.remove, "remove"}, add, back}
	default:
		return []hint{{keys.enter, "edit"}, add, back}
	}
}
