package questions

import (
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// OverriddenPaths lists the paths that have an override.
func OverriddenPaths() []string { return slices.Collect(maps.Keys(allOverrides())) }

// AskedPath is the declared key that a question's answer goes to, or empty.
func AskedPath(q *Question) (path string, explained bool) {
	if spec.Within(q.path, q.field.Path) || q.Key == layout || q.path == q.field.Path+"Source" {
		path = q.field.Path
	}
	return path, q.detail != ""
}
