package state

import (
	"regexp"
	"strings"
)

// TypedPrefix starts the name of a secret that was typed into the wizard. The rest of the name is random.
const TypedPrefix = "typed-"

// typedPath matches the path of such a secret in any state directory, on any system.
var typedPath = regexp.MustCompile(`[/\\]runs[/\\]([-\w()+]+)[/\\]secrets[/\\](` + TypedPrefix + `[-\w]{1,80})$`)

// TypedSecret returns the run and the name of a typed secret from the path that a spec has for it. The path is that of the
// file that the wizard saved. The run may since have gone to shared storage, or to another directory, with its secrets.
func TypedSecret(path string) (run, name string, ok bool) {
	match := typedPath.FindStringSubmatch(path)
	if match == nil {
		return "", "", false
	}
	run = strings.ReplaceAll(strings.TrimSuffix(match[1], "+"), "+", ".")
	return run, match[2], namePattern.MatchString(run)
}
