package preview

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

func bind(label, help string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, help))
}

var keys = struct {
	nextFormat, previousFormat, numbered, nextFile, previousFile  key.Binding
	up, down, pageUp, pageDown, top, bottom                       key.Binding
	save, enter, edit, notes, source, help, back, cancel, yes, no key.Binding
}{
	nextFormat:     bind("tab", "Next format; shift+tab goes back, and 1 to 4 go straight to one", "tab"),
	previousFormat: bind("shift+tab", "", "shift+tab"),
	numbered:       bind("1-4", "", "1", "2", "3", "4"),
	nextFile:       bind("←→", "Previous or next file", "right", "l"),
	previousFile:   bind("←", "", "left", "h"),
	up:             bind("↑↓", "Scroll; a long line goes on after ↪", "up", "k"),
	down:           bind("↓", "", "down", "j"),
	pageUp:         bind("pgup pgdn", "Move a screen at a time", "pgup", "b"),
	pageDown:       bind("pgdn", "", "pgdown", "space"),
	top:            bind("home end", "First or last line", "home", "g"),
	bottom:         bind("end", "", "end", "G"),
	save:           bind("s", "Save all the files of this format in a folder", "s", "ctrl+s"),
	enter:          bind("enter", "", "enter", "ctrl+j"),
	edit:           bind("→", "", "right", "end"),
	notes:          bind("n", "Show or hide all the notes", "n"),
	source:         bind("a", "Describe it to be made anew, or as it exists", "a"),
	help:           bind("f1", "Show or hide this help", "f1", "?"),
	back:           bind("esc", "Go back", "esc", "alt+esc", "q"),
	cancel:         bind("esc", "", "esc", "alt+esc"),
	yes:            bind("y", "", "y", "Y"),
	no:             bind("n", "", "n", "N"),
}

func (v *View) helpLines(width int) []string {
	listed := []key.Binding{keys.nextFormat, keys.nextFile, keys.up, keys.pageUp, keys.top, keys.save, keys.notes}
	if len(v.sources) > 1 {
		listed = append(listed, keys.source)
	}
	var lines []string
	for _, b := range append(listed, keys.help, keys.back) {
		lines = append(lines, theme.Hang(theme.Accent.Render(theme.Pad(b.Help().Key, 11)), b.Help().Desc, theme.Plain, width)...)
	}
	return lines
}

func hint(b key.Binding, does string) string { return b.Help().Key + " " + theme.Muted.Render(does) }

// hints come in the order of their worth.
func (v *View) hints() []string {
	switch {
	case v.saving != nil && v.saving.weakens:
		return []string{hint(keys.yes, "save it anyway"), hint(keys.no, "cancel")}
	case v.saving != nil && v.saving.taken != nil:
		return []string{hint(keys.yes, "replace"), hint(keys.no, "choose another folder")}
	case v.saving != nil:
		return []string{hint(keys.enter, "save"), hint(keys.cancel, "cancel"), hint(keys.edit, "edit the default")}
	case v.aside != nil:
		return []string{hint(keys.back, "back"), hint(keys.up, "scroll")}
	}
	hints := []string{hint(keys.nextFormat, "format"), hint(keys.back, "back"), hint(keys.help, "help")}
	if label := v.mender(); label != "" {
		hints = slices.Insert(hints, 0, hint(keys.enter, "change "+label))
	} else if len(v.bundle.Files) > 0 {
		hints = slices.Insert(hints, 0, hint(keys.save, "save"))
	}
	if len(v.sources) > 1 {
		hints = append(hints, hint(keys.source, v.sources[(v.source+1)%len(v.sources)].Key))
	}
	if len(v.bundle.Files) > 1 {
		hints = append(hints, hint(keys.nextFile, "file"))
	}
	return append(hints, hint(keys.up, "scroll"), "ctrl+c "+theme.Muted.Render("quit"))
}

func (v *View) footer(width int) string {
	hints := v.hints()
	for len(hints) > 1 && lipgloss.Width(strings.Join(hints, theme.Dot)) > width {
		hints = hints[:len(hints)-1]
	}
	return strings.Join(hints, theme.Dot)
}
