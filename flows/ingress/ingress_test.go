package ingress_test

import (
	"log/slog"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestOnlyProfilesThatAreNeitherNamedNorOursAreSomeoneElses(t *testing.T) {
	run := &state.Run{Nodes: map[string]state.Node{
		ingress.Node("leaving"):  {Stage: state.Done, Owner: "run"},
		ingress.Node("borrowed"): {Stage: state.Done},
	}}
	profiles := ingress.Open(flows.Request{Run: run}, kube.Access{}, nil, "", slog.New(slog.DiscardHandler))
	got := profiles.Check(spec.Spec{Ingress: []spec.Ingress{{Name: "default"}}}, []string{"borrowed", "default", "leaving"}).Warning
	if want := "the ingress profile borrowed was added by someone else, and is left alone"; got != want {
		t.Errorf("got %q", got)
	}
}
