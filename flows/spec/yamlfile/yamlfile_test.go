package yamlfile

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(text string) error {
	_, err := Read(strings.NewReader(text))
	return err
}

func TestErrorsHaveTheSameCauseAndPositionInEveryEncoding(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1":                   "line 2, column 1: this line is indented with a tab",
		"a:\n  b: 1\n\tc: 2":           "line 3, column 1: this line is indented with a tab",
		"a:\n  - b\n  \t- c":           "line 3, column 3: this line is indented with a tab",
		"{\n\t\"a\": 1\n\t\"b\": 2\n}": "line 3, column 5: not valid YAML or JSON: did not find expected ',' or '}'",
		"é:\u00a01\nb: 2":              "line 1, column 3: this is a no-break space",
		"a: 1\n---\nb: 2":              "line 3, column 1: a second document starts here",
		"```yaml\na: 1\n```":           "line 1, column 1: this is a code fence",
		"%YAML 1.2\n---\na: 1":         "line 1, column 1: this %YAML directive",
		"a: 1\nb: @hunter2":            "line 2, column 4: a value cannot start with this character; put it in quotes",
		"a: 1\nb: *hunter2":            "line 2, column 4: a value that starts with * is an alias",
		"a: 1\nb: [*.hunter2.org]":     "line 2, column 5: a value that starts with * is an alias",
		"a: 1\nb: !hunter2,c=d":        "line 2, column 12: a value that starts with ! is a YAML tag",
		"a: 1\né: \x1b[31mhunter2":     "line 2, column 4: the file is not readable as text",
		`a: "\ud83d\ude00"`:            "line 1, column 7: a \\u escape is not a whole character",
	} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{text, "\ufeff" + windows, wide, strings.ReplaceAll(text, "\n", "\r")} {
			if got := fmt.Sprint(read(saved)); !strings.HasPrefix(got, want) || strings.Contains(got, "hunter2") {
				t.Errorf("%q\ngot  %s\nwant %s", saved, got, want)
			}
		}
	}
}

func TestAnUnsupportedEncodingIsReportedAtItsFirstInvalidByte(t *testing.T) {
	for text, want := range map[string]string{"a: 1\n# caf\xe9\n": "line 2, column 6", "a\x00:\x00 \x001\x00": "line 1, column 2"} {
		if got := fmt.Sprint(read(text)); !strings.HasPrefix(got, want) || !strings.Contains(got, "save it as UTF-8") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func nested(open, end string, depth int) string {
	return strings.Repeat(open, depth) + "a" + strings.Repeat(end, depth)
}

// aliased returns a list of a value and the given number of aliases of it.
func aliased(value string, times int) string {
	return "- &a " + value + "\n" + strings.Repeat("- *a\n", times)
}

func TestAFileAtALimitIsRead(t *testing.T) {
	for name, text := range map[string]string{
		"size":     "a" + strings.Repeat(" ", maxSize-1),
		"brackets": nested("[", "]", maxDepth),
		"indents":  nested("- ", "", maxDepth),
		"values":   aliased("["+strings.Repeat("a,", 270)+"]", (maxValues-1)/271-1),
		"text":     aliased(strings.Repeat("a", 4096), maxText/4096-1),
	} {
		if err := read(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFileOverALimitIsRefusedInLittleMemory(t *testing.T) {
	laughs := "- &a0 [a]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{strings.Repeat(" ", maxSize+1), "the file is larger than 1 MiB"},
		{strings.Repeat(" ", 32*maxSize), "the file is larger than 1 MiB"},
		{nested("[", "]", maxDepth+1), tooDeep},
		{nested("{a: ", "}", 40_000), tooDeep},
		{nested("- ", "", 90_000), tooDeep},
		{strings.Repeat("- ", 60) + nested("[", "]", 60), tooDeep},
		{"&a [*a]", "line 1, column 5: this alias refers to itself"},
		{"a: &a {<<: *a}", "line 1, column 12: this alias refers to itself"},
		{"[" + strings.Repeat("a,", 500_000) + "]", "the file contains " + tooManyValues},
		{strings.Repeat("-\n", 500_000), "the file contains " + tooManyValues},
		{aliased("["+strings.Repeat("a,", 270)+"]", (maxValues-1)/271), "the file expands to " + tooManyValues},
		{laughs, "the file expands to " + tooManyValues},
		{aliased(strings.Repeat("a", 4096), maxText/4096), "the file expands to more than 4 MiB"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := read(c.text)
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; !strings.Contains(fmt.Sprint(err), c.want) || spent > 16<<20 {
			t.Errorf("%.20q: got %v in %d bytes, want %s", c.text, err, spent, c.want)
		}
	}
}
