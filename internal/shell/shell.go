// Package shell quotes text for a POSIX shell. It imports no other package of the project.
package shell

import (
	"regexp"
	"strings"
)

var shellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote returns text as one word, which a shell does not expand.
func Quote(text string) string {
	if shellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
