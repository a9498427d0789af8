package search

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func known(field string) bool { return field != "unknown" }

func TestQueries(t *testing.T) {
	record := Flatten([]byte(`{"name": "o'neil and co", "on": true, "n": 3, "gone": null, "roles": [{"arn": "x/a-1"}, {"arn": "x/b_2"}]}`))
	for text, want := range map[string]bool{
		``:                                     true,
		`name = 'o''neil and co'`:              true,
		`name != 'o''neil and co'`:             false,
		`on='true' and on = true AND n = 3`:    true,
		`roles.arn LIKE '%/b__'`:               true,
		`roles.arn like '%/a\_1'`:              false,
		`name LIKE 'O%'`:                       false,
		`name ILIKE 'O%'`:                      true,
		`name LIKE 'o.neil%'`:                  false,
		`n IN ('2', '3')`:                      true,
		`n NOT IN (2, 3)`:                      false,
		`gone != 'x'`:                          false,
		`n = 3 OR n = 4 AND on = 'false'`:      true,
		`(n = 3 OR n = 4) AND on = 'false'`:    false,
		`n = 4 AND on = 'false' OR ((n <> 4))`: true,
	} {
		if query, err := Parse(text, known); err != nil || query(record) != want {
			t.Errorf("%s: want %v (error: %v)", text, want, err)
		}
	}
}

func TestMalformedQueriesAreRefused(t *testing.T) {
	for _, text := range []string{`unknown = 'a'`, `name`, `name = a`, `name = 'a`, `name = "a"`, `(n = 1`, `n = 1)`,
		`n = 1 AND`, `n IN ()`, `n IN (1 2)`, `'n' = 1`,
		strings.Repeat("(", 1<<20), "n LIKE '" + strings.Repeat("%", 1<<21) + "'"} {
		if _, err := Parse(text, known); err == nil {
			t.Errorf("%.40s was accepted", text)
		}
	}
}

func TestAnyQuotedTextMatchesOnlyItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.String().Draw(t, "value")
		query, err := Parse("name = '"+strings.ReplaceAll(value, "'", "''")+"'", known)
		if err != nil || !query(Record{"name": {value}}) || query(Record{"name": {value + "x"}}) {
			t.Fatalf("error: %v", err)
		}
	})
}
