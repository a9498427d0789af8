// Package pattern has regular expressions that are compiled on first use. Compiling all of the
// program's at its start would take longer than most commands do. It imports nothing of the project.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy gives the same expression on each call.
type Lazy func() *regexp.Regexp

// New takes an expression that must compile.
func New(expression string) Lazy {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// MatchString is that of the expression.
func (l Lazy) MatchString(text string) bool { return l().MatchString(text) }

func (l Lazy) String() string { return l().String() }
