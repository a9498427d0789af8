// Package questions is what a person is asked, in which order and when, and how the
// answers become a spec. Any front end can drive an Interview. It imports the spec,
// state's types and the engine's text cleaning, and no UI or SDK.
package questions

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Key names a question, and its answer in a draft. It is the spec's path where there is one.
type Key string

// Name is the key of the run's name, which every product asks for.
const Name Key = "name"

// ofARO stands before the path in a key that ROSA has too, so that a change of product loses no answer.
const ofARO = "aro."

// Kind is the form that an answer takes.
type Kind int

// The kinds. An answer is always text; that of Many is what Join makes.
const (
	Text Kind = iota
	One
	Many
	// Secret is text that must not be shown. The Interview keeps it apart from the answers.
	Secret
	// EntryList is answered with AddEntry, RemoveEntry and the page of each of the Entries.
	EntryList
)

// Chosen reports whether the answer is picked from options.
func (k Kind) Chosen() bool { return k == One || k == Many }

// Page is a set of questions that are shown together.
type Page struct {
	// ID is stored in drafts. Name is one word for a trail, and Title a heading.
	ID, Name, Title string
	Questions       []*Question

	// products is empty on a page that every product has.
	products []spec.Product
	when     func(*Interview) bool
	notes    func(*Interview) []Note
	// complete puts into the spec what no one answer gives, once all of them are in.
	complete func(*Interview, *spec.Spec)
	// fixed is set only in an edit, and there on every page of an entry that the run has.
	fixed []Fact
}

// Question is one thing to ask.
type Question struct {
	Key         Key
	Kind        Kind
	Label, Help string
	// Advanced questions are asked only on request.
	Advanced bool
	// List is where the options come from, if a service has a say in them.
	List List
	// Heading, if set, names the part of its page that begins with this question.
	Heading string

	// few says that the options are the question's own, although List has a say in them.
	few bool
	// brief is the format of the answer in a summary.
	brief string
	// tell stands for brief where the summary needs other answers too.
	tell func(iv *Interview, value string) string
	// paths are those of the problems that it answers for, beside its key.
	paths []string
	// optional allows a choice to stay empty.
	optional bool
	// typeable makes it a Text question if there turns out to be nothing to choose from.
	typeable bool
	unlisted unlisted
	// secret is set on a Secret that the spec names by its file.
	secret secretPlace
	// gated means that only List can tell whether there is anything to ask.
	gated    bool
	when     func(*Interview) bool
	options  func(*Interview) []Option
	fallback func(*Interview) string
	// sift is what is taken of an answer, and stored what a draft gets of that.
	sift, stored func(string) string
	// divide takes the password out of an answer that may hold one, and gives what is left.
	divide func(iv *Interview, answer string) string
	// set puts an answer into the spec. It fails only on text that it cannot read. Only an edit gives it an empty one.
	set func(s *spec.Spec, value string) *spec.Problem

	// was is the run's value, and roster has the entries of an EntryList. Only an edit sets them.
	was    string
	roster *roster
}

func (q *Question) path() string { return strings.TrimPrefix(string(q.Key), ofARO) }

// Searchable reports whether the options are a service's, and so may be many.
func (q *Question) Searchable() bool { return q.List != "" && !q.few }

// Option is one possible answer.
type Option struct {
	Value, Label, Note string
	// brief stands for the option in a summary, where its label would not be clear.
	brief string
}

// Note is a line that tells what the answers on a page come to.
type Note struct {
	Text string
	// Warning marks what needs a second look. Item marks an entry of a list, which may be shortened.
	Warning, Item bool
}

// Split lists the values in an answer to a Many question, or in a list that a person typed with commas between.
func Split(answer string) []string {
	return slices.DeleteFunc(each(strings.Split(answer, ","), strings.TrimSpace), func(value string) bool { return value == "" })
}

// Join is the answer to a Many question that holds the values.
func Join(values []string) string { return strings.Join(values, ",") }

func fixed(options ...Option) func(*Interview) []Option {
	return func(*Interview) []Option { return options }
}

func is[V ~string](key Key, value V) func(*Interview) bool {
	return func(iv *Interview) bool { return iv.Value(key) == string(value) }
}

func both(first, second func(*Interview) bool) func(*Interview) bool {
	return func(iv *Interview) bool { return first(iv) && second(iv) }
}

func given(key Key) func(*Interview) bool {
	return func(iv *Interview) bool { return iv.Value(key) != "" }
}

func always(value string) func(*Interview) string {
	return func(*Interview) string { return value }
}
