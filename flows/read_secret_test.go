package flows

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func savedForms(t *testing.T, text string) map[string]string {
	windows := strings.ReplaceAll(text+"\n", "\n", "\r\n")
	forms := map[string]string{"clean": text, "line end": text + "\n", "CRLF": windows,
		"BOM": "\ufeff" + windows, "spaces": "\n \t" + text + "\u00a0 \n\n"}
	for name, order := range map[string]unicode.Endianness{"PowerShell": unicode.LittleEndian, "big-endian": unicode.BigEndian} {
		var err error
		if forms[name], err = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows); err != nil {
			t.Fatal(err)
		}
	}
	return forms
}

func TestSecretIsReadInEveryCommonEncoding(t *testing.T) {
	const want = "hunter2 é#"
	t.Setenv("SECRET", "\ufeff"+want+"\r")
	places := map[string]spec.Secret{"variable": {Env: "SECRET"}}
	for name, text := range savedForms(t, want) {
		places[name] = spec.Secret{File: saved(t, text)}
	}
	for name, from := range places {
		if got, err := ReadSecret(from); err != nil || got.Reveal() != want {
			t.Errorf("%s: got %q, %v", name, got.Reveal(), err)
		}
	}
}

func TestASecretThatCannotBeReadIsRefusedAndNotQuoted(t *testing.T) {
	for path, want := range map[string]string{
		saved(t, "\ufeff\r\n"):                           "is empty",
		saved(t, "hunter2\xe9"):                          "is not UTF-8 text",
		saved(t, "h\x00u\x00"):                           "is not UTF-8 text",
		saved(t, strings.Repeat("hunter2!", 1<<17)+"\n"): "is larger than 1 MiB",
		t.TempDir():                                      "its file cannot be read",
		"hunter2":                                        "its file does not exist",
		strings.Repeat("hunter2", 100):                   "its file ",
	} {
		_, err := ReadSecret(spec.Secret{File: path})
		if !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
