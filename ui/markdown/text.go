package markdown

import (
	"strings"
	"unicode"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Backslashes do not stop GitHub from turning text into mentions, references to issues, emoji or math. Only code does.
// Every text that this package has not written itself therefore goes through code, cell or fenced.

// oneLine also replaces the characters that reorder or break the text around them.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, provision.Printable(text))
}

// delimiter returns at least that many backticks, and more than the text has in a row.
func delimiter(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// longestDelimiter is below the 80 backticks from which GitHub's parser no longer recognizes a code span.
const longestDelimiter = 32

// withShortRuns splits the runs of backticks that no delimiter could enclose.
func withShortRuns(text string) string {
	run := strings.Repeat("`", longestDelimiter/2)
	return strings.ReplaceAll(text, run+"`", run+" `")
}

// code returns the text as a code span, or "" for a blank text.
func code(text string) string {
	if text = withShortRuns(strings.TrimSpace(oneLine(text))); text == "" {
		return ""
	}
	ticks := delimiter(text, 1)
	if len(ticks) > 1 {
		// The parser removes these spaces. Without them, a backtick at either end would join the delimiter.
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// cell is code for a table. A pipe ends a cell even inside code, and parsers disagree on one that follows a backslash.
func cell(text string) string { return code(strings.ReplaceAll(text, "|", "¦")) }

// fenced returns the lines as a block of code.
func fenced(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(withShortRuns(oneLine(line)) + "\n")
	}
	fence := delimiter(body.String(), 3)
	return fence + language + "\n" + body.String() + fence
}

// shortened removes the middle of a text that has more than that many bytes. The end of an error usually has its cause.
func shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2]+"…"+text[len(text)-most/2:], "")
}
