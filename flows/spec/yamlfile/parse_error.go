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

// lineEnds converts every line ending that the parser recognizes to LF.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// explain converts a parser error to an Error that names the cause. Lines in text must end in LF. Parser messages that quote
// the text are replaced, because the text may be secret.
func explain(text string, err error) *Error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Message: notValid, Fix: checkSyntax}
	}
	if cause.Stage == yaml.ReaderStage {
		return notText(text)
	}
	e := &Error{max(cause.Mark.Line, 1), max(cause.Mark.Column, 1), notValid + ": " + cause.Message, checkSyntax}
	mentions := func(words string) bool { return strings.Contains(cause.Message, words) }
	if mentions("max depth") {
		e.Message, e.Fix = tooDeep, checkTheFile
		return e
	}
	var faulty string
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > e.Line {
			break
		}
		// A no-break space is invisible, and the parser may fail only on a later line.
		code, _, _ := strings.Cut(line, "#")
		if before, _, found := strings.Cut(code, string(noBreakSpace)); found {
			column := utf8.RuneCountInString(before) + 1
			return &Error{number, column, "this is a no-break space, probably copied from a web page", "replace it with a plain space"}
		}
		faulty = strings.TrimLeft(line, " ")
	}
	switch badStart := mentions("cannot start any token"); {
	// JSON may be indented with tabs, so a tab is the cause only for these two errors.
	case mentions("tab character"), badStart && strings.HasPrefix(faulty, "\t"):
		e.Message, e.Fix = "this line is indented with a tab", "indent with spaces"
	case strings.HasPrefix(faulty, "```"):
		e.Message, e.Fix = "this is a code fence, probably copied from a Markdown page", "remove the lines that start with ```"
	case badStart:
		e.Message, e.Fix = "a value cannot start with this character", quoteIt
	case mentions("unknown anchor"), strings.Contains(cause.ContextMsg, "an alias"):
		e.Message, e.Fix = "a value that starts with * is an alias, and this one has no anchor", quoteIt
	case mentions("YAML tag"):
		e.Message, e.Fix = "a value that starts with ! is a YAML tag", quoteIt
	case mentions("incompatible YAML document"):
		e.Message, e.Fix = "this %YAML directive names a version other than 1.1", "remove the line"
	case mentions("Unicode character escape"):
		e.Message, e.Fix = `a \u escape is not a whole character`, "write the character itself in place of a surrogate pair"
	}
	return e
}

// notText locates the unreadable character itself, because the parser reports only a byte offset in the original encoding.
func notText(text string) *Error {
	e := &Error{Message: "the file is not readable as text", Fix: "save it as UTF-8, without control characters"}
	unreadable := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' }
	if i := strings.IndexFunc(text, unreadable); i >= 0 {
		e.Line, e.Column = strings.Count(text[:i], "\n")+1, utf8.RuneCountInString(text[strings.LastIndex(text[:i], "\n")+1:i])+1
	}
	return e
}
