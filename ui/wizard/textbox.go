package wizard

import (
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// textbox is a Huh input with no keys of its own for leaving it. The commands that
// it returns only blink the cursor, and are dropped so that an idle screen stays still.
type textbox struct {
	text   string
	width  int
	masked bool
	input  *huh.Input
}

func newTextbox(text string, width int) *textbox {
	t := &textbox{text: text}
	t.resize(width)
	return t
}

// resize makes the input anew, because it works out which part of a long text to show only when given the text.
func (t *textbox) resize(width int) {
	if width == t.width && t.input != nil {
		return
	}
	t.width, t.input = width, huh.NewInput()
	t.input.WithTheme(theme.Fields()).WithWidth(width).Focus()
	t.input.Value(&t.text)
}

func (t *textbox) press(msg tea.Msg) { t.input.Update(msg) }

func (t *textbox) view(placeholder string, width int) string {
	t.resize(width)
	if t.masked {
		t.input.EchoMode(huh.EchoModePassword)
	}
	return t.input.Placeholder(theme.Cut(placeholder, width-4)).View()
}
