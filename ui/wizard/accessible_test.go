package wizard

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// listener hears the questions. It gives its answers in order, each at the first prompt that begins
// with what stands before its bar, and presses Enter at any other. When they run out, the input ends.
type listener struct {
	heard   strings.Builder
	answers []string
	line    []byte
	enters  int
}

func (l *listener) Read(p []byte) (int, error) {
	if len(l.line) == 0 {
		if l.enters++; len(l.answers) == 0 || l.enters > 200 {
			return 0, io.EOF
		}
		said := l.heard.String()
		l.line = []byte("\n")
		if prompt, answer, _ := strings.Cut(l.answers[0], "|"); strings.HasPrefix(said[strings.LastIndex(said, "\n")+1:], prompt) {
			l.line, l.answers = []byte(answer+"\n"), l.answers[1:]
		}
	}
	n := copy(p, l.line)
	l.line = l.line[n:]
	return n, nil
}

func (d *driver) runInLines(answers ...string) (Result, string, error) {
	l := &listener{answers: answers}
	result, err := RunAccessible(d.t.Context(), d.options, plain.Console{In: l, Out: &l.heard})
	return result, l.heard.String(), err
}

func (d *driver) createInLines(answers ...string) (spec.Spec, string) {
	d.t.Helper()
	result, heard, err := d.runInLines(append(answers, "Type yes|yes")...)
	if err != nil || result.Create == nil {
		d.t.Fatalf("%v after:\n%s", err, heard)
	}
	return result.Create.Resolved, heard
}

func TestAccessibleModeAndScreensGiveTheSameSpecForEveryProduct(t *testing.T) {
	for i, number := range strings.Fields("1 2 3 4 5 6") {
		got, heard := newDriver(t, true).createInLines("Product|" + number)
		d := newDriver(t, true).start().press(strings.Repeat("down ", i) + "enter")
		for range 40 {
			d.press("enter")
		}
		if want := d.m.result.Create.Resolved; !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		if pages := strings.Count(heard, "\nStep "); pages < 3 || pages > 8 {
			t.Errorf("there are %d pages before the review:\n%s", pages, heard)
		}
	}
}

func TestAccessibleModeSupportsBackAdvancedSettingsProfilesAndSecrets(t *testing.T) {
	const secret = "Marker-of-a-secret-1"
	d := newDriver(t, false)
	s, heard := d.createInLines("Name|first", "Region|<", "Name|pay", "Region|+", "Tags|team=sre",
		"Type a number to edit|add", "Name|internal", "Visibility|private", "Domain|internal.example.org", "Type a number to edit|remove 1",
		"Type add for a new provider|add", "Type (|git", "Type (|github", "Client id|abc", "Client secret|"+secret, "Who may log in|acme",
		"Type yes|2", "Tags|-")
	if s.Name != "pay" || len(s.Tags) > 0 || len(s.Ingress) != 2 || len(s.IdentityProviders) != 2 {
		t.Fatalf("the spec is %+v after:\n%s", s, heard)
	}
	for _, want := range []string{"Tags team=sre", "default cannot be removed", "Several match", "costs money"} {
		if !strings.Contains(heard, want) {
			t.Errorf("%q was not said in:\n%s", want, heard)
		}
	}
	stored, err := os.ReadFile(s.IdentityProviders[1].GitHub.ClientSecret.File)
	draft, _ := os.ReadFile(filepath.Join(d.options.Home.Dir(), "drafts", "pay.json"))
	if string(stored) != secret || strings.Contains(heard+string(draft), secret) {
		t.Errorf("%v; the file has %q, and the rest is:\n%s%s", err, stored, heard, draft)
	}
}

func TestInAccessibleModeAProblemBlocksTheYes(t *testing.T) {
	d := newDriver(t, true)
	d.problems = func(spec.Spec) spec.Problems {
		return spec.Problems{{Path: "version", Message: "is withdrawn", Fix: "choose another"}}
	}
	result, heard, err := d.runInLines("Type a step|yes")
	if !errors.Is(err, io.EOF) || result.Create != nil || result.Draft != "demo" ||
		!strings.Contains(heard, "Problem: OpenShift version, in step 2: is withdrawn") {
		t.Errorf("%v, %+v after:\n%s", err, result, heard)
	}
}

func TestAccessibleModeExportsWithoutCredentials(t *testing.T) {
	d, folder := newDriver(t, false), t.TempDir()
	d.options.ExportOnly = true
	if _, heard, err := d.runInLines("Type a step|export", "Type a number|1", "Folder|"+folder); err != nil ||
		len(d.saved) != 1 || d.saved[0].Folder != folder || len(d.previews) > 0 {
		t.Errorf("%v, %v after:\n%s", err, d.saved, heard)
	}
}

func TestTheAccessibleReviewRepeatsTheWarningsOnAnswers(t *testing.T) {
	d := newDriver(t, true)
	d.saveDraft(state.Draft{Name: "pay", Page: reviewPage, Answers: map[string]string{"version": "4.1.0"}})
	d.options.Draft = "pay"
	if _, heard := d.createInLines(); !strings.Contains(heard, "Warning: OpenShift version: removed") {
		t.Error(heard)
	}
}
