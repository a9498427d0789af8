//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
)

// leaves flattens JSON into its values by path. It omits nulls and empty lists.
func leaves(t *testing.T, text json.RawMessage) map[string]string {
	t.Helper()
	flat := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for key, item := range value {
				walk(path+"/"+key, item)
			}
		case []any:
			for i, item := range value {
				key := strconv.Itoa(i)
				// Services list resources in no fixed order.
				if resource, ok := item.(map[string]any); ok && resource["name"] != nil {
					key = fmt.Sprint(resource["name"])
				}
				walk(path+"/"+key, item)
			}
		default:
			if _, taken := flat[path]; taken {
				t.Fatalf("%s appears twice", path)
			}
			flat[path] = string(encoded(t, value))
		}
	}
	walk("", decoded[any](t, text))
	return flat
}

// differences returns a line for each value that is wrong, missing or extra.
func differences[T any](t *testing.T, got, want T) []string {
	t.Helper()
	ours, theirs := leaves(t, encoded(t, got)), leaves(t, encoded(t, want))
	paths := maps.Clone(ours)
	maps.Copy(paths, theirs)
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		switch a, b := ours[path], theirs[path]; {
		case a == "":
			lines = append(lines, fmt.Sprintf("%s is missing, want %s", path, b))
		case b == "":
			lines = append(lines, fmt.Sprintf("%s is %s, want none", path, a))
		case a != b:
			lines = append(lines, fmt.Sprintf("%s is %s, want %s", path, a, b))
		}
	}
	return lines
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	for _, line := range differences(t, got, want) {
		t.Errorf("%s: %s", what, line)
	}
}
