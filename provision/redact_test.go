package provision_test

import (
	"testing"

	"github.com/shiftwiz/shiftwiz/provision"
)

func TestASecretIsRedactedHoweverItIsQuoted(t *testing.T) {
	const key = "MIIJKQIBAAKCAgEAq1w2e3r4t5y6u7i8o9p0\nZxCvBnMaSdFgHjKlQwErTyUiOp1234567890"
	var r provision.Redactor
	r.Conceal("", `p@ss <w>"ord`, "hunter", "hunter2", key)
	for text, want := range map[string]string{
		"nothing of the kind":                        "nothing of the kind",
		`bad: p@ss <w>"ord.`:                         "bad: [redacted].",
		`{"a":"p@ss \u003cw\u003e\"ord"}`:            `{"a":"[redacted]"}`,
		"http://u:p%40ss%20%3Cw%3E%22ord@proxy":      "http://u:[redacted]@proxy",
		"secret=p%40ss+%3Cw%3E%22ord&x":              "secret=[redacted]&x",
		"hunter2 and hunter":                         "[redacted] and [redacted]",
		"in base 64, aHVudGVyMg==":                   "in base 64, [redacted]==",
		"cut: " + key[:25] + "...":                   "cut: [redacted]...",
		"wrapped: " + key[:36] + " <br> " + key[37:]: "wrapped: [redacted] <br> [redacted]",
	} {
		if got := r.Redact(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
