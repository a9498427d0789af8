package wizard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// pages stand for the answers in an edit, which leaves the room to the diff.
func (r *review) pages(s *sheet) {
	var parts []string
	pages, focused := r.iv.Pages(), false
	for _, page := range pages {
		name, style := page.Name, plain
		if r.iv.Touched(page) {
			name, style = name+" (edited)", theme.Strong
		}
		if page.ID == r.focus {
			style, focused = theme.Focus.Reverse(true), true
		}
		parts = append(parts, style.Render(name))
	}
	row := len(s.lines)
	for i, line := range s.flow("Pages", focused, parts) {
		s.targets = append(s.targets, target{id: pages[i].ID, page: pages[i], row: row, first: line, end: line + 1})
	}
}

// settled reports whether a yes would do nothing at all, not even store another spec.
func (r *review) settled(preview *flows.Preview) bool {
	return r.m.editing() && len(preview.Changes) == 0 && !r.m.options.Edit.Unfinished && !r.iv.Edited()
}

func (r *review) editConfirmation(preview *flows.Preview, width int) []string {
	name := r.m.editedName()
	if r.settled(preview) {
		return append(theme.Hang("", "Nothing differs: "+name+" is as its spec says.", plain, width), theme.Focus.Render("Press enter to leave"))
	}
	var lines []string
	switch deletes := deletions(preview.Changes); {
	case len(deletes) > 0:
		text := fmt.Sprintf("This deletes %s, for good: %s", count(len(deletes), "resource"), strings.Join(deletes, ", "))
		lines = atMost(2, theme.Hang("", provision.Printable(text), theme.Bad, width), width)
	case len(preview.Changes) > 0:
	case r.m.options.Edit.Unfinished:
		lines = theme.Hang("", "Nothing differs, but the last apply did not finish. This goes on with it.", plain, width)
	default:
		lines = theme.Hang("", "Nothing differs in the cloud. This only stores the changed spec.", plain, width)
	}
	if r.m.options.Sandbox {
		return append(lines, theme.Focus.Render(theme.Cut("Press enter to apply this to "+name, width)))
	}
	lines = append(lines, theme.Hang("", fmt.Sprintf("Change %s in %s?", name, r.where(preview)), theme.Strong, width)...)
	return append(lines, r.prompt("apply", "applies"))
}

func deletions(changes []provision.Change) (resources []string) {
	for _, change := range changes {
		if change.Action == provision.Delete {
			resources = append(resources, change.Resource)
		}
	}
	return resources
}

// leftAlone names what the spec does not describe. The wizard never prunes.
func leftAlone(unmanaged []provision.Unmanaged, width int) []string {
	if len(unmanaged) == 0 {
		return nil
	}
	names := make([]string, len(unmanaged))
	for i, u := range unmanaged {
		names[i] = u.Resource
	}
	return atMost(3, theme.Hang("  ? ", "Unmanaged, and left alone: "+strings.Join(names, ", "), theme.Muted, width), width)
}

// diff has the deletes last, where they stay in sight of the confirmation.
func diff(changes []provision.Change, width int) (lines []string) {
	order := []provision.Action{provision.Create, provision.Update, provision.Delete}
	for _, change := range slices.SortedStableFunc(slices.Values(changes), func(a, b provision.Change) int {
		return slices.Index(order, a.Action) - slices.Index(order, b.Action)
	}) {
		style := plain
		if change.Action == provision.Delete {
			style = theme.Bad
		}
		lead := "  " + marks[change.Action] + " " + actionStyles[change.Action].Render(string(change.Action)) + " "
		lines = append(lines, theme.Hang(lead, provision.Printable(change.Resource), style, width)...)
		for _, text := range fieldTexts(change) {
			// A policy can fill the screen, and the pager has all of it.
			lines = append(lines, atMost(3, fieldLines(text, width), width)...)
		}
	}
	return lines
}
