package yamlfile

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	notValid     = "not valid YAML or JSON"
	checkSyntax  = "check the indentation, colons, commas and quotes"
	quoteIt      = "put it in quotes"
	noBreakSpace = '\u00a0'
)

// lineEnds are all that the parser counts.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// explain names the cause behind the parser's error, in text whose lines end in LF.
// Those of its messages that quote the text are replaced.
func explain(text string, err error) *Error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Message: notValid, Fix: checkSyntax}
	}
	if cause.Stage == yaml.ReaderStage {
		return notText(text)
	}
	e := &Error{max(cause.Mark.Line, 1), max(cause.Mark.Column, 1), notValid + ": " + cause.Message, checkSyntax}
	says := func(words string) bool { return strings.Contains(cause.Message, words) }
	if says("max depth") {
		e.Message, e.Fix = tooDeep, checkTheFile
		return e
	}
	var faulty string
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > e.Line {
			break
		}
		// It cannot be seen, and the parser may stumble only on a later line.
		code, _, _ := strings.Cut(line, "#")
		if before, _, found := strings.Cut(code, string(noBreakSpace)); found {
			return &Error{number, utf8.RuneCountInString(before) + 1, "this is a no-break space, as in text from a web page", "type a plain space"}
		}
		faulty = strings.TrimLeft(line, " ")
	}
	switch stray := says("cannot start any token"); {
	// JSON may be indented with tabs, and then its fault is another.
	case says("tab character"), stray && strings.HasPrefix(faulty, "\t"):
		e.Message, e.Fix = "this line is indented with a tab", "indent with spaces"
	case strings.HasPrefix(faulty, "```"):
		e.Message, e.Fix = "this is a code fence, as in text from a Markdown page", "remove the lines that start with ```"
	case stray:
		e.Message, e.Fix = "a value cannot start with this character", quoteIt
	case says("unknown anchor"), strings.Contains(cause.ContextMsg, "an alias"):
		e.Message, e.Fix = "a value that starts with * is an alias, and this one has no anchor", quoteIt
	case says("YAML tag"):
		e.Message, e.Fix = "a value that starts with ! is a YAML tag", quoteIt
	case says("incompatible YAML document"):
		e.Message, e.Fix = "this %YAML directive names a version other than 1.1", "remove the line"
	case says("Unicode character escape"):
		e.Message, e.Fix = `a \u escape is not a whole character`, "write the character itself in place of a surrogate pair"
	}
	return e
}

// notText finds the place itself, since the parser gives only an offset in the saved bytes.
func notText(text string) *Error {
	e := &Error{Message: "the file is not readable as text", Fix: "save it as UTF-8, without control characters"}
	if i := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
		e.Line, e.Column = strings.Count(text[:i], "\n")+1, utf8.RuneCountInString(text[strings.LastIndex(text[:i], "\n")+1:i])+1
	}
	return e
}
