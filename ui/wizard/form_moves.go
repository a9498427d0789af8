package wizard

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/questions"
)

// onDetour reports whether Enter and Esc lead to the review. An entry that was opened from the list leads back there.
func (f *form) onDetour() bool { return f.detour != nil && f.opener == nil }

// leadsToDiff reports whether the pages that are left can be skipped, as they can in an edit.
func (f *form) leadsToDiff() bool { return f.m.editing() && f.opener == nil }

func (f *form) enter() {
	if f.picker.filter != "" && f.picker.current() == "" && len(f.picker.options) > 0 {
		return
	}
	f.choose()
	// Going on accepts a default that has replaced a vanished choice.
	if f.iv.Reset(f.focus.Key) != "" {
		f.iv.Answer(f.focus.Key, f.iv.Typed(f.focus.Key))
	}
	f.m.save(true)
	switch {
	case f.iv.Problem(f.focus) != nil:
		f.refuse(f.focus)
	case f.onDetour():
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
	if f.entries != nil {
		f.entries.openProblem()
	}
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
	switch next := f.m.neighbour(f.page, 1); {
	case f.opener != nil:
		f.opener.close(f.page, true)
	case next != nil:
		f.m.showPage(next)
	default:
		f.m.showReview()
	}
}

func (f *form) back() {
	switch previous := f.m.neighbour(f.page, -1); {
	case f.picker.filter != "":
		f.picker.setFilter("")
	case f.opener != nil:
		f.opener.close(f.page, false)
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
	switch {
	case f.opener != nil:
		hints[1].does = "back to the list"
	case f.detour != nil:
		hints = []hint{{keys.enter, "done"}, {keys.back, "review"}}
	case f.m.neighbour(f.page, -1) == nil && !f.m.hasStart:
		hints = hints[:1]
	}
	var diff []hint
	if f.leadsToDiff() && f.detour == nil && (f.entries == nil || !f.entries.removing) {
		diff = []hint{{keys.plan, "diff"}}
	}
	if f.entries != nil {
		return append(f.entries.hints(hints[0], hints[1]), diff...)
	}
	if f.picker.filter != "" {
		hints = []hint{hints[0], {keys.back, "clear filter"}}
	}
	if f.kind() == questions.Many {
		hints = slices.Insert(hints, 0, hint{keys.toggle, "tick"})
	}
	if f.hasAdvanced() {
		hints = append(hints, hint{keys.advanced, "advanced"})
	}
	return append(hints, diff...)
}
