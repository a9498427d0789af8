package wizard

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/questions"
)

// form is one page of questions, of which one has the focus.
type form struct {
	m      *model
	iv     *questions.Interview
	page   *questions.Page
	detour *detour
	// opener is the list from which this page of an entry was opened, or nil.
	opener *entryList

	advanced bool
	focus    *questions.Question
	box      *textbox
	// veil is set while the box hides the end of its text.
	veil   *veil
	picker picker
	// entries is set while a list of them has the focus.
	entries *entryList
	// judged says that the focused answer's problem is shown. Half-typed text is not scolded.
	judged bool
	scroll scroller
}

func newForm(m *model, page *questions.Page, focus *questions.Question, d *detour) *form {
	f := &form{m: m, iv: m.interview, page: page, detour: d, advanced: focus != nil && focus.Advanced}
	if focus == nil {
		focus = f.visible()[0]
	}
	f.focusOn(focus)
	return f
}

func (f *form) title() string {
	if entry, ok := f.iv.EntryOf(f.focus); ok && entry.Name != "" {
		return f.page.Title + " " + entry.Name
	}
	return f.page.Title
}

func (f *form) kind() questions.Kind { return f.iv.KindOf(f.focus) }

func (f *form) takesText() bool { return f.kind() == questions.Text || f.kind() == questions.Secret }

// visible hides an advanced question only while there is nothing to see in it.
func (f *form) visible() []*questions.Question {
	return slices.DeleteFunc(f.iv.On(f.page), func(q *questions.Question) bool {
		return q.Advanced && !f.advanced && q != f.focus && f.iv.Brief(q) == "" && f.iv.Reset(q.Key) == "" && f.iv.Problem(q) == nil
	})
}

func (f *form) focusOn(q *questions.Question) {
	f.focus, f.veil = q, nil
	f.box = newTextbox(f.iv.Typed(q.Key), f.m.width)
	f.box.masked = q.Kind == questions.Secret
	f.picker, f.entries = picker{searchable: q.Searchable()}, nil
	if q.Kind == questions.EntryList {
		f.entries = newEntryList(f)
	}
	if q.Kind == questions.Many {
		f.picker.ticked = func(value string) bool { return slices.Contains(questions.Split(f.iv.Value(q.Key)), value) }
	}
	f.judged = f.iv.Value(q.Key) != "" && f.iv.Problem(q) != nil
	f.refresh()
}

// refresh takes in a list that has come.
func (f *form) refresh() {
	if visible := f.visible(); !slices.Contains(visible, f.focus) {
		// The question that follows takes the place of one that has fallen away.
		at := slices.Index(f.page.Questions, f.focus)
		f.focusOn(visible[max(0, slices.IndexFunc(visible, func(q *questions.Question) bool { return slices.Index(f.page.Questions, q) > at }))])
	} else if f.kind().Chosen() {
		f.picker.offer(f.iv.Options(f.focus), f.iv.Value(f.focus.Key))
		if f.focus.Kind == questions.One && !f.focus.Searchable() {
			// Its default may follow the list that has come.
			f.picker.moveTo(f.iv.Value(f.focus.Key))
		}
	} else if filter := f.picker.filter; filter != "" {
		// The list has come empty, so what was typed to filter it is the answer.
		f.answer(filter)
		f.focusOn(f.focus)
	}
}

// beside is the visible question that many places from the focus, or nil.
func (f *form) beside(places int) *questions.Question {
	visible := f.visible()
	if i := slices.Index(visible, f.focus) + places; i >= 0 && i < len(visible) {
		return visible[i]
	}
	return nil
}

func (f *form) gate() gate {
	next := f.beside(1)
	if page := f.m.neighbour(f.page, 1); next == nil && page != nil {
		next = f.iv.On(page)[0]
	}
	switch waits, err := f.iv.Status(f.focus.List); {
	case waits, !f.onDetour() && next != nil && f.iv.Undecided(next):
		return loading
	case err != nil:
		return stuck
	default:
		return open
	}
}

func (f *form) press(msg tea.Msg) {
	if f.veil != nil && pressed(msg, keys.enter, keys.back, keys.next, keys.previous, keys.up, keys.down, keys.advanced, keys.plan) {
		f.dropVeil(f.veil.shown + f.veil.hidden)
	}
	isText := f.takesText()
	switch {
	case f.entries != nil && f.entries.press(msg):
	case pressed(msg, keys.back):
		f.back()
	case pressed(msg, keys.enter):
		f.enter()
	case pressed(msg, keys.retry):
		f.iv.Retry()
	case pressed(msg, keys.plan) && f.leadsToDiff():
		f.choose()
		f.m.showReview()
	case pressed(msg, keys.advanced):
		f.toggleAdvanced()
	case pressed(msg, keys.next), isText && pressed(msg, keys.down):
		f.choose()
		f.step(1)
	case pressed(msg, keys.previous), pressed(msg, keys.up) && (isText || f.picker.cursor == 0):
		f.step(-1)
	case f.veil != nil:
		f.editVeiled(msg)
	case isText:
		f.edit(msg)
	case f.focus.Kind == questions.Many && pressed(msg, keys.toggle):
		f.tick()
	default:
		f.picker.press(msg)
		// A fixed choice shows its consequences at once. Browsing a service's list
		// must not: each region passed would load lists and reset the subnets.
		if !f.focus.Searchable() {
			f.choose()
		}
	}
}

func (f *form) answer(value string) {
	f.iv.Answer(f.focus.Key, value)
	f.m.save(false)
}

func (f *form) edit(msg tea.Msg) {
	before := f.box.text
	if before == "" && pressed(msg, keys.right) && !f.box.masked {
		f.box = newTextbox(f.iv.Default(f.focus), f.box.width)
	} else {
		f.box.press(msg)
	}
	// A secret that was given earlier is not in the box, but can be cleared.
	if f.box.text == before && !pressed(msg, keys.clear) || f.drawVeil() {
		return
	}
	f.answer(f.box.text)
	if f.box.masked && f.detour != nil {
		// One secret reads like another, so the detour cannot see that this one has changed.
		f.detour.values[f.focus.Key] = ""
	}
	f.judged = f.judged && f.iv.Problem(f.focus) != nil
	if kept := f.iv.Typed(f.focus.Key); kept != f.box.text && !f.box.masked {
		f.box, f.judged = newTextbox(kept, f.box.width), true
	}
}

// choose takes the option under the cursor. A fixed choice that is left on its default
// goes on following the other answers; one from a service is pinned, as its list may change.
func (f *form) choose() {
	q, value := f.focus, f.picker.current()
	if q.Kind == questions.One && value != "" && (q.Searchable() || value != f.iv.Value(q.Key)) {
		f.answer(value)
	}
}

func (f *form) tick() {
	value, values := f.picker.current(), questions.Split(f.iv.Value(f.focus.Key))
	if i := slices.Index(values, value); i >= 0 {
		values = slices.Delete(values, i, i+1)
	} else if value != "" {
		values = append(values, value)
	}
	f.answer(questions.Join(values))
}

func (f *form) step(places int) {
	if q := f.beside(places); q != nil {
		f.focusOn(q)
		if f.m.drafts.begun {
			f.m.save(true)
		}
	}
}

func (f *form) hasAdvanced() bool {
	return slices.ContainsFunc(f.iv.On(f.page), func(q *questions.Question) bool { return q.Advanced })
}

func (f *form) toggleAdvanced() {
	if f.advanced = !f.advanced && f.hasAdvanced(); !f.advanced && f.focus.Advanced {
		f.focusOn(f.iv.On(f.page)[0])
	}
}
