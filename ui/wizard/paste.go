package wizard

import (
	"strings"
	"unicode"

	"github.com/shiftwiz/shiftwiz/provision"
)

// pasted is text as it would have been typed: on one line, and with nothing that cannot be seen.
func pasted(text string) string {
	return strings.TrimSpace(visible(provision.Printable(strings.ReplaceAll(text, "\r\n", "\n"))))
}

// visible drops the byte order, direction and zero-width marks that come with copied text.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
}
