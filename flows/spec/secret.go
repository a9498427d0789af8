package spec

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Secret says where a secret is read from. A spec never holds one itself.
type Secret struct {
	Env  string `json:"env,omitzero"`
	File string `json:"file,omitzero"`
}

const howToGiveASecret = "write {env: NAME} or {file: PATH}"

var envPattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// secret quotes neither value, since the usual mistake is to put the secret itself there.
func (ps *Problems) secret(path string, s Secret) {
	switch {
	case s.Env != "" && s.File != "":
		ps.Add(path, "names both a variable and a file", "keep one")
	case s.Env != "" && !envPattern.MatchString(s.Env):
		ps.Add(path+".env", "is not the name of an environment variable", "give the name alone, with no $ and not its value")
	case strings.ContainsAny(s.File, "\n\""):
		ps.Add(path+".file", "is not the path of a file", "save the secret in a file, and give that file's path")
	}
}

// From makes a file's path absolute, so that a run can be resumed from any folder.
func (s Secret) From(folder string) Secret {
	if rest, ok := strings.CutPrefix(s.File, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			s.File = filepath.Join(home, rest)
		}
	} else if s.File != "" && !filepath.IsAbs(s.File) {
		if path, err := filepath.Abs(filepath.Join(folder, s.File)); err == nil {
			s.File = path
		}
	}
	return s
}
