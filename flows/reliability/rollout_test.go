package reliability

import (
	"net/http"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAProfileIsReadyOnlyOnceItsRouterHasRolledOut(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := openWorld(t, t.TempDir(), sandbox.Options{Speed: 30})
		for _, profile := range []string{"default", "inner"} {
			for _, replicas := range []string{"3", "4"} {
				rest := ", replicas: " + replicas + "}]"
				if profile == "inner" {
					rest = ", domain: inner.example.org" + rest
				}
				w.wants(w.tryApply(onARO.spec("ingress: [{name: "+profile+rest)), state.PhaseReady)
				w.Mentions(outsider{w}.inCluster(http.MethodGet, controllersPath+"/"+profile, ""),
					`"availableReplicas":`+replicas, `{"type":"Available","status":"True"`,
					`{"type":"DeploymentRollingOut","status":"False"`)
			}
		}
	})
}
