package render

import (
	"reflect"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func specFile(s export.Subject) (export.Bundle, error) {
	var notes export.Notes
	for i, address := range []spec.ProxyURL{s.Spec.Network.Proxy.HTTP, s.Spec.Network.Proxy.HTTPS} {
		if _, needed := address.Password(); needed {
			notes.Note("network.proxy.%s: the password is omitted. Replace [redacted] with it, unless shiftwiz has already stored it "+
				"for this cluster.", []string{"http", "https"}[i])
		}
	}
	var files []string
	s.Spec.Walk(func(v spec.Value) bool {
		if v.IsSet() && (v.Field.Type() == reflect.TypeFor[spec.Path]() || v.Secret().File != "") {
			files = append(files, v.Text())
		}
		return true
	})
	if len(files) > 0 {
		notes.Note("The spec refers to local files, which are not exported: %s", strings.Join(files, ", "))
	}
	text, err := export.YAML(s.Spec)
	return notes.Bundle(export.File{Name: s.Spec.Name + ".yaml", Content: export.Comment(notes.Texts()...) + text}), err
}
