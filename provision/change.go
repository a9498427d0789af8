package provision

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Action is what a plan would do to a resource.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Change is one line of a plan.
type Change struct {
	Action   Action  `json:"action"`
	Resource string  `json:"resource"`
	Group    string  `json:"group"`
	Fields   []Field `json:"fields"`
}

// Field is one value that differs. An empty side is not set.
type Field struct {
	Path string `json:"path"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Diff lists the top-level JSON keys in which two structs differ.
func Diff[T any](from, to T) []Field {
	old, now := flatten(from), flatten(to)
	keys := maps.Clone(old)
	maps.Copy(keys, now)
	fields := []Field{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if old[key] != now[key] {
			fields = append(fields, Field{Path: key, From: old[key], To: now[key]})
		}
	}
	return fields
}

// flatten takes absent, null and empty for the same.
func flatten[T any](value T) map[string]string {
	var raw map[string]json.RawMessage
	flat := map[string]string{}
	if json.Unmarshal(marshal(value), &raw) != nil {
		return flat
	}
	for key, item := range raw {
		var text string
		if json.Unmarshal(item, &text) != nil && !bytes.Equal(item, []byte("{}")) && !bytes.Equal(item, []byte("[]")) {
			text = string(item)
		}
		flat[key] = Printable(text)
	}
	return flat
}

// marshal encodes a kind's inputs or outputs, which are plain data and cannot fail to.
func marshal[T any](value T) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
