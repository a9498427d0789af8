package wizard

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// explain is the help on a question, a paragraph to each part.
func explain(iv *questions.Interview, q *questions.Question) []string {
	paragraphs := []string{q.Explanation(), iv.Help(q)}
	if value := iv.Default(q); value != "" && iv.KindOf(q) == questions.Text {
		paragraphs = append(paragraphs, "The default is "+value+".")
	}
	return slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
}

// helpPager begins with the question that has the focus, if one has.
func (m *model) helpPager() *pager {
	keys := keysPager(m.editing())
	f, onForm := m.screen.(*form)
	if !onForm {
		return keys
	}
	return &pager{heading: "Help: " + f.focus.Label, lines: func(width int) (lines []string) {
		for _, text := range explain(f.iv, f.focus) {
			lines = append(append(lines, theme.Hang("", text, plain, width)...), "")
		}
		return slices.Concat(lines, []string{theme.Strong.Render(keys.heading)}, keys.lines(width))
	}}
}
