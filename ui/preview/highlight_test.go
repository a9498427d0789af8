package preview

import (
	"regexp"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// marked writes each styled span as its style's letter and its text in angle brackets.
func marked(highlight highlighter, text string) string {
	styles := map[string]lipgloss.Style{"B": theme.Keyword, "K": theme.Key, "T": theme.Text, "L": theme.Literal, "C": theme.Comment}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		var out strings.Builder
		for _, s := range highlight(line) {
			part := s.text
			for letter, style := range styles {
				if s.text != "" && style.Render("x") == s.style.Render("x") {
					part = letter + "‹" + s.text + "›"
				}
			}
			out.WriteString(part)
		}
		lines = append(lines, out.String())
	}
	return strings.Join(lines, "\n")
}

var marks = regexp.MustCompile("[BKTLC]‹|›")

func TestHighlighting(t *testing.T) {
	for _, tc := range []struct {
		language func() highlighter
		want     string
	}{
		{yamlHighlighter, "C‹# a: b›\n---\n  - K‹name›: T‹pay›C‹ # why›\nK‹replicas›: L‹3›"},
		{yamlHighlighter, `K‹"a: b"›: T‹"no # comment"›` + "\n- T‹https://example.org/#top›\nK‹version›: T‹4.20.3›"},
		{yamlHighlighter, "K‹config›: |\nT‹  a: 1›\nK‹next›: L‹true›"},
		{hclHighlighter, `B‹resource› T‹"aws_vpc"› T‹"this"› {` +
			"\n  K‹count› = L‹2› C‹# why›\n  K‹id› = aws_vpc.s3.id\n}"},
		{hclHighlighter, `K‹a› = T‹"${f("#")}"›` + "\n" + `K‹"b c"› = [T‹"$${"›, T‹"}"›, L‹null›]`},
		{hclHighlighter, "K‹a› = T‹<<-EOT›\nT‹  b = 1›\nT‹EOT›\nK‹c› = L‹1›"},
	} {
		if got := marked(tc.language(), marks.ReplaceAllString(tc.want, "")); got != tc.want {
			t.Errorf("got:\n%s\nwant:\n%s", got, tc.want)
		}
	}
}

func TestHighlightingAndFoldingLoseNoText(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		line, width := rapid.StringMatching(`[-a1 :#"'\\${}<|=界]{0,80}`).Draw(r, "line"), rapid.IntRange(10, 40).Draw(r, "width")
		for _, highlight := range []highlighter{yamlHighlighter(), hclHighlighter()} {
			rows := fold(highlight(line), width)
			if ansi.Strip(strings.Join(rows, "")) != line || lipgloss.Width(strings.Join(rows, "\n")) > width {
				r.Fatalf("%q", rows)
			}
		}
	})
}
