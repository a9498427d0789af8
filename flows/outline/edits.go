package outline

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// mark matches what stands for a secret or a certificate file in a plan.
var mark = regexp.MustCompile(`^(\[([0-9a-f]{12}|unseen|another)\]|\(hidden\))$`)

const notKnownYet = "(not known yet)"

// masked returns a change whose values are fit to be read.
func masked(c provision.Change) provision.Change {
	c.Fields = slices.Clone(c.Fields)
	for i, f := range c.Fields {
		if f.To = readable(f.To); mark.MatchString(f.To) || mark.MatchString(f.From) && f.To != "" {
			f.To = "(new value)"
		}
		if f.From = readable(f.From); mark.MatchString(f.From) {
			f.From = "(old value)"
		}
		c.Fields[i] = f
	}
	return c
}

func readable(value string) string {
	var items []string
	if strings.HasPrefix(value, `["`) && json.Unmarshal([]byte(value), &items) == nil {
		// The id of a resource that the plan has yet to create is empty.
		value = strings.Join(slice.Map(items, func(item string) string { return cmp.Or(item, notKnownYet) }), ", ")
	}
	if json.Valid([]byte(value)) {
		// A policy document is no place for a login, but its ARNs and addresses can look like one.
		return value
	}
	return spec.WithoutPassword(value)
}

// edits lists each distinct edit of the changes. A resource's paths start below one of these sections of the spec.
func edits(changes []provision.Change, sections ...string) (all []Edit) {
	for _, c := range changes {
		for _, f := range c.Fields {
			// The time of creation is tagged only together with the expiry.
			if edit := editOf(c, f, sections...); !slices.Contains(all, edit) && !isTag(f, provision.CreatedKey) {
				all = append(all, edit)
			}
		}
	}
	return all
}

// The paths of a role's fields.
const trustPath, boundaryPath = "trust", "permissionsBoundary"

// editOf words the fields that are not keys of the spec, or that mean something else than the key of that name.
func editOf(c provision.Change, f provision.Field, sections ...string) Edit {
	switch taint, isTaint := strings.CutPrefix(f.Path, "taints."); {
	case isTaint:
		// The path has the key and the effect, and the values are the taint's.
		key, effect, _ := strings.Cut(taint, ":")
		whole := func(value string) string { return when(value != "", key+when(value != `""`, "="+value)+":"+effect) }
		return Edit{"Taint", whole(f.From), whole(f.To)}
	case isTag(f, provision.ExpiresKey):
		return expiryEdit(f)
	case f.Path == trustPath:
		return trustEdit(f.From, f.To)
	case f.Path == "version" && (isOf("role")(c) || isOf("policy")(c)):
		return Edit{"Permissions for OpenShift", f.From, f.To}
	case f.Path == "address":
		return Edit{"Address", f.From, strings.Replace(f.To, "(another)", notKnownYet, 1)}
	default:
		return Edit{label(f.Path, sections...), f.From, f.To}
	}
}

// label is the wizard's label for a path, such as "Workers" or "Tags (team)". It is the path if no key declares one.
func label(path string, sections ...string) string {
	for key := path; key != ""; key = key[:max(strings.LastIndex(key, "."), 0)] {
		for _, section := range sections {
			if f := spec.FieldAt(section + key); f != nil && f.Label != "" {
				return f.Label + when(key != path, " ("+strings.TrimPrefix(path, key+".")+")")
			}
		}
	}
	return path
}

// isOf matches the changes of one kind of resource.
func isOf(kind string) func(provision.Change) bool {
	return func(c provision.Change) bool { return strings.HasPrefix(c.Resource, kind+"/") }
}

// fieldOf returns the first field with that path in a change of that kind of resource, or the zero Field.
func fieldOf(changes []provision.Change, kind, path string) provision.Field {
	for _, c := range changes {
		if f := slice.First(c.Fields, func(f provision.Field) bool { return f.Path == path }); f.Path != "" && isOf(kind)(c) {
			return f
		}
	}
	return provision.Field{}
}

func upgrades(changes []provision.Change) bool {
	return fieldOf(changes, "upgrade", "version").Path != ""
}
