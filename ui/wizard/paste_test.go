package wizard

import (
	"os"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func asPeopleCopyIt(text string) map[string]string {
	return map[string]string{
		"line end":        text + "\n",
		"CRLF and spaces": " \t" + text + " \r\n",
		"BOM":             "\ufeff " + text + "\r",
		"colours":         "\x1b[1;32m" + text + "\x1b[0m\x1b[K",
		"link":            "\x1b]8;;https://example.org\x1b\\" + text + "\x1b]8;;\x1b\\",
		"web page":        "\u00a0\u202a" + text[:1] + "\u200b" + text[1:] + "\u202c",
	}
}

func TestAPastedAnswerIsAsIfTyped(t *testing.T) {
	for name, text := range asPeopleCopyIt("pay") {
		t.Run(name, func(t *testing.T) {
			newDriver(t, true).start().press("enter").send(tea.PasteMsg{Content: text}).press("ments enter").hasDrafts("payments")
		})
	}
	t.Run("as keys", func(t *testing.T) {
		newDriver(t, true).start().press("enter \ufeffpay\u200bments enter").hasDrafts("payments")
	})
}

func TestAPastedSecretIsAsIfTyped(t *testing.T) {
	d := newDriver(t, true).startAt("identity", aro()).press("down enter")
	d.send(tea.PasteMsg{Content: asPeopleCopyIt(clientID)["web page"]}).press("enter")
	created := d.send(tea.PasteMsg{Content: asPeopleCopyIt(secret)["BOM"]}).press("enter enter enter").creates().Azure.ServicePrincipal
	if text, err := os.ReadFile(created.ClientSecret.File); err != nil || string(text) != secret || created.ClientID != clientID {
		t.Errorf("the file holds %q, %v, for %+v", text, err, created)
	}
}

func TestPastedLinesBecomeOneWhateverTheirEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		if got := pasted("a=b," + end + "c=d" + end); got != "a=b, c=d" {
			t.Errorf("%q: got %q", end, got)
		}
	}
}

func TestANameThatIsAPathNamesNoDraft(t *testing.T) {
	d := newDriver(t, true).start().press("enter").send(tea.PasteMsg{Content: "../pay"}).press("enter").sees("not a valid name")
	d.press("ctrl+c").hasDrafts("demo")
	if entries, err := os.ReadDir(d.options.Home.Dir()); len(entries) != 1 {
		t.Errorf("the home has %v, %v", entries, err)
	}
}
