package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one thing that is wrong with a spec, and how to fix it.
type Problem struct {
	// Path is the key, such as pools[1].replicas, or empty if the problem is not about a single key.
	Path    string `json:"path"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// File, Line and Column are set when the spec came from a file.
	File   string `json:"file,omitzero"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
}

func (p Problem) String() string {
	text := p.Message
	if p.Fix != "" {
		text += "; " + p.Fix
	}
	if p.Path != "" {
		text = p.Path + ": " + text
	}
	if p.File != "" {
		text = fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, text)
	}
	return text
}

// Problems lists the reasons why a spec is invalid. As an error, it prints one problem on each line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// maxProblems limits memory use: a file within the size limits can have hundreds of thousands of problems.
const maxProblems = 1000

// moreProblems ends a list that has reached maxProblems.
var moreProblems = Problem{Message: "there are more problems than are listed here", Fix: "fix these, and then run the command again"}

// Add appends a problem, unless the list is full.
func (ps *Problems) Add(path, message, fix string) {
	ps.add(Problem{Path: path, Message: message, Fix: fix})
}

func (ps *Problems) add(p Problem) {
	if ps.full() {
		return
	}
	if len(*ps) == maxProblems {
		p = moreProblems
	}
	// Any part of a problem may quote a key or a value.
	p.Path, p.Message, p.Fix = WithoutPassword(p.Path), shortenMiddle(WithoutPassword(p.Message)), shortenMiddle(WithoutPassword(p.Fix))
	*ps = append(*ps, p)
}

func (ps Problems) full() bool { return len(ps) > maxProblems }

// shortenMiddle removes the middle of a message that quotes a huge value. The end is kept because it says what is wrong.
func shortenMiddle(text string) string {
	const half = 2000
	if len(text) <= 2*half {
		return text
	}
	return strings.ToValidUTF8(text[:half]+"…"+text[len(text)-half:], "")
}

// Besides returns the problems whose keys do not appear in reported.
func (ps Problems) Besides(reported Problems) Problems {
	reportedPaths := reported.paths()
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return reportedPaths[p.Path] })
}

func (ps Problems) paths() map[string]bool {
	paths := make(map[string]bool, len(ps))
	for _, p := range ps {
		paths[p.Path] = true
	}
	return paths
}

func (ps *Problems) addIf(wrong bool, path, message, fix string) {
	if wrong {
		ps.Add(path, message, fix)
	}
}

// allow checks the format of an optional value.
func (ps *Problems) allow(path, value string, f format) {
	if value != "" && !f.matches(value) {
		ps.Add(path, fmt.Sprintf("%q is not %s", value, f.noun), f.fix)
	}
}

func (ps *Problems) require(path, value string, f format) {
	ps.addIf(value == "", path, "is missing", f.fix)
	ps.allow(path, value, f)
}

func (ps *Problems) within(path string, value *int, least, most int) {
	if value != nil && (*value < least || *value > most) {
		ps.Add(path, fmt.Sprintf("%d is out of range", *value), fmt.Sprintf("use %d to %d", least, most))
	}
}

// truncate shortens text that many problems may repeat. The limit is longer than any real key or name.
func truncate(text string) string {
	const most = 320
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// FirstFew lists up to three names, and counts the rest.
func FirstFew(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// Within reports whether a key's path is the given section or list, or is inside it.
func Within(path, section string) bool {
	rest, ok := strings.CutPrefix(path, section)
	return ok && section != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func index(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

// DidYouMean suggests the candidate most similar to the word, formatted with the fmt verb. If none is similar, it returns otherwise.
func DidYouMean(verb, word string, candidates []string, otherwise string) string {
	// The cost of the edit distance is the product of the lengths, and a very long word is not a typo.
	word = strings.ToLower(word[:min(len(word), 64)])
	best, least := "", 0
	for _, candidate := range candidates {
		known := strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(word, known)
		typo := d <= max(2, len(word)/3) && d < len(word)
		part := min(len(word), len(known)) >= 4 && (strings.Contains(known, word) || strings.Contains(word, known))
		if (typo || part) && (best == "" || d < least) {
			best, least = candidate, d
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean "+verb+"?", best)
}
