package spec

import (
	"maps"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
)

func TestSelectorsOverlapExactlyWhenKubernetesFindsLabelsForBoth(t *testing.T) {
	term := rapid.StringMatching(`!?[ab]|[ab](=|==|!=)[xy]?|[ab] (in|notin) \([xy](,[xyz])?\)`)
	text := rapid.Map(rapid.SliceOfN(term, 0, 4), func(terms []string) string { return strings.Join(terms, ",") })
	rapid.Check(t, func(t *rapid.T) {
		first, second := text.Draw(t, "first"), text.Draw(t, "second")
		theirs, others, want := must(labels.Parse(first)), must(labels.Parse(second)), false
		values := []string{"absent", "", "x", "y", "z", "other"}
		for _, a := range values {
			for _, b := range values {
				set := labels.Set{"a": a, "b": b}
				maps.DeleteFunc(set, func(_, value string) bool { return value == "absent" })
				want = want || theirs.Matches(set) && others.Matches(set)
			}
		}
		ours, ok := parseSelector(first)
		other, _ := parseSelector(second)
		if !ok || ours.overlaps(other) != want || ours.needsLabel() == theirs.Matches(labels.Set{}) {
			t.Fatalf("got %+v and %+v, want an overlap: %t", ours, other, want)
		}
	})
}
