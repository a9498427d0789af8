package questions

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// pastedPEM is all that is kept of a file's content that was pasted in place of its path, since it may hold a key.
const pastedPEM = "-----BEGIN"

// certificatesQuestion asks for the path of a PEM file.
func certificatesQuestion(key Key, label, brief string, when func(*Interview) bool, field func(*spec.Spec) *spec.Path) *Question {
	// A draft may be opened from another folder.
	absolute := func(value string) spec.Path { return spec.Path(strings.TrimSpace(value)).From(".") }
	return &Question{
		Key: key, Label: label, brief: brief, Advanced: true, when: when,
		Help: "The path of a PEM file with the certificates to trust.",
		sift: func(value string) string {
			if strings.Contains(value, pastedPEM) {
				return pastedPEM
			}
			return value
		},
		stored: func(value string) string {
			if value == pastedPEM {
				return value
			}
			return string(absolute(value))
		},
		set: func(s *spec.Spec, value string) *spec.Problem {
			*field(s) = absolute(value)
			return nil
		},
	}
}
