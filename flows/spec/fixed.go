package spec

import (
	"reflect"
	"slices"
	"strings"
)

// Mutable reports whether the value can change in place. If only the rest of the spec prevents that, it also says why.
func (v Value) Mutable() (mutable bool, whyNot string) {
	if !v.Field.Mutable.Has(v.Spec.Product) {
		return false, ""
	}
	if v.Field.FixedIf != nil {
		whyNot = v.Field.FixedIf(v)
	}
	return whyNot == "", whyNot
}

// Change is a value that differs between two specs. An empty side is not set.
type Change struct{ Path, From, To string }

// FixedChanges lists the keys of a typed spec whose resolved values differ from before, although they cannot change in place.
// It omits a value that only follows from others, or that the service has chosen.
func FixedChanges(before, typed, resolved Spec) (changes []Change) {
	// The resolved spec's lists can be in another order, so its values are identified by their addresses.
	type occurrence struct {
		field   *Field
		address uintptr
	}
	paths := map[occurrence]string{}
	typed.walkWith(&resolved, func(v Value) bool {
		if v.before.IsValid() && (v.IsSet() || !isSet(v.before)) {
			paths[occurrence{v.Field, v.before.UnsafeAddr()}] = v.Path
		}
		return true
	})
	resolved.walkWith(&before, func(v Value) bool {
		path := paths[occurrence{v.Field, v.v.UnsafeAddr()}]
		if mutable, _ := v.Mutable(); mutable || path == "" || !v.before.IsValid() {
			return true
		}
		// An item's name only matches it with its counterpart.
		if len(v.Field.children) == 0 && !strings.HasSuffix(v.Field.Path, "[].name") && comparableText(v.before) != comparableText(v.v) {
			changes = append(changes, Change{path, textOf(v.before), v.Text()})
		}
		// A provider has exactly one of its optional sections, and the engine names that change well.
		if v.v.Kind() == reflect.Pointer && len(v.Field.children) > 0 && v.v.IsNil() != v.before.IsNil() && !v.Field.parent.IsList() {
			text := map[bool]string{false: "these keys"}
			changes = append(changes, Change{path, text[v.before.IsNil()], text[v.v.IsNil()]})
		}
		return true
	})
	return changes
}

// comparableText ignores the order of a list, and treats false as omitted.
func comparableText(v reflect.Value) string {
	if items, ok := v.Interface().([]string); ok {
		return strings.Join(slices.Sorted(slices.Values(items)), ",")
	}
	if on, ok := v.Interface().(*bool); ok && !On(on) {
		return ""
	}
	return textOf(v)
}
