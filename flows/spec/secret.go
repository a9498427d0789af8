package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// Secret says where a secret is read from. A spec never contains the secret itself.
type Secret struct {
	Env  string `json:"env,omitzero"`
	File string `json:"file,omitzero"`
	// AWSSecret is a name or ARN in AWS Secrets Manager, and KeyVault the URL of a secret in Azure Key Vault.
	AWSSecret string `json:"awsSecret,omitzero"`
	KeyVault  string `json:"keyVault,omitzero"`
	// Key selects one value of a vault's secret that is a JSON object.
	Key string `json:"key,omitzero"`
}

const howToGiveASecret = "write {env: NAME}, {file: PATH}, {awsSecret: ID} or {keyVault: URL}"

// EnvPattern is what the name of a secret's environment variable must match.
var EnvPattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var requiredSecret = Rule{Required: true, hint: howToGiveASecret}

const awsSecretPrefix = "awsSecret:"

// String returns $VARIABLE, a path, awsSecret:ID or a URL. The last two may end in #KEY. Stored fingerprints use this text.
func (s Secret) String() string {
	text := cmp.Or(s.KeyVault, s.File)
	if s.Env != "" {
		text = "$" + s.Env
	} else if s.AWSSecret != "" {
		text = awsSecretPrefix + s.AWSSecret
	}
	if s.Key != "" {
		text += "#" + s.Key
	}
	return text
}

// ParseSecret is the reverse of String. An ARN needs no prefix.
func ParseSecret(text string) Secret {
	place, key, _ := strings.Cut(text, "#")
	switch {
	case strings.HasPrefix(text, "$"):
		return Secret{Env: text[1:]}
	case strings.HasPrefix(text, awsSecretPrefix), strings.HasPrefix(text, "arn:"):
		return Secret{AWSSecret: strings.TrimSpace(strings.TrimPrefix(place, awsSecretPrefix)), Key: key}
	case strings.HasPrefix(text, "https://"), strings.HasPrefix(text, "http://"):
		return Secret{KeyVault: place, Key: key}
	default:
		return Secret{File: text}
	}
}

// parts returns the fields by their keys in a spec.
func (s *Secret) parts() map[string]*string {
	return map[string]*string{"env": &s.Env, "file": &s.File, "awsSecret": &s.AWSSecret, "keyVault": &s.KeyVault, "key": &s.Key}
}

// checkSecret quotes no value, because the usual mistake is to paste the secret itself.
func checkSecret(ps *Problems, path string, s Secret) {
	parts := s.parts()
	sources := slice.Filter([]string{"env", "file", "awsSecret", "keyVault"}, func(key string) bool { return *parts[key] != "" })
	switch {
	case len(sources) > 1:
		ps.Add(path, "names more than one source", "keep only one of "+strings.Join(sources, " and "))
	case s.Key != "" && !s.InVault():
		ps.Add(path+".key", "applies only to awsSecret and keyVault", "remove key, or name a secret in one of those")
	case s.Env != "" && !EnvPattern.MatchString(s.Env):
		ps.Add(path+".env", "is not the name of an environment variable", "write only the variable's name, without $ or its value")
	case strings.ContainsAny(s.File, "\n\""):
		ps.Add(path+".file", "is not the path of a file", "save the secret in a file, and write the path of that file here")
	default:
		checkVaultSecret(ps, path, s)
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
