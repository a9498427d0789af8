package provision

import (
	"reflect"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

func TestEscapedCleansEveryStringOfACopy(t *testing.T) {
	event := func(text, lines string) Event {
		return Event{Line: text, Step: &Step{Detail: text}, Steps: []Step{{ID: text}}, Next: &state.Next{Reason: lines, Command: text},
			Outputs: &Outputs{Ingress: map[string]IngressOutput{text: {Address: text}}}}
	}
	const hostile = "a\x1b[31mb\x1b]0;title\x07c\r\nd é"
	original := event(hostile, hostile)
	if got, want := Escaped(original), event("abc  d é", "abc \nd é"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s", marshal(got), marshal(want))
	}
	if !reflect.DeepEqual(original, event(hostile, hostile)) {
		t.Errorf("the original has changed to %s", marshal(original))
	}
}
