// Package search parses and evaluates the SQL-like language of OCM's search
// parameter. It imports only the standard library.
package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Record maps a dotted path to its values. A path through a list has several values, and a comparison is true if it is true
// for any of them. As with NULL in SQL, every comparison is false for a path without values.
type Record map[string][]string

// Query reports whether a record matches.
type Query func(Record) bool

// maxLength bounds the parser's recursion, and keeps a LIKE pattern within what regexp compiles.
const maxLength = 16 << 10

// Parse compiles text, refusing the fields that known does not accept.
// Blank text matches everything.
func Parse(text string, known func(field string) bool) (Query, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("the query is longer than %d bytes", maxLength)
	}
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 0 {
		return func(Record) bool { return true }, nil
	}
	p := &parser{tokens: tokens, known: known}
	query, err := p.or()
	if err != nil {
		return nil, err
	}
	if len(p.tokens) > 0 {
		return nil, p.expected("AND, OR or the end")
	}
	return query, nil
}

type token struct {
	text   string
	quoted bool
}

var (
	tokenPattern = regexp.MustCompile(`^(?:'(?:[^']|'')*'|!=|<>|[=(),]|[\w./-]+)`)
	bareValue    = regexp.MustCompile(`^(?:true|false|-?\d+(?:\.\d+)?)$`)
)

func scan(text string) ([]token, error) {
	var tokens []token
	for text = strings.TrimSpace(text); text != ""; {
		match := tokenPattern.FindString(text)
		switch {
		case match == "":
			return nil, fmt.Errorf("syntax error at %q", text)
		case match[0] == '\'':
			tokens = append(tokens, token{strings.ReplaceAll(match[1:len(match)-1], "''", "'"), true})
		default:
			tokens = append(tokens, token{text: match})
		}
		text = strings.TrimSpace(text[len(match):])
	}
	return tokens, nil
}

type parser struct {
	tokens []token
	known  func(string) bool
}

func (p *parser) take(word string) bool {
	if len(p.tokens) == 0 || p.tokens[0].quoted || !strings.EqualFold(p.tokens[0].text, word) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expected(what string) error {
	if len(p.tokens) == 0 {
		return fmt.Errorf("syntax error: expected %s at the end", what)
	}
	return fmt.Errorf("syntax error: expected %s at %q", what, p.tokens[0].text)
}

func (p *parser) or() (Query, error) {
	left, err := p.and()
	if err != nil || !p.take("or") {
		return left, err
	}
	right, err := p.or()
	return func(r Record) bool { return left(r) || right(r) }, err
}

func (p *parser) and() (Query, error) {
	left, err := p.term()
	if err != nil || !p.take("and") {
		return left, err
	}
	right, err := p.and()
	return func(r Record) bool { return left(r) && right(r) }, err
}

func (p *parser) term() (Query, error) {
	if p.take("(") {
		inner, err := p.or()
		if err == nil && !p.take(")") {
			err = p.expected("')'")
		}
		return inner, err
	}
	if len(p.tokens) == 0 || p.tokens[0].quoted {
		return nil, p.expected("a field")
	}
	field := p.tokens[0].text
	if !p.known(field) {
		return nil, fmt.Errorf("field '%s' is not supported", field)
	}
	p.tokens = p.tokens[1:]
	holds, err := p.comparison()
	return func(r Record) bool { return slices.ContainsFunc(r[field], holds) }, err
}

func (p *parser) comparison() (func(string) bool, error) {
	if equal := p.take("="); equal || p.take("!=") || p.take("<>") {
		want, err := p.value()
		return func(v string) bool { return (v == want) == equal }, err
	}
	negated := p.take("not")
	if exact := p.take("like"); exact || p.take("ilike") {
		pattern, err := p.value()
		re := likePattern(pattern, exact)
		return func(v string) bool { return re.MatchString(v) != negated }, err
	}
	if p.take("in") {
		set, err := p.values()
		return func(v string) bool { return slices.Contains(set, v) != negated }, err
	}
	return nil, p.expected("=, !=, LIKE or IN")
}

func (p *parser) value() (string, error) {
	if len(p.tokens) == 0 || !p.tokens[0].quoted && !bareValue.MatchString(p.tokens[0].text) {
		return "", p.expected("a quoted value")
	}
	value := p.tokens[0].text
	p.tokens = p.tokens[1:]
	return value, nil
}

func (p *parser) values() ([]string, error) {
	if !p.take("(") {
		return nil, p.expected("'('")
	}
	var set []string
	for {
		value, err := p.value()
		if err != nil {
			return nil, err
		}
		set = append(set, value)
		if p.take(")") {
			return set, nil
		}
		if !p.take(",") {
			return nil, p.expected("',' or ')'")
		}
	}
}

func likePattern(pattern string, matchCase bool) *regexp.Regexp {
	var re strings.Builder
	if !matchCase {
		re.WriteString("(?i)")
	}
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped || !strings.ContainsRune(`\%_`, r):
			re.WriteString(regexp.QuoteMeta(string(r)))
		case r == '%':
			re.WriteString(".*")
		case r == '_':
			re.WriteString(".")
		}
		escaped = !escaped && r == '\\'
	}
	return regexp.MustCompile("(?s)^" + re.String() + "$")
}
