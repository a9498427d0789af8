package preview

import (
	"regexp"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// span is a part of a line. The spans of a line always add up to it.
type span struct {
	text  string
	style lipgloss.Style
}

// highlighter reads the lines of one file in order. It knows what the formats write, not the whole language.
type highlighter func(line string) []span

const quoted = `"(?:[^"\\]|\\.)*"`

var literal = regexp.MustCompile(`^(-?\d+(\.\d+)?|true|false|null)$`)

var (
	yamlLine  = regexp.MustCompile(`^( *(?:- +)*)(?:(` + quoted + `|[^\s"'#{\[].*?)(:(?: +|$)))?(.*)$`)
	yamlValue = regexp.MustCompile(`^((?:` + quoted + `|'[^']*')?.*?)((?:^| +)#.*)?$`)
	yamlBlock = regexp.MustCompile(`^[|>][-+\d]*$`)
)

func yamlHighlighter() highlighter {
	// block is the indent beyond which lines belong to a block of text, or negative.
	block := -1
	return func(line string) []span {
		if text := strings.TrimLeft(line, " "); block >= 0 && (text == "" || len(line)-len(text) > block) {
			return []span{{line, theme.Text}}
		}
		block = -1
		parts := yamlLine.FindStringSubmatch(line)
		lead, key, colon := parts[1], parts[2], parts[3]
		parts = yamlValue.FindStringSubmatch(parts[4])
		value := span{parts[1], theme.Text}
		switch {
		case yamlBlock.MatchString(value.text):
			value.style, block = theme.Plain, len(lead)
		case literal.MatchString(value.text):
			value.style = theme.Literal
		case value.text == "---", value.text == "{}", value.text == "[]":
			value.style = theme.Plain
		}
		return []span{{lead, theme.Plain}, {key, theme.Key}, {colon, theme.Plain}, value, {parts[2], theme.Comment}}
	}
}

var (
	// A string continues through the quotes of an interpolation, but $${ does not start an interpolation.
	hclToken     = regexp.MustCompile(`^(?:#.*|//.*|"(?:\\.|\$\$\{|\$\{[^}]*\}|[^"\\])*"|<<-?\w+$|\d+(?:\.\d+)?|[\pL_][-\pL\d_]*| +|.)`)
	hclAttribute = regexp.MustCompile(`^ *=( |$)`)
	hclLabels    = regexp.MustCompile(`^( +` + quoted + `)* +\{\}?$`)
)

func hclHighlighter() highlighter {
	// marker ends the heredoc that is open.
	marker := ""
	return func(line string) (spans []span) {
		if marker != "" {
			if strings.TrimSpace(line) == marker {
				marker = ""
			}
			return []span{{line, theme.Text}}
		}
		for rest, first := line, true; rest != ""; {
			token := span{hclToken.FindString(rest), theme.Plain}
			rest = rest[len(token.text):]
			switch text := token.text; {
			case text[0] == ' ':
			case text[0] == '#', strings.HasPrefix(text, "//"):
				token.style = theme.Comment
			case first && hclAttribute.MatchString(rest):
				token.style = theme.Key
			case first && len(text) > 1 && hclLabels.MatchString(rest):
				token.style = theme.Keyword
			case strings.HasPrefix(text, "<<"):
				token.style, marker = theme.Text, strings.TrimLeft(text, "<-")
			case text[0] == '"':
				token.style = theme.Text
			case literal.MatchString(text):
				token.style = theme.Literal
			}
			spans, first = append(spans, token), first && token.text[0] == ' '
		}
		return spans
	}
}
