package preview

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

var bind, hint = widget.Bind, widget.Hint

var keys = struct {
	nextFormat, previousFormat, numbered, nextFile, previousFile key.Binding
	save, enter, notes, source, help, back, cancel, yes, no      key.Binding
}{
	nextFormat:     bind("tab", "Next format; shift+tab goes back, and 1 to 4 select a format", "tab"),
	previousFormat: bind("shift+tab", "", "shift+tab"),
	numbered:       bind("1-4", "", "1", "2", "3", "4"),
	nextFile:       bind("←→", "Previous or next file", "right", "l"),
	previousFile:   bind("←", "", "left", "h"),
	save:           bind("s", "Save all the files of this format in a folder", "s", "ctrl+s"),
	enter:          bind("enter", "", "enter", "ctrl+j"),
	notes:          bind("n", "Show or hide all the notes", "n"),
	source:         bind("a", "Switch between importing what exists and creating from scratch", "a"),
	help:           bind("f1", "Show or hide this help", "f1", "?"),
	back:           bind("esc", "Go back", "esc", "alt+esc", "q"),
	cancel:         bind("esc", "", "esc", "alt+esc"),
	yes:            bind("y", "", "y", "Y"),
	no:             bind("n", "", "n", "N"),
}

func (v *View) helpLines(width int) []string {
	scroll := bind("↑↓", "Scroll; a long line continues after ↪")
	listed := []key.Binding{keys.nextFormat, keys.nextFile, scroll, widget.PageUp, widget.Top, keys.save, keys.notes}
	if len(v.sources) > 1 {
		listed = append(listed, keys.source)
	}
	return widget.KeyHelp(width, append(listed, keys.help, keys.back)...)
}

// hints lists the most important first.
func (v *View) hints() []string {
	switch {
	case v.saving != nil && v.saving.weakens:
		return []string{hint(keys.yes, "save it anyway"), hint(keys.no, "cancel")}
	case v.saving != nil && v.saving.taken != nil:
		return []string{hint(keys.yes, "replace"), hint(keys.no, "choose another folder")}
	case v.saving != nil:
		return []string{hint(keys.enter, "save"), hint(keys.cancel, "cancel"), hint(widget.EditDefault, "edit the default")}
	case v.aside != nil:
		return []string{hint(keys.back, "back"), hint(widget.Up, "scroll")}
	}
	hints := []string{hint(keys.nextFormat, "format"), hint(keys.back, "back"), hint(keys.help, "help")}
	if label := v.fixer(); label != "" {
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
	return append(hints, hint(widget.Up, "scroll"), "ctrl+c "+theme.Muted.Render("quit"))
}
