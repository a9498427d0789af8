package spec

import (
	"fmt"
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

// Text is the value as a person reads it, or empty if it is not set. It never includes a secret.
func (v Value) Text() string { return textOf(v.v) }

func textOf(v reflect.Value) string {
	if !isSet(v) {
		return ""
	}
	var items []string
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		for _, item := range v.Seq2() {
			items = append(items, textOf(item))
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			items = append(items, key.String()+"="+textOf(item))
		}
		slices.Sort(items)
	default:
		return fmt.Sprint(v.Interface())
	}
	return strings.Join(items, ", ")
}

// SetText sets text, a number, a switch, or a list of text with commas between its items. Empty text removes any value.
func (v Value) SetText(text string) *Problem {
	if v.v.SetZero(); text == "" {
		return nil
	}
	into := reflect.New(v.v.Type()).Elem()
	target := into
	switch into.Kind() {
	case reflect.Slice:
		v.v.Set(reflect.ValueOf(strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })))
		return nil
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		target = into.Elem()
	}
	if problem := parseScalar(text, target); problem != nil {
		problem.Path = v.Path
		return problem
	}
	v.v.Set(into)
	return nil
}

func parseScalar(text string, into reflect.Value) *Problem {
	switch into.Kind() {
	case reflect.Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return &Problem{Message: fmt.Sprintf("%q is not a whole number", text), Fix: "write digits only"}
		}
		into.SetInt(int64(n))
	case reflect.Bool:
		on, known := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
		if !known {
			return &Problem{Message: fmt.Sprintf("%q is neither true nor false", text), Fix: "write true or false"}
		}
		into.SetBool(on)
	default:
		if c, ok := into.Interface().(choice); ok {
			text = spell(c, text)
		}
		into.SetString(text)
	}
	return nil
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
