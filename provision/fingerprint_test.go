package provision_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision"
)

func TestAFingerprintFindsASecretThatItDoesNotStore(t *testing.T) {
	const long = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"
	prints := []provision.Fingerprint{
		provision.NewFingerprint("key", "$SHORT", `p@ss <w>"ord`),
		provision.NewFingerprint("key", "$LONG", long),
		provision.NewFingerprint("key", "pull.json", `{"auths": {"quay.io": {"auth": "bWU6aHVudGVyMg=="}}}`),
	}
	if stored, _ := json.Marshal(prints); strings.Contains(string(stored), long[:8]) || strings.Contains(string(stored), "hunter") {
		t.Errorf("the fingerprints are %s", stored)
	}
	var r provision.Redactor
	r.Recognize("key", prints)
	for text, want := range map[string]string{
		"arn:aws:iam::123456789012:role/ManagedOpenShift-Installer-Role is denied": "",
		`bad: p@ss <w>"ord.`:                 "bad: [redacted].",
		"secret=p%40ss+%3Cw%3E%22ord&x":      "secret=[redacted]&x",
		"whole: " + long + ".":               "whole: [redacted].",
		"cut: " + long[7:30] + "...":         "cut: [possibly part of $LONG]...",
		"login bWU6aHVudGVyMg== has hunter2": "login [redacted] has [redacted]",
	} {
		if want == "" {
			want = text
		}
		if got := r.Quote(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestRedactingTwiceChangesNothing(t *testing.T) {
	var r provision.Redactor
	r.Conceal("act")
	if got := r.Redact(r.Redact("an act")); got != "an [redacted]" {
		t.Error(got)
	}
}

func TestAStreamRedactsStepsAndSaysOnceThatALogIsWithheld(t *testing.T) {
	var r provision.Redactor
	r.Conceal("hunter2")
	r.Withhold("[withheld]")
	events := provision.NewStream()
	events.Hide(&r)
	events.Emit(provision.Event{Type: provision.Logged, Line: "one"})
	events.Emit(provision.Event{Type: provision.Logged, Line: "two"})
	events.Emit(provision.Event{Type: provision.StepChanged, Step: &provision.Step{Detail: " has hunter2"}})
	events.Close()
	var got string
	for event := range events.Events() {
		if got += event.Line; event.Step != nil {
			got += event.Step.Detail
		}
	}
	if got != "[withheld] has [redacted]" {
		t.Error(got)
	}
}
