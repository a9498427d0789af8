package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// separator joins the names in a path. No valid name contains it.
const separator = "\n"

// fields is an object split into the smallest parts that can have an owner, keyed by path.
type fields map[string]json.RawMessage

func pathOf(names ...string) string { return separator + strings.Join(names, separator) }

// collect adds the parts of a pruned value.
func (f fields) collect(s shape, path string, raw json.RawMessage) {
	var values map[string]json.RawMessage
	if s.kind != object || s.atomic || json.Unmarshal(raw, &values) != nil {
		f[path] = raw
		return
	}
	for name, value := range values {
		member, _ := s.member(name)
		f.collect(member, path+separator+name, value)
	}
}

// nest rebuilds the object from its parts, and adds a prefix to every name.
func (f fields) nest(prefix string) json.RawMessage {
	if leaf, found := f[""]; found {
		return leaf
	}
	children := map[string]fields{}
	for path, value := range f {
		name, _, _ := strings.Cut(path[len(separator):], separator)
		if children[name] == nil {
			children[name] = fields{}
		}
		children[name][path[len(separator)+len(name):]] = value
	}
	values := map[string]json.RawMessage{}
	for name, child := range children {
		values[prefix+name] = child.nest(prefix)
	}
	return encode(values)
}

// A manager that creates and a manager that applies are different managers, even if they have the same name.
const (
	byApply  = "Apply"
	byUpdate = "Update"
)

type manager struct {
	Name, Operation string
	Paths           []string
}

// ownership is a controller's declared fields, and who declared them.
type ownership struct {
	Fields   fields
	Managers []manager
}

func ownedBy(name, operation string, f fields) ownership {
	return ownership{f, []manager{{name, operation, slices.Sorted(maps.Keys(f))}}}
}

// apply returns the result of a server-side apply. It does not modify o.
func (o ownership) apply(name string, wanted fields, force bool) (ownership, error) {
	next := ownership{Fields: maps.Clone(wanted)}
	var conflicts []cause
	for _, m := range o.Managers {
		if m.Name == name && m.Operation == byApply {
			next.Managers = append(next.Managers, manager{name, byApply, slices.Sorted(maps.Keys(wanted))})
			continue
		}
		kept := manager{Name: m.Name, Operation: m.Operation}
		for _, path := range m.Paths {
			if value, set := wanted[path]; set && !bytes.Equal(value, o.Fields[path]) {
				field := strings.ReplaceAll(path, separator, ".")
				conflicts = append(conflicts, cause{"FieldManagerConflict", fmt.Sprintf("conflict with %q", m.Name), field})
				continue
			}
			kept.Paths, next.Fields[path] = append(kept.Paths, path), o.Fields[path]
		}
		next.Managers = append(next.Managers, kept)
	}
	if len(conflicts) > 0 && !force {
		return o, refuse(http.StatusConflict, "Conflict", "Apply failed with %d conflicts", len(conflicts)).because(conflicts)
	}
	if !slices.ContainsFunc(next.Managers, func(m manager) bool { return m.Name == name && m.Operation == byApply }) {
		next.Managers = append(next.Managers, ownedBy(name, byApply, wanted).Managers...)
	}
	next.Managers = slices.DeleteFunc(next.Managers, func(m manager) bool { return len(m.Paths) == 0 })
	return next, nil
}

type managedFields struct {
	Manager    string          `json:"manager"`
	Operation  string          `json:"operation"`
	APIVersion string          `json:"apiVersion"`
	FieldsType string          `json:"fieldsType"`
	FieldsV1   json.RawMessage `json:"fieldsV1"`
}

func (o ownership) managedFields() []managedFields {
	var all []managedFields
	for _, m := range o.Managers {
		owned := fields{}
		for _, path := range m.Paths {
			owned[path] = json.RawMessage("{}")
		}
		all = append(all, managedFields{m.Name, m.Operation, controllerType.APIVersion, "FieldsV1", owned.nest("f:")})
	}
	return all
}
