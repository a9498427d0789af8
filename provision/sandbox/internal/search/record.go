package search

import (
	"encoding/json"
	"strings"
)

// Flatten lists the scalars of a valid JSON document by their dotted paths.
func Flatten(document json.RawMessage) Record {
	record := Record{}
	record.add("", document)
	return record
}

func (r Record) add(path string, value json.RawMessage) {
	var (
		object map[string]json.RawMessage
		list   []json.RawMessage
		text   string
	)
	switch {
	case value[0] == '{' && json.Unmarshal(value, &object) == nil:
		for key, member := range object {
			r.add(strings.TrimPrefix(path+"."+key, "."), member)
		}
	case value[0] == '[' && json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			r.add(path, item)
		}
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		r[path] = append(r[path], text)
	case value[0] != 'n':
		r[path] = append(r[path], string(value))
	}
}
