package wizard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/plain"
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
	var parts []string
	for _, action := range actions {
		if n := len(plain.ByAction(changes)[action]); n > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", n, action))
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
	actions = []provision.Action{provision.Create, provision.Update, provision.Delete}
	styles  = map[provision.Action]lipgloss.Style{provision.Create: theme.Good, provision.Update: theme.Warn, provision.Delete: theme.Bad}
)

func mark(action provision.Action) string {
	return "  " + styles[action].Render(plain.Marks[action]) + " "
}

// planPager shows the fields of an update, and with everyField those of a create too.
func planPager(changes []provision.Change, everyField bool) *pager {
	return &pager{heading: "Plan: " + totals(changes), lines: func(width int) []string {
		var lines []string
		names, groups := byGroup(changes)
		for _, name := range names {
			lines = append(lines, theme.Accent.Render(name))
			for _, change := range groups[name] {
				lines = append(lines, theme.Hang(mark(change.Action), change.Resource, theme.Plain, width)...)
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

// fieldTexts has a text for each field of an update, or one text for all fields of a create.
func fieldTexts(change provision.Change) (texts []string) {
	for _, field := range change.Fields {
		if change.Action == provision.Update {
			texts = append(texts, fieldLabel(field.Path)+": "+cmp.Or(field.From, "none")+" → "+cmp.Or(field.To, "none"))
		} else {
			texts = append(texts, field.Path+"="+field.To)
		}
	}
	if change.Action == provision.Update || texts == nil {
		return texts
	}
	return []string{strings.Join(texts, ", ")}
}

// fieldLabel names a changed field by its label in the wizard, if it is a declared key. A resource's path starts below
// the section of the spec that describes the resource, so a path that several sections have stays as it is.
func fieldLabel(path string) string {
	var labels []string
	for _, section := range []string{"", "aws.", "azure.", "pools[].", "ingress[]."} {
		if f := spec.FieldAt(section + path); f != nil && f.Label != "" {
			labels = append(labels, f.Label)
		}
	}
	if len(labels) == 1 || len(labels) > 1 && spec.FieldAt(path) != nil {
		return labels[0]
	}
	return path
}

func fieldLines(text string, width int) []string {
	return theme.Hang("      ", text, theme.Muted, width)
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
	return atMost(3, theme.Hang("  ? ", "Unmanaged, and not changed: "+strings.Join(names, ", "), theme.Muted, width), width)
}

// diff has the deletes last, where they stay visible next to the confirmation.
func diff(changes []provision.Change, width int) (lines []string) {
	to := plain.ByAction(changes)
	for _, change := range slices.Concat(to[provision.Create], to[provision.Update], to[provision.Delete]) {
		style := theme.Plain
		if change.Action == provision.Delete {
			style = theme.Bad
		}
		lead := mark(change.Action) + styles[change.Action].Render(string(change.Action)) + " "
		lines = append(lines, theme.Hang(lead, change.Resource, style, width)...)
		for _, text := range fieldTexts(change) {
			// A policy can fill the screen, and the pager has all of it.
			lines = append(lines, atMost(3, fieldLines(text, width), width)...)
		}
	}
	return lines
}
