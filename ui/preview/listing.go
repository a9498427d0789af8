package preview

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// visible escapes the characters that could control a terminal or reorder a line. Dropping them would hide what the file contains.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// listing is a file in rows that fit: numbered, highlighted, and with long lines folded.
func listing(f export.File, width int) []string {
	lines := strings.Split(strings.TrimSuffix(f.Content, "\n"), "\n")
	digits := len(strconv.Itoa(len(lines)))
	highlight := yamlHighlighter()
	if filepath.Ext(f.Name) == ".tf" {
		highlight = hclHighlighter()
	}
	var rows []string
	for i, line := range lines {
		gutter := strconv.Itoa(i + 1)
		for _, row := range fold(highlight(visible(line)), width-digits-1) {
			rows, gutter = append(rows, theme.Muted.Render(fmt.Sprintf("%*s ", digits, gutter))+row), "↪"
		}
	}
	return rows
}

// fold breaks after a space where a word would fit the next row. It styles each row alone, so that any can be scrolled away.
func fold(spans []span, width int) []string {
	rows, room := []string{""}, width
	for _, s := range spans {
		for word := range strings.SplitAfterSeq(s.text, " ") {
			if needed := ansi.StringWidth(word); needed > room && needed <= width/2 {
				rows, room = append(rows, ""), width
			}
			for word != "" {
				head := ansi.Truncate(word, room, "")
				if room == width {
					// What is wider than a whole row is cut by the frame.
					head = cmp.Or(head, word)
				}
				rows[len(rows)-1] += s.style.Render(head)
				if word, room = word[len(head):], room-ansi.StringWidth(head); word != "" {
					rows, room = append(rows, ""), width
				}
			}
		}
	}
	return rows
}
