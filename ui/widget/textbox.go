package widget

import (
	"cmp"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// EditDefault copies the placeholder into an empty TextBox.
var EditDefault = Bind("→", "Edit the grey default; typing replaces it", "right", "end")

// TextBox is a Huh input with no keys for leaving it. Huh's commands only blink the cursor, and are dropped so that
// an idle screen stays still.
type TextBox struct {
	Masked bool
	text   string
	width  int
	input  *huh.Input
}

// Text is the content.
func (t *TextBox) Text() string { return t.text }

// SetText replaces the content. It creates the input again, because an input chooses which part of a long text
// to show only when it is given the text.
func (t *TextBox) SetText(text string) {
	t.text, t.input = text, huh.NewInput()
	t.input.WithTheme(theme.Fields()).WithWidth(cmp.Or(t.width, 80)).Focus()
	t.input.Value(&t.text)
}

// Press handles a key or pasted text.
func (t *TextBox) Press(msg tea.Msg, placeholder string) {
	if t.text == "" && !t.Masked && Pressed(msg, EditDefault) {
		t.SetText(placeholder)
		return
	} else if t.input == nil {
		t.SetText("")
	}
	t.input.Update(msg)
}

// View draws the box.
func (t *TextBox) View(placeholder string, width int) string {
	if width != t.width || t.input == nil {
		t.width = width
		t.SetText(t.text)
	}
	if t.Masked {
		t.input.EchoMode(huh.EchoModePassword)
	}
	return t.input.Placeholder(theme.Cut(placeholder, width-4)).View()
}
