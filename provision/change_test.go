package provision

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestDiffNamesNestedValues(t *testing.T) {
	from := json.RawMessage(`{"name":"a","tags":{"kept":"1","team":"x","gone":"2"},"pool":{"size":{"min":1}},"zones":["a"],"none":null}`)
	to := json.RawMessage(`{"name":"a","tags":{"kept":"1","team":"y","blank":""},"pool":{"size":{"min":2}},"zones":["a","b"],"none":{}}`)
	want := []Field{
		{"pool.size.min", "1", "2"}, {"tags.blank", "", `""`}, {"tags.gone", "2", ""},
		{"tags.team", "x", "y"}, {"zones", `["a"]`, `["a","b"]`},
	}
	if got := Diff(from, to); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
