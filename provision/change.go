package provision

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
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
	// Manual is the area, if another team makes the change.
	Manual Area `json:"manual,omitzero"`
}

// Deletion returns the change that deletes a resource.
func Deletion(resource, group string) Change {
	return Change{Action: Delete, Resource: resource, Group: group, Fields: []Field{}}
}

// By returns the change as made by the team of an area, or by shiftwiz if the area is empty.
func (c Change) By(area Area) Change {
	c.Manual = area
	return c
}

// Field is one value that differs. An empty From or To means that the value is not set.
type Field struct {
	Path string `json:"path"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Within reports whether the field is that key, or is nested in it.
func (f Field) Within(key string) bool { return f.Path == key || strings.HasPrefix(f.Path, key+".") }

// Diff lists the JSON values in which two structs differ. A value in a nested object has a path such as tags.team.
// A list is one value.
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

// flatten returns the text of each value by its path. An absent, null or empty value counts as unset.
func flatten[T any](value T) map[string]string {
	flat := map[string]string{}
	var add func(prefix string, object json.RawMessage) bool
	add = func(prefix string, object json.RawMessage) (isObject bool) {
		var items map[string]json.RawMessage
		if json.Unmarshal(object, &items) != nil {
			return false
		}
		for key, item := range items {
			var text string
			switch {
			case add(prefix+key+".", item), string(item) == "[]":
			case json.Unmarshal(item, &text) != nil, text == "" && prefix != "":
				// A tag or a label with an empty value is not the same as none.
				flat[prefix+key] = string(item)
			default:
				flat[prefix+key] = text
			}
		}
		return true
	}
	add("", marshal(value))
	return flat
}

// marshal encodes a kind's inputs or outputs. They are plain data, so encoding cannot fail.
func marshal[T any](value T) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
