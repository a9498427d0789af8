//go:build conformance

package conformance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

func TestIngressProfileWaitsForAMissingSecretOnARealAPIServer(t *testing.T) {
	c := newAPICluster(t, startAPIServer(t), false)
	before := c.live()
	next := c.run(c.plan(c.with(named("inner")+"visibility: Private, certificateSecret: later")), state.PhaseWaiting).Next
	if !strings.Contains(next.Reason, "oc create secret tls later") {
		t.Errorf("the run waits with %+v, want the command that creates the secret", next)
	}
	same(t, "the controllers", c.live(), before)

	must(t, c.server.do(t, http.MethodPost, secretsPath, asJSON(`{"metadata": {"name": "later"}}`)))
	resumed, err := c.runner.PreviewResume(t.Context(), c.name)
	must(t, err)
	c.answers(c.run(resumed, state.PhaseReady), "inner", "Internal")
}
