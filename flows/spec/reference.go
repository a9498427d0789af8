package spec

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// Reference is a key whose content is not in the stored spec. Exactly one of Secret, File and Proxy is set.
type Reference struct {
	// Key is the path that problems use. Place is the same path with the names of list items instead of their indexes, so it
	// does not change when a list is reordered.
	Key, Place string
	Secret     Secret
	File       Path
	// Proxy is a URL with a password or a password placeholder.
	Proxy ProxyURL
}

// Source returns the name of the environment variable, file or key that provides the content.
func (r Reference) Source() string { return cmp.Or(r.Secret.String(), string(r.File), r.Key) }

// References lists the spec's references. It finds them by type, so a new field is included automatically.
func (s Spec) References() []Reference { return references(Reference{}, reflect.ValueOf(s)) }

func references(at Reference, value reflect.Value) (found []Reference) {
	if value.IsZero() {
		return nil
	}
	switch leaf := value.Interface().(type) {
	case Secret:
		at.Secret = leaf
		return []Reference{at}
	case Path:
		at.File = leaf
		return []Reference{at}
	case ProxyURL:
		if _, needed := leaf.Password(); !needed {
			return nil
		}
		at.Proxy = leaf
		return []Reference{at}
	}
	under := func(key string, item reflect.Value) {
		found = append(found, references(Reference{Key: child(at.Key, key), Place: child(at.Place, key)}, item)...)
	}
	switch value.Kind() {
	case reflect.Pointer:
		return references(at, value.Elem())
	case reflect.Struct:
		for field, item := range value.Fields() {
			if field.IsExported() {
				under(jsonKey(field), item)
			}
		}
	case reflect.Map:
		items := map[string]reflect.Value{}
		for key, item := range value.Seq2() {
			items[key.String()] = item
		}
		for _, key := range slices.Sorted(maps.Keys(items)) {
			under(key, items[key])
		}
	case reflect.Slice:
		for i := range value.Len() {
			item, place := value.Index(i), index(at.Place, i)
			if item.Kind() == reflect.Struct && item.FieldByName("Name").IsValid() {
				place = child(at.Place, item.FieldByName("Name").String())
			}
			found = append(found, references(Reference{Key: index(at.Key, i), Place: place}, item)...)
		}
	}
	return found
}
