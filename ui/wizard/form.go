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

	advanced bool
	focus    *questions.Question
	box      *textbox
	picker   picker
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

func (f *form) title() string { return f.page.Title }

// visible hides an advanced question only while there is nothing to see in it.
func (f *form) visible() []*questions.Question {
	return slices.DeleteFunc(f.iv.On(f.page), func(q *questions.Question) bool {
		return q.Advanced && !f.advanced && q != f.focus && f.iv.Brief(q) == "" && f.iv.Reset(q.Key) == "" && f.iv.Problem(q) == nil
	})
}

func (f *form) focusOn(q *questions.Question) {
	f.focus = q
	f.box = newTextbox(f.iv.Typed(q.Key), f.m.width)
	f.picker = picker{searchable: q.Searchable()}
	if q.Kind == questions.Many {
		f.picker.ticked = func(value string) bool { return slices.Contains(questions.Split(f.iv.Value(q.Key)), value) }
	}
	f.judged = f.iv.Value(q.Key) != "" && f.iv.Problem(q) != nil
	f.refresh()
}

// refresh takes in a list that has come.
func (f *form) refresh() {
	if visible := f.visible(); !slices.Contains(visible, f.focus) {
		f.focusOn(visible[0])
	} else if f.focus.Kind != questions.Text {
		f.picker.offer(f.iv.Options(f.focus), f.iv.Value(f.focus.Key))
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
	case waits, f.detour == nil && next != nil && f.iv.Undecided(next):
		return loading
	case err != nil:
		return stuck
	default:
		return open
	}
}

func (f *form) press(msg tea.Msg) {
	isText := f.focus.Kind == questions.Text
	switch {
	case pressed(msg, keys.back):
		f.back()
	case pressed(msg, keys.enter):
		f.enter()
	case pressed(msg, keys.retry):
		f.iv.Retry()
	case pressed(msg, keys.advanced):
		f.toggleAdvanced()
	case pressed(msg, keys.next), isText && pressed(msg, keys.down):
		f.choose()
		f.step(1)
	case pressed(msg, keys.previous), pressed(msg, keys.up) && (isText || f.picker.cursor == 0):
		f.step(-1)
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
	if f.box.text == "" && pressed(msg, keys.right) {
		f.box = newTextbox(f.iv.Default(f.focus), f.box.width)
	} else {
		f.box.press(msg)
	}
	if f.box.text != f.iv.Typed(f.focus.Key) {
		f.answer(f.box.text)
		f.judged = f.judged && f.iv.Problem(f.focus) != nil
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

func (f *form) enter() {
	if f.picker.filter != "" && f.picker.current() == "" && len(f.picker.options) > 0 {
		return
	}
	f.choose()
	// Going on accepts a default that has replaced a vanished choice.
	f.iv.Answer(f.focus.Key, f.iv.Typed(f.focus.Key))
	f.m.save(true)
	switch {
	case f.iv.Problem(f.focus) != nil:
		f.refuse(f.focus)
	case f.detour != nil:
		f.m.continueDetour(f.focus, f.detour)
	case f.beside(1) != nil:
		f.focusOn(f.beside(1))
	default:
		f.leave()
	}
}

func (f *form) refuse(q *questions.Question) {
	if q != f.focus {
		f.focusOn(q)
	}
	f.judged, f.m.held = true, nil
	if _, err := f.iv.Status(q.List); err != nil {
		f.iv.Retry()
	}
}

func (f *form) leave() {
	for _, q := range f.iv.On(f.page) {
		if f.iv.Problem(q) != nil {
			f.refuse(q)
			return
		}
	}
	if next := f.m.neighbour(f.page, 1); next != nil {
		f.m.showPage(next)
	} else {
		f.m.showReview()
	}
}

func (f *form) back() {
	switch previous := f.m.neighbour(f.page, -1); {
	case f.picker.filter != "":
		f.picker.setFilter("")
	case f.detour != nil:
		f.m.showReview()
	case previous != nil:
		f.m.showPage(previous)
	case f.m.hasStart && f.m.drafts.err == nil:
		// Answers that are not on disk could not be opened again from there.
		f.m.offerStart()
	}
}

func (f *form) hints() []hint {
	hints := []hint{{keys.enter, "next"}, {keys.back, "back"}}
	if f.detour != nil {
		hints = []hint{{keys.enter, "done"}, {keys.back, "review"}}
	} else if f.m.neighbour(f.page, -1) == nil && !f.m.hasStart {
		hints = hints[:1]
	}
	if f.picker.filter != "" {
		hints = []hint{hints[0], {keys.back, "clear filter"}}
	}
	if f.focus.Kind == questions.Many {
		hints = slices.Insert(hints, 0, hint{keys.toggle, "tick"})
	}
	if f.hasAdvanced() {
		hints = append(hints, hint{keys.advanced, "advanced"})
	}
	return hints
}
