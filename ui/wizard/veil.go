package wizard

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// veil is text whose end may be a password. That end is neither drawn nor answered until the user
// moves on. It is edited only from the right, so that no key can shift a part of it into the open.
type veil struct{ shown, hidden string }

// drawVeil reports whether the text in the box has an end to hide. One that was accepted before is none.
func (f *form) drawVeil() bool {
	shown, hidden, cut := f.focus.Conceal(f.box.text)
	if _, accepted, _ := f.focus.Conceal(f.iv.Typed(f.focus.Key)); !cut || hidden != "" && hidden == accepted {
		return false
	}
	f.veil, f.judged = &veil{shown, hidden}, false
	f.answer(shown)
	f.maskBox()
	return true
}

func (f *form) maskBox() {
	f.box = newTextbox(f.veil.shown+strings.Repeat("*", utf8.RuneCountInString(f.veil.hidden)), f.box.width)
}

func (f *form) editVeiled(msg tea.Msg) {
	switch v := f.veil; {
	case pressed(msg, keys.clear):
		f.dropVeil("")
	case pressed(msg, keys.erase) && v.hidden == "":
		f.dropVeil(strings.TrimSuffix(v.shown, ":"))
	case pressed(msg, keys.erase):
		_, last := utf8.DecodeLastRuneInString(v.hidden)
		v.hidden = v.hidden[:len(v.hidden)-last]
		f.maskBox()
	default:
		v.hidden += typed(msg)
		f.maskBox()
	}
}

// dropVeil answers, and shows what the interview has kept of the answer.
func (f *form) dropVeil(answer string) {
	f.veil = nil
	f.answer(answer)
	f.box = newTextbox(f.iv.Typed(f.focus.Key), f.box.width)
}
