package search

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func FuzzParse(f *testing.F) {
	f.Add(`name = 'o''neil' AND (n IN (1, '2') OR name NOT ILIKE 'A\_%')`, "o'neil")
	f.Add("name <> true or name like '_'", `50%\_`)
	f.Add("name = \x1b[2J", "\n")
	f.Add("unknown = '", "")
	f.Fuzz(func(t *testing.T, text, value string) {
		if len(text)+len(value) > maxLength/4 {
			t.Skip("the queries that are built from it could pass the limit")
		}
		record := Record{"name": {value}, "n": {"1"}}
		holds := func(text string, want bool) {
			if query, err := Parse(text, known); err != nil || query(record) != want {
				t.Fatalf("%q on %q: want %t (error: %v)", text, value, want, err)
			}
		}
		holds("name = "+quoted(value), true)
		holds("name NOT IN ('', "+quoted(value)+")", false)
		literal := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(value)
		holds("name LIKE "+quoted(literal), true)
		holds("name ILIKE "+quoted(literal+"_"), false)

		query, err := Parse(text, known)
		switch {
		case err != nil:
			if message := err.Error(); query != nil || !utf8.ValidString(message) || strings.ContainsFunc(message, unicode.IsControl) {
				t.Fatalf("the refusal is %q", message)
			}
		case strings.TrimSpace(text) != "":
			want := query(record)
			holds("n = 1 AND ("+text+")", want)
			holds(text+" OR n = 2", want)
			holds("("+text+") AND n = 2", false)
			if query(Record{}) {
				t.Fatalf("%q holds for a record with no values", text)
			}
		}
	})
}
