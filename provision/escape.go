package provision

import (
	"reflect"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Text from a service, a file or a journal can contain terminal escape sequences and line breaks. It is escaped
// where it leaves the engine and flows: in events, previews, statuses, lookups and errors. Code that builds a
// message does not escape its parts.

// Printable makes text safe for one line of a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, ansi.Strip(text))
}

// PrintableLines is Printable for text that has several lines.
func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Escaped returns a copy of a value in which every exported string and map key is Printable.
// A field with the struct tag text:"lines" keeps its line breaks.
func Escaped[T any](value T) T {
	escape(reflect.ValueOf(&value).Elem(), Printable)
	return value
}

func escape(v reflect.Value, clean func(string) string) {
	if v.IsZero() {
		return
	}
	escapedCopy := func(from reflect.Value) reflect.Value {
		to := reflect.New(from.Type()).Elem()
		to.Set(from)
		escape(to, clean)
		return to
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(clean(v.String()))
	case reflect.Pointer:
		v.Set(escapedCopy(v.Elem()).Addr())
	case reflect.Slice:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(items, v)
		for i := range items.Len() {
			escape(items.Index(i), clean)
		}
		v.Set(items)
	case reflect.Map:
		items := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, item := range v.Seq2() {
			items.SetMapIndex(escapedCopy(key), escapedCopy(item))
		}
		v.Set(items)
	case reflect.Struct:
		for field, item := range v.Fields() {
			if field.Tag.Get("text") == "lines" {
				escape(item, PrintableLines)
			} else if field.IsExported() {
				escape(item, clean)
			}
		}
	}
}
