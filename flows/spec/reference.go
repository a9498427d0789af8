package spec

import (
	"cmp"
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

// Source returns the name of the environment variable, file, vault secret or key that provides the content.
func (r Reference) Source() string { return cmp.Or(r.Secret.String(), string(r.File), r.Key) }

// References lists the spec's references. It finds them by type, so a new field is included automatically.
func (s Spec) References() (found []Reference) {
	places := map[string]string{}
	s.Walk(func(v Value) bool {
		if !v.IsSet() {
			return false
		}
		ref := Reference{Key: v.Path, Place: child(places[parent(v.Path)], v.Field.Key())}
		switch value := v.v.Interface().(type) {
		case Secret:
			ref.Secret = value
		case Path:
			ref.File = value
		case ProxyURL:
			if _, needed := value.Password(); !needed {
				return false
			}
			ref.Proxy = value
		default:
			places[v.Path] = ref.Place
			for i, name := range v.Items() {
				places[index(v.Path, i)] = child(ref.Place, name)
			}
			return true
		}
		found = append(found, ref)
		return false
	})
	return found
}
