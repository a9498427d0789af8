package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// requestLog is the file for a bug report. shiftwiz has redacted the secrets already, so the log only masks what identifies the user.
type requestLog struct {
	file *os.File
	err  error
	home string
	// masks gives each value a number of its own, so that a reader can still tell two accounts apart.
	masks map[string]string
}

// identifying has patterns whose last group is masked.
var identifying = []struct {
	what    string
	pattern *regexp.Regexp
}{
	{"principal", regexp.MustCompile(`:(?:user|assumed-role|federated-user)/([\w+=,.@/-]+)`)},
	{"email", regexp.MustCompile(`([\w.+#-]+(?:@|%40)[\w-]+(?:\.[\w-]+)+)`)},
	{"uuid", regexp.MustCompile(`(?i)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`)},
	{"account", regexp.MustCompile(`(?:\b|%3A)(\d{12})\b`)},
	{"organization", regexp.MustCompile(`(?:organizations/|OCM-Role-)(\w+)`)},
	{"access-key", regexp.MustCompile(`\b(A[KS]IA[A-Z0-9]{8,})`)},
}

func createLog(path string) (*requestLog, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600) //nolint:gosec // The user names the file.
	home, _ := os.UserHomeDir()                                               // If there is no home directory, there is no path to mask.
	return &requestLog{file: file, home: strings.TrimRight(home, `/\`), masks: map[string]string{}}, err
}

// write keeps the first error for close, because a full disk must not keep the destroy from running.
func (l *requestLog) write(text string) {
	if text != "" {
		_, err := fmt.Fprintln(l.file, l.masked(strings.TrimSuffix(text, "\n")))
		l.err = cmp.Or(l.err, err)
	}
}

func (l *requestLog) masked(text string) string {
	if l.home != "" {
		text = strings.ReplaceAll(text, l.home, "~")
	}
	for _, kind := range identifying {
		text = kind.pattern.ReplaceAllStringFunc(text, func(match string) string {
			value := kind.pattern.FindStringSubmatch(match)[1]
			key := strings.ToLower(value)
			l.masks[key] = cmp.Or(l.masks[key], fmt.Sprintf("[%s-%d]", kind.what, len(l.masks)+1))
			return strings.TrimSuffix(match, value) + l.masks[key]
		})
	}
	return text
}

func (l *requestLog) close() error { return errors.Join(l.err, l.file.Close()) }
