package preview

import (
	"charm.land/bubbles/v2/key"

	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

var bind, pressed, hint, hintIf = widget.Bind, widget.Pressed, widget.Hint, widget.HintIf

var (
	keyNextFormat     = bind("tab", "Next format; shift+tab goes back, and 1 to 4 select a format", "tab")
	keyPreviousFormat = bind("shift+tab", "", "shift+tab")
	keyNumbered       = bind("1-4", "", "1", "2", "3", "4")
	keyNextFile       = bind("←→", "Previous or next file", "right", "l")
	keyPreviousFile   = bind("←", "", "left", "h")
	keySave           = bind("s", "Save all the files of this format in a folder", "s", "ctrl+s")
	keyEnter          = bind("enter", "", "enter", "ctrl+j")
	keyNotes          = bind("n", "Show or hide all the notes", "n")
	keySource         = bind("a", "Switch between importing what exists and creating from scratch", "a")
	keyHelp           = bind("f1", "Show or hide this help", "f1", "?")
	keyBack           = bind("esc", "Go back", "esc", "alt+esc", "q")
	keyCancel         = bind("esc", "", "esc", "alt+esc")
	keyYes            = bind("y", "", "y", "Y")
	keyNo             = bind("n", "", "n", "N")
)

func (v *View) helpLines(width int) []string {
	scroll := bind("↑↓", "Scroll; a long line continues after ↪")
	listed := []key.Binding{keyNextFormat, keyNextFile, scroll, widget.PageUp, widget.Top, keySave, keyNotes}
	if len(v.sources) > 1 {
		listed = append(listed, keySource)
	}
	return widget.KeyHelp(width, append(listed, keyHelp, keyBack)...)
}

// hints lists the most important first.
func (v *View) hints() []string {
	switch {
	case v.saving != nil && v.saving.weakens:
		return []string{hint(keyYes, "save it anyway"), hint(keyNo, "cancel")}
	case v.saving != nil && v.saving.conflict != nil:
		return []string{hint(keyYes, "replace"), hint(keyNo, "choose another folder")}
	case v.saving != nil:
		return []string{hint(keyEnter, "save"), hint(keyCancel, "cancel"), hint(widget.EditDefault, "edit the default")}
	case v.aside != nil:
		return []string{hint(keyBack, "back"), hint(widget.Up, "scroll")}
	}
	first := hintIf(len(v.bundle.Files) > 0, keySave, "save")
	if label := v.fixer(); label != "" {
		first = hint(keyEnter, "change "+label)
	}
	return []string{
		first, hint(keyNextFormat, "format"), hint(keyBack, "back"), hint(keyHelp, "help"),
		hintIf(len(v.sources) > 1, keySource, v.sources[(v.source+1)%len(v.sources)].Key),
		hintIf(len(v.bundle.Files) > 1, keyNextFile, "file"),
		hint(widget.Up, "scroll"), "ctrl+c " + theme.Muted.Render("quit"),
	}
}
