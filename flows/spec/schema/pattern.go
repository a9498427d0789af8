package schema

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// anyOf returns a pattern that matches any of the patterns, or "" if there are none.
func anyOf(patterns []*regexp.Regexp, optional bool) string {
	if len(patterns) == 0 {
		return ""
	}
	texts := make([]string, len(patterns))
	for i, p := range patterns {
		texts[i] = portable(p.String())
	}
	return orEmpty(strings.Join(texts, "|"), optional)
}

func orEmpty(pattern string, optional bool) string {
	if optional {
		return pattern + "|^$"
	}
	return pattern
}

// inAnyCase replaces the %s in a pattern with an alternation of the words, ignoring letter case.
func inAnyCase(frame string, words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = fold(regexp.QuoteMeta(word))
	}
	return fmt.Sprintf(frame, strings.Join(quoted, "|"))
}

// portable rewrites Go-only syntax, because JSON Schema patterns use JavaScript syntax. The two classes appear only inside
// negated classes, so limiting them to ASCII rejects no valid text.
func portable(pattern string) string {
	pattern = strings.NewReplacer(`\pC`, `\x00-\x1f\x7f`, `\s`, ` `).Replace(pattern)
	if rest, folds := strings.CutPrefix(pattern, "(?i)"); folds {
		return fold(rest)
	}
	return pattern
}

var (
	// cased matches an escape, a class or a letter.
	cased       = regexp.MustCompile(`\\.|\[(\\.|[^]\\])+]|[A-Za-z]`)
	letterRange = regexp.MustCompile(`[a-z]-[a-z]`)
)

// fold rewrites a pattern to ignore letter case without using a flag.
func fold(pattern string) string {
	return cased.ReplaceAllStringFunc(pattern, func(part string) string {
		switch first := rune(part[0]); first {
		case '\\':
			return part
		case '[':
			return letterRange.ReplaceAllStringFunc(part, func(span string) string { return span + strings.ToUpper(span) })
		default:
			return string([]rune{'[', unicode.ToUpper(first), unicode.ToLower(first), ']'})
		}
	})
}
