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
	if f.picker.Filter != "" && f.picker.Current() == "" && len(f.picker.Options) > 0 {
		return
	}
	f.choose()
	// Continuing accepts the default that replaced a choice that is no longer offered.
	if f.focus.Reset() != "" {
		f.focus.Answer(f.focus.Typed())
	}
	f.m.save(true)
	switch {
	case f.focus.Problem() != nil:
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
	f.showProblem, f.m.held = true, nil
	if f.entries != nil {
		f.entries.openProblem()
	}
	if _, err := q.Status(); err != nil {
		f.iv.Lists.Retry()
	}
}

func (f *form) leave() {
	for _, q := range f.page.Asked() {
		if q.Problem() != nil {
			f.refuse(q)
			return
		}
	}
	if f.opener != nil {
		f.opener.close(f.page, true)
	} else {
		f.m.showStep(slices.Index(f.iv.Pages(), f.page) + 1)
	}
}

func (f *form) back() {
	switch previous := f.m.neighbour(f.page, -1); {
	case f.picker.Filter != "":
		f.picker.SetFilter("")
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

func (f *form) hints() []string {
	hints := []string{hint(keys.enter, "next"), hint(keys.back, "back")}
	switch {
	case f.picker.Filter != "":
		hints[1] = hint(keys.back, "clear filter")
	case f.opener != nil:
		hints[1] = hint(keys.back, "back to the list")
	case f.detour != nil:
		hints[1] = hint(keys.back, "review")
	case f.m.neighbour(f.page, -1) == nil && !f.m.hasStart:
		hints = hints[:1]
	}
	if f.onDetour() {
		hints[0] = hint(keys.enter, "done")
	}
	switch {
	case f.entries != nil && f.entries.removing:
		return []string{hint(keys.confirm, "remove"), hint(keys.back, "keep")}
	case f.entries != nil:
		hints = append(f.entries.hints(hints[0]), hints[1:]...)
	case f.focus.Input() == questions.Many:
		hints = slices.Insert(hints, 0, hint(keys.toggle, "select"))
	}
	if f.entries == nil && f.hasAdvanced() {
		hints = append(hints, hint(keys.advanced, "advanced"))
	}
	if f.leadsToDiff() && f.detour == nil {
		hints = append(hints, hint(keys.plan, "diff"))
	}
	return hints
}
