package spec

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Secret says where a secret is read from. A spec never contains the secret itself.
type Secret struct {
	Env  string `json:"env,omitzero"`
	File string `json:"file,omitzero"`
}

const howToGiveASecret = "write {env: NAME} or {file: PATH}"

// EnvPattern is what the name of a secret's environment variable must match.
var EnvPattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var requiredSecret = Rule{Required: true, hint: howToGiveASecret}

// String returns the name of the variable or the file.
func (s Secret) String() string {
	if s.Env != "" {
		return "$" + s.Env
	}
	return s.File
}

// checkSecret quotes neither value, because the usual mistake is to paste the secret itself.
func checkSecret(ps *Problems, path string, s Secret) {
	switch {
	case s.Env != "" && s.File != "":
		ps.Add(path, "names both a variable and a file", "remove env or file")
	case s.Env != "" && !EnvPattern.MatchString(s.Env):
		ps.Add(path+".env", "is not the name of an environment variable", "write only the variable's name, without $ or its value")
	case strings.ContainsAny(s.File, "\n\""):
		ps.Add(path+".file", "is not the path of a file", "save the secret in a file, and write the path of that file here")
	}
}

// From makes the path of the secret's file absolute, relative to folder.
func (s Secret) From(folder string) Secret {
	s.File = string(Path(s.File).From(folder))
	return s
}

// Path is the path of a file that contains no secret, such as a certificate bundle.
type Path string

// From makes the path absolute, so that a run can be resumed from any directory.
func (p Path) From(folder string) Path {
	if rest, ok := strings.CutPrefix(string(p), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return Path(filepath.Join(home, rest))
		}
	} else if p != "" && !filepath.IsAbs(string(p)) {
		if path, err := filepath.Abs(filepath.Join(folder, string(p))); err == nil {
			return Path(path)
		}
	}
	return p
}

// checkPath does not quote text that was pasted instead of a path, because it may include a private key.
func checkPath(ps *Problems, key string, p Path) {
	if strings.Contains(string(p), "\n") || strings.Contains(string(p), "-----BEGIN") {
		ps.Add(key, "is not the path of a file", "save the certificates in a file, and write the path of that file here")
	}
}
