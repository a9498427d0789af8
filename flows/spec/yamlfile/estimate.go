package yamlfile

import "strings"

// These sizes were measured. Tokens and comments are stored in slices that are copied as they grow, so they count nearly twice.
const (
	nodeBytes    = 180
	tokenBytes   = 260
	commentBytes = 310
)

// cost is the memory that the parser would use. The parser cannot be stopped once it has begun to build nodes, so the cost
// must be known before it starts.
type cost struct {
	// values counts the keys and values as written, including empty ones.
	values int
	// bytes is the peak size of the nodes, the token queue and the comments together.
	bytes int
	// tagText bounds the text that %TAG directives add, since each tag gets a copy of its prefix.
	tagText int
}

// estimator splits text into tokens by YAML's rules, and keeps only counts. It leaves syntax errors to the parser.
type estimator struct {
	cost
	text          string
	at, lineStart int
	// indents are the open block collections.
	indents []indent
	// brackets are the open flow collections.
	brackets []bracket
	// keyColumn is the column where the current block key began, or -1.
	keyColumn int
	// commentColumn is the column of the last comment, or -1 if a token has followed it.
	commentColumn int
	// afterKey is set at the start of a value, where the next token cannot be a key.
	afterKey bool
	// queueLength is the number of queued tokens. While a token may still turn out to be a key, the parser queues everything
	// after it, up to the closing bracket. built is the number of values before the queue, which are already nodes.
	queueLength, built int
	// comments counts the comments, which the parser keeps until the end. Consecutive lines with the same indent count as one.
	comments             int
	tags, directiveBytes int
}

type indent struct {
	// column counts from 0.
	column int
	// explicit is set while a key that began with a question mark has no value yet.
	explicit bool
}

type bracket struct {
	mapping bool
	// queued is set if the collection, or an enclosing one, is in a position where it could be a key.
	queued bool
	// values is the number already counted for the current entry, which began on the line at lineStart.
	values, lineStart int
}

// estimate computes the cost of text whose lines end in LF.
func estimate(text string) cost {
	e := estimator{text: text, indents: []indent{{column: -1}}, keyColumn: -1, commentColumn: -1}
	for e.at < len(text) {
		switch rest := text[e.at:]; {
		case rest[0] == '\n':
			e.skip()
			if !e.inFlow() {
				e.keyColumn, e.afterKey = -1, false
			}
		case rest[0] == ' ', rest[0] == '\t':
			e.at++
		case e.column() == 0 && strings.HasPrefix(rest, "\ufeff"):
			e.at += len("\ufeff")
		case rest[0] == '#':
			if e.column() != e.commentColumn {
				e.comments, e.commentColumn = e.comments+1, e.column()
			}
			e.skipTo("\n")
		default:
			e.token()
			e.bytes, e.commentColumn = max(e.bytes, e.built*nodeBytes+e.queueLength*tokenBytes), -1
		}
	}
	e.bytes += e.comments * commentBytes
	e.tagText = min(e.directiveBytes, maxText/max(e.tags, 1)+1) * e.tags
	return e.cost
}

func (e *estimator) column() int { return e.at - e.lineStart }

func (e *estimator) indent() int { return e.indents[len(e.indents)-1].column }

func (e *estimator) inFlow() bool { return len(e.brackets) > 0 }

// followedBy reports whether the current byte is the last one, or is followed by one of the given bytes.
func (e *estimator) followedBy(bytes string) bool {
	return e.at+1 >= len(e.text) || strings.IndexByte(bytes, e.text[e.at+1]) >= 0
}

func (e *estimator) atMarker() bool {
	rest := e.text[e.at:]
	return e.column() == 0 && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) &&
		(len(rest) == 3 || strings.IndexByte(blanks, rest[3]) >= 0)
}

func (e *estimator) skip() {
	if e.at < len(e.text) {
		if e.at++; e.text[e.at-1] == '\n' {
			e.lineStart = e.at
		}
	}
}

func (e *estimator) skipTo(stops string) {
	for e.at < len(e.text) && strings.IndexByte(stops, e.text[e.at]) < 0 {
		e.skip()
	}
}

const (
	blanks   = " \t\n"
	flowEnds = ",[]{}"
)

func (e *estimator) token() {
	afterKey := e.afterKey
	e.queueLength, e.afterKey = e.queueLength+1, false
	for !e.inFlow() && e.indent() > e.column() {
		e.indents = e.indents[:len(e.indents)-1]
	}
	switch c := e.text[e.at]; {
	case c == '%' && e.column() == 0:
		from := e.at
		e.skipTo("\n")
		// The parser compares each directive with all before it.
		e.tags, e.directiveBytes = e.tags+1, e.directiveBytes+e.at-from
	case e.atMarker():
		e.indents, e.afterKey = e.indents[:1], true
		e.at += len("---")
	case c == ',', c == ']', c == '}':
		if last := len(e.brackets) - 1; last >= 0 && c == ',' {
			if e.brackets[last].values = 0; !e.brackets[last].queued {
				e.queueLength, e.built = 0, e.values
			}
		} else if last >= 0 {
			e.brackets = e.brackets[:last]
		}
		e.at++
	case strings.IndexByte("-?:", c) >= 0 && e.followedBy(blanks),
		c == ':' && e.inFlow() && e.brackets[len(e.brackets)-1].values > 0 && !e.afterColon():
		e.indicator(c)
		e.at++
	default:
		e.node(c, afterKey)
	}
}

