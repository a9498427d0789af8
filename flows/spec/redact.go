package spec

import (
	"regexp"
	"strings"
)

var (
	// urlLogin matches up to the last @, because a pasted password may contain any character unencoded. If the text after
	// the colon could be a port, or is already redacted, the match stays within one word.
	urlLogin = regexp.MustCompile(`(//[^\s/:]*:)(?:\d*[^\d\s,;./"\[].*|\S*)@`)
	// bareLogin matches the login of a proxy address that has no scheme.
	bareLogin = regexp.MustCompile(`[^\s/:"]+:/?[^\s/]\S*@`)
	// truncatedLogin matches a URL that ends before its @, for example at a comma, when the text after the colon is not a port.
	truncatedLogin = regexp.MustCompile(`(://[^\s/:@\[]+:)\d*[^\d\s/?"'\\,;:.)\[][^\s"]*`)
)

// WithoutPassword redacts the password of any URL in the text. Users sometimes paste such a URL under the wrong key.
func WithoutPassword(text string) string {
	if !strings.Contains(text, "@") && !strings.Contains(text, "://") {
		return text
	}
	text = urlLogin.ReplaceAllString(text, "${1}"+withheld+"@")
	text = bareLogin.ReplaceAllStringFunc(text, func(login string) string {
		// The ARN of a role's session often ends in an email address.
		if strings.Contains(login, "arn:aws") {
			return login
		}
		user, _, _ := strings.Cut(login, ":")
		return user + ":" + withheld + "@"
	})
	return truncatedLogin.ReplaceAllString(text, "${1}"+withheld)
}
