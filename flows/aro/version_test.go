package aro_test

import (
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAROChoosesTheVersionUnlessASizeNeedsALaterOne(t *testing.T) {
	t.Parallel()
	for rest, want := range map[string]struct{ sent, installed string }{
		"": {"", "4.18.34"},
		"pools: [{name: w, machineType: Standard_D4s_v6}]":  {"4.20.15", "4.20.15"},
		"azure: {controlPlaneMachineType: Standard_D8s_v6}": {"4.20.15", "4.20.15"},
	} {
		w, body := newWorld(t), ""
		w.recordCreate(&body)
		w.NoWait = true
		w.Expect(w.Apply(cluster("c", rest)), state.PhaseWaiting)
		if sent := flowtest.Field(body, "version"); sent != want.sent {
			t.Errorf("%q: the version sent is %q", rest, sent)
		}
		w.Mentions(w.Exported("c", export.Spec), "version: "+want.installed)
		w.NoWait = false
		w.Ready(cluster("c", rest))
	}
}
