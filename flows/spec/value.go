package spec

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Value is one occurrence of a field in a spec.
type Value struct {
	Field *Field
	// Path has the indexes of list items, such as pools[1].diskGiB.
	Path string
	Spec *Spec

	v reflect.Value
	// owner is the struct that has the value. before is the same value in an earlier spec, if there is one.
	owner, before reflect.Value
}

// Walk visits every value that the spec can have, set or not, each before its children. The children are skipped
// if visit returns false, and an optional section or a list has them only if it is set.
func (s *Spec) Walk(visit func(Value) bool) { s.walkWith(nil, visit) }

// walkWith also finds each value's counterpart in an earlier spec.
func (s *Spec) walkWith(before *Spec, visit func(Value) bool) {
	Value{Field: root, Spec: s}.walkStruct("", reflect.ValueOf(s).Elem(), reflect.ValueOf(before).Elem(), visit)
}

func (v Value) walkStruct(path string, now, before reflect.Value, visit func(Value) bool) {
	if !now.IsValid() {
		return
	}
	for _, f := range v.Field.children {
		value := Value{Field: f, Path: strings.TrimPrefix(path+"."+f.Key(), "."), Spec: v.Spec, v: now.Field(f.index), owner: now}
		if before.IsValid() {
			value.before = before.Field(f.index)
		}
		switch {
		case !visit(value) || len(f.children) == 0:
		case f.IsList():
			for i, earlier := range value.earlierItems() {
				value.walkStruct(index(value.Path, i), value.v.Index(i), earlier, visit)
			}
		default:
			value.walkStruct(value.Path, reflect.Indirect(value.v), reflect.Indirect(value.before), visit)
		}
	}
}

// earlierItems has the counterpart of each item. Items that can be added and removed are matched by name, and others by position.
func (v Value) earlierItems() []reflect.Value {
	earlier := make([]reflect.Value, v.v.Len())
	if !v.before.IsValid() {
		return earlier
	}
	key := func(list reflect.Value, i int) string {
		if name := list.Index(i).FieldByName("Name"); name.IsValid() && v.Field.Mutable.Has(v.Spec.Product) {
			return name.String()
		}
		return strconv.Itoa(i)
	}
	byKey := map[string]reflect.Value{}
	for i := range v.before.Len() {
		byKey[key(v.before, i)] = v.before.Index(i)
	}
	for i := range earlier {
		earlier[i] = byKey[key(v.v, i)]
	}
	return earlier
}

// IsSet reports whether the spec has the key. An empty list, map or section counts as omitted.
func (v Value) IsSet() bool { return isSet(v.v) }

func isSet(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() > 0
	case reflect.Struct:
		for _, field := range v.Fields() {
			if isSet(field) {
				return true
			}
		}
		return false
	default:
		return v.IsValid() && !v.IsZero()
	}
}

// At returns the value at a path such as pools[1].diskGiB, for writing. It creates the optional sections and the list
// items that the path names. It panics if the path is not declared.
func (s *Spec) At(path string) Value {
	v := Value{Field: root, Path: path, Spec: s}
	section := reflect.ValueOf(s).Elem()
	for part := range strings.SplitSeq(path, ".") {
		key, position, isItem := strings.Cut(strings.TrimSuffix(part, "]"), "[")
		v.Field = v.Field.children[slices.IndexFunc(v.Field.children, func(f *Field) bool { return f.Key() == key })]
		v.owner, v.v = section, section.Field(v.Field.index)
		if v.v.Kind() == reflect.Pointer && v.v.IsNil() && len(v.Field.children) > 0 {
			v.v.Set(reflect.New(v.v.Type().Elem()))
		}
		if section = reflect.Indirect(v.v); isItem {
			i, _ := strconv.Atoi(position)
			for v.v.Len() <= i {
				v.v.Set(reflect.Append(v.v, reflect.Zero(v.v.Type().Elem())))
			}
			section = v.v.Index(i)
		}
	}
	return v
}

// SetSecret sets a secret exactly as it is given.
func (v Value) SetSecret(secret Secret) { v.v.Set(reflect.ValueOf(secret)) }

// Secret returns the reference that the value is. It is zero for a value of any other type.
func (v Value) Secret() (secret Secret) {
	if v.v.IsValid() {
		secret, _ = reflect.TypeAssert[Secret](v.v)
	}
	return secret
}

// CopyItems replaces a list with some items of the list at a path of another spec, by index. An index of -1 adds an empty item.
func (v Value) CopyItems(from Spec, path string, indexes []int) {
	var source reflect.Value
	if slices.ContainsFunc(indexes, func(at int) bool { return at >= 0 }) {
		source = new(from.Clone()).At(path).v
	}
	v.v.Set(reflect.MakeSlice(v.v.Type(), len(indexes), len(indexes)))
	for i, at := range indexes {
		if at >= 0 {
			v.v.Index(i).Set(source.Index(at))
		}
	}
}

// Clone returns a copy that shares no list, map or pointer with the spec.
func (s Spec) Clone() Spec {
	s.Walk(func(v Value) bool {
		switch original := reflect.ValueOf(v.v.Interface()); {
		case v.v.IsZero():
		case original.Kind() == reflect.Pointer:
			v.v.Set(reflect.New(original.Type().Elem()))
			v.v.Elem().Set(original.Elem())
		case original.Kind() == reflect.Slice:
			v.v.Set(reflect.AppendSlice(reflect.MakeSlice(original.Type(), 0, original.Len()), original))
		}
		if pairs, ok := v.v.Addr().Interface().(*map[string]string); ok {
			*pairs = maps.Clone(*pairs)
		}
		return true
	})
	s.Groups = maps.Clone(s.Groups)
	for group, users := range s.Groups {
		s.Groups[group] = slices.Clone(users)
	}
	return s
}
