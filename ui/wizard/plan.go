package wizard

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// byGroup keeps the groups in the order in which they first appear.
func byGroup(changes []provision.Change) (names []string, groups map[string][]provision.Change) {
	groups = map[string][]provision.Change{}
	for _, change := range changes {
		name := change.Group
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], change)
	}
	return names, groups
}

func totals(changes []provision.Change) string {
	counts := map[provision.Action]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	var parts []string
	for _, action := range []provision.Action{provision.Create, provision.Update, provision.Delete} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", counts[action], action))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to change")
}

func planSummary(changes []provision.Change) []string {
	parts := []string{totals(changes)}
	names, groups := byGroup(changes)
	for _, name := range names {
		parts = append(parts, theme.Muted.Render(fmt.Sprintf("%s %d", name, len(groups[name]))))
	}
	return parts
}

var (
	actionStyles = map[provision.Action]lipgloss.Style{provision.Create: theme.Good, provision.Update: theme.Warn, provision.Delete: theme.Bad}
	marks        = map[provision.Action]string{
		provision.Create: theme.Good.Render("+"), provision.Update: theme.Warn.Render("~"), provision.Delete: theme.Bad.Render("-"),
	}
)

// planPager shows the fields of an update, and with everyField those of a create too.
func planPager(changes []provision.Change, everyField bool) *pager {
	return &pager{heading: "Plan: " + totals(changes), lines: func(width int) []string {
		var lines []string
		names, groups := byGroup(changes)
		for _, name := range names {
			lines = append(lines, theme.Accent.Render(name))
			for _, change := range groups[name] {
				lines = append(lines, theme.Hang("  "+marks[change.Action]+" ", change.Resource, plain, width)...)
				if change.Action != provision.Update && !everyField {
					continue
				}
				for _, text := range fieldTexts(change) {
					lines = append(lines, fieldLines(text, width)...)
				}
			}
		}
		return lines
	}}
}

// fieldTexts has one for each field of an update, and one for all those of a create.
func fieldTexts(change provision.Change) (texts []string) {
	for _, field := range change.Fields {
		if change.Action == provision.Update {
			texts = append(texts, fmt.Sprintf("%s: %s → %s", field.Path, cmp.Or(field.From, "none"), cmp.Or(field.To, "none")))
		} else {
			texts = append(texts, field.Path+"="+field.To)
		}
	}
	if change.Action == provision.Update || texts == nil {
		return texts
	}
	return []string{strings.Join(texts, ", ")}
}

func fieldLines(text string, width int) []string {
	return theme.Hang("      ", text, theme.Muted, width)
}
