package aro_test

import (
	"net/http"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestTheOldSecretIsSentAgainAfterAnInterruptedRotation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id, newSecret := w.ownPrincipal()
	first := newSecret()
	s := cluster("c", withPrincipal(id, w.file("secret", first)))
	w.Ready(s)

	w.file("secret", newSecret())
	w.Inject(flowtest.When(about(http.MethodPatch, "openShiftClusters"), w.Die(true)))
	w.Expect(w.Apply(s), state.PhaseInterrupted)
	w.Inject(nil)
	w.file("secret", first)
	w.Plans(s, "update cluster/c servicePrincipal.clientSecret")
	w.Ready(s)
}
