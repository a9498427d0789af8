package wizard

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (m *model) startNew() {
	m.beginNew()
	m.showPage(m.interview.Pages()[0])
}

func (m *model) openDraft(name string) error {
	page, err := m.beginDraft(name)
	if err != nil {
		return err
	}
	if page == reviewPage {
		m.showReview()
		return nil
	}
	pages := m.interview.Pages()
	m.showPage(pages[max(0, slices.IndexFunc(pages, func(p *questions.Page) bool { return p.ID == page }))])
	return nil
}

func (m *model) show(s screen, page string) {
	if r, ok := m.screen.(*review); ok {
		r.forget()
		m.secret.remove()
	}
	m.screen, m.page = s, page
	if m.drafts.begun {
		m.save(true)
	}
}

func (m *model) showPage(p *questions.Page) {
	if m.isFirst(p) || m.signedIn(p.ID, func() { m.showPage(p) }) {
		m.show(newForm(m, p, nil, nil), p.ID)
	}
}

func (m *model) showReview() {
	if !m.signedIn(reviewPage, m.showReview) {
		return
	}
	if !m.options.Sandbox {
		// Nothing that was typed before the review could be read counts as a yes.
		m.held = nil
	}
	m.show(newReview(m), reviewPage)
}

// neighbour is the page that many steps from p, or nil beyond either end.
func (m *model) neighbour(p *questions.Page, steps int) *questions.Page {
	pages := m.interview.Pages()
	if at := slices.Index(pages, p); at >= 0 && at+steps >= 0 && at+steps < len(pages) {
		return pages[at+steps]
	}
	return nil
}

// detour is a visit from the review to one answer.
type detour struct {
	// values are those of the questions that were asked when it began. Any other
	// question has been brought up by the change.
	values map[questions.Key]string
	// problems are those that the review showed.
	problems spec.Problems
	// thorough visits each of them: a review would not show those of an export again.
	thorough bool
}

func newDetour(iv *questions.Interview, problems spec.Problems) *detour {
	d := &detour{values: map[questions.Key]string{}, problems: problems}
	for _, q := range iv.Questions() {
		d.values[q.Key] = iv.Value(q.Key)
	}
	return d
}

// problem is what the review held against an answer, as long as that is unchanged.
func (d *detour) problem(q *questions.Question, iv *questions.Interview) *spec.Problem {
	if d == nil || d.values[q.Key] != iv.Value(q.Key) {
		return nil
	}
	for _, p := range d.problems {
		if iv.Owner(p.Path) == q {
			return &p
		}
	}
	return nil
}

func (m *model) jump(q *questions.Question, d *detour) *form {
	page, _ := m.interview.Find(q.Key)
	f := newForm(m, page, q, d)
	m.show(f, page.ID)
	return f
}

// continueDetour goes to the next question that a changed answer has brought up or
// put wrong, and otherwise back to the review.
func (m *model) continueDetour(after *questions.Question, d *detour) {
	iv := m.interview
	all := iv.Questions()
	for _, q := range all[slices.Index(all, after)+1:] {
		page, _ := iv.Find(q.Key)
		if !m.isFirst(page) && !m.signedIn(page.ID, func() { m.continueDetour(after, d) }) {
			return
		}
		_, known := d.values[q.Key]
		// An entry's questions are asked when it is added.
		isNew := !known && !q.Advanced && !iv.Undecided(q) && slices.Contains(iv.Pages(), page)
		waits, _ := iv.Status(q.List)
		if isNew || d.thorough && d.problem(q, iv) != nil || iv.Reset(q.Key) != "" || !waits && q.Kind != questions.EntryList && iv.Problem(q) != nil {
			m.jump(q, d)
			return
		}
	}
	m.showReview()
}