// afterColon distinguishes a value that starts with a colon from the colon after a quoted key.
func (e *estimator) afterColon() bool {
	return strings.HasSuffix(strings.TrimRight(e.text[:e.at], blanks), ":") && !e.followedBy(flowEnds)
}

func (e *estimator) indicator(c byte) {
	if e.inFlow() {
		// The parser inserts an additional token before each key.
		e.queueLength++
		e.entry(true)
		e.afterKey = c == ':' && e.brackets[len(e.brackets)-1].lineStart == e.lineStart
		return
	}
	column := e.column()
	switch {
	case c == '-':
		e.values++
	case c == '?':
		e.values += 2
	case e.keyColumn >= 0:
		e.values, column, e.afterKey = e.values+2, e.keyColumn, true
	case column > e.indent() || !e.indents[len(e.indents)-1].explicit:
		e.values += 2
	}
	if column > e.indent() {
		e.indents = append(e.indents, indent{column: column})
	}
	if c != '-' {
		e.indents[len(e.indents)-1].explicit = c == '?'
	}
	e.keyColumn = -1
}

// entry counts the values of the current entry of a flow collection. A pair in a list is a mapping of its own.
func (e *estimator) entry(pair bool) {
	open, values := &e.brackets[len(e.brackets)-1], 1
	if open.mapping {
		values = 2
	} else if pair {
		values = 3
	}
	if open.values == 0 {
		open.lineStart = e.lineStart
	}
	if values > open.values {
		e.values, open.values = e.values+values-open.values, values
	}
}

// node skips a scalar, an alias, an anchor, a tag or an opening bracket.
func (e *estimator) node(c byte, afterKey bool) {
	if e.inFlow() {
		e.entry(false)
	} else if e.keyColumn < 0 {
		e.keyColumn, e.queueLength, e.built = e.column(), 1, e.values
	}
	switch {
	case (c == '[' || c == '{') && len(e.brackets) > maxDepth:
		// The parser stops here.
		e.at = len(e.text)
	case c == '[', c == '{':
		queued := !afterKey || e.inFlow() && e.brackets[len(e.brackets)-1].queued
		e.brackets = append(e.brackets, bracket{mapping: c == '{', queued: queued})
		e.at++
	case c == '!':
		e.tags, e.afterKey = e.tags+1, afterKey
		if e.followedBy("<") {
			e.skipTo(">")
		}
		e.skipTo(blanks + flowEnds)
	case c == '&', c == '*':
		e.afterKey = afterKey && c == '&'
		e.skipTo(blanks + flowEnds)
		// A name may have colons in it, but not at its end.
		e.at = len(strings.TrimRight(e.text[:e.at], ":"))
	case c == '"', c == '\'':
		e.quoted(c)
	case (c == '|' || c == '>') && !e.inFlow():
		e.blockScalar()
	default:
		e.plain()
	}
}

func (e *estimator) quoted(quote byte) {
	for e.at++; e.at < len(e.text); e.skip() {
		switch c := e.text[e.at]; {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(e.text[e.at:], "''"):
			e.at++
		case c == quote:
			e.at++
			return
		}
	}
}

func (e *estimator) plain() {
	for e.at++; e.at < len(e.text); e.skip() {
		c, before := e.text[e.at], e.text[e.at-1]
		if strings.IndexByte(blanks, c) >= 0 {
			if c == '\n' && !e.inFlow() {
				e.keyColumn = -1
			}
			continue
		}
		dedented := !e.inFlow() && e.column() <= e.indent()
		if dedented || e.atMarker() || c == '#' && strings.IndexByte(blanks, before) >= 0 || c == ':' && e.followedBy(blanks) ||
			e.inFlow() && (strings.IndexByte(flowEnds, c) >= 0 || c == ':' && e.followedBy(flowEnds)) {
			return
		}
	}
}

func (e *estimator) blockScalar() {
	from, least := e.at, -1
	e.skipTo(blanks)
	if digit := strings.Trim(e.text[from+1:e.at], "+-"); len(digit) == 1 && digit >= "1" && digit <= "9" {
		least = max(e.indent(), 0) + int(digit[0]-'0')
	}
	for e.skipTo("\n"); e.at < len(e.text); e.skipTo("\n") {
		line := strings.TrimLeft(e.text[e.at+1:], " ")
		if column := len(e.text) - len(line) - e.at - 1; line != "" && line[0] != '\n' {
			if least < 0 {
				least = max(column, e.indent()+1)
			}
			if column < least {
				return
			}
		}
		if e.skip(); e.atMarker() {
			return
		}
	}
}
