package spec

import (
	"regexp"
	"strings"
)

var (
	// urlLogin takes all up to the last @, since a pasted password may have any character
	// unencoded. After what could be a port, or has been redacted, it stays within the word.
	urlLogin = regexp.MustCompile(`(//[^\s/:]*:)(?:\d*[^\d\s,;./"\[].*|\S*)@`)
	// bareLogin is a proxy's address without a scheme.
	bareLogin = regexp.MustCompile(`[^\s/:"]+:/?[^\s/]\S*@`)
	// cutLogin is a URL that ends before its @, as at a comma. What follows the colon is not a port.
	cutLogin = regexp.MustCompile(`(://[^\s/:@\[]+:)\d*[^\d\s/?"'\\,;:.)\[][^\s"]*`)
)

// WithoutPassword replaces the password of a URL that was pasted where none belongs.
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
	return cutLogin.ReplaceAllString(text, "${1}"+withheld)
}

// withoutPassword is applied to every problem, since any of its parts may quote a key or a value.
func (p Problem) withoutPassword() Problem {
	p.Path, p.Message, p.Fix = WithoutPassword(p.Path), WithoutPassword(p.Message), WithoutPassword(p.Fix)
	return p
}
