package ocm_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestANewClusterGetsTheServicesDefaultVersion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	resolves := func(s spec.Spec, want string) {
		t.Helper()
		if got := w.Plan(s).Resolved.Version; got != want {
			t.Errorf("%s %s %q resolves to %s, want %s", s.Product, s.Kind, s.Version, got, want)
		}
	}
	resolves(cluster("c", ""), "4.19.18")
	resolves(osd("c", ""), "4.19.18")
	resolves(cluster("c", "version: 4.20"), "4.20.10")
	// Roles support every version up to their own.
	resolves(classicRoles("r", ""), "4.20.11")

	w.Inject(flowtest.Rewrite(`"hosted_control_plane_default":true`, `"hosted_control_plane_default":false`))
	resolves(cluster("c", ""), "4.20.10")
	resolves(classic("c", ""), "4.19.18")
}

func TestTheFirstPoolOfHCPGetsItsLabelsAfterTheInstall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(cluster("c", "pools: [{name: a, labels: {tier: web}}]"+inPreparedVPC)).Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, at+"/node_pools/workers", ""), `"labels":{"tier":"web"}`)
}

func TestASecondHCPPoolScalesFromZero(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(size string) spec.Spec {
		return cluster("c", "pools: [{name: a}, {name: b, "+size+"}]"+inPreparedVPC)
	}
	at := "/clusters/" + w.Ready(with("minReplicas: 0, maxReplicas: 3")).Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, at+"/node_pools/b", ""), `"min_replica":0,"max_replica":3`)
	w.Mentions(w.Exported("c", "hcl"), "min_replicas = 0")
	none := with("minReplicas: 0, maxReplicas: 3")
	none.Pools[1].MaxReplicas = new(0)
	w.Mentions(spec.Validate(none).Error(), "pools[1].maxReplicas")
	w.Lose("c")
	w.Import(with(""))
	w.Mentions(w.Exported("c", "spec"), "minReplicas: 0")
}

func TestTheConsoleIsReadAgainOnceThereAreWorkers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// At the sandbox's instant speed the workers would be there along with the control plane.
	withoutConsole, workers := flowtest.Rewrite(`"console":`, `"later":`), make(chan struct{}, 1)
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if strings.HasSuffix(c.Name, "/node_pools") {
			select {
			case workers <- struct{}{}:
			default:
			}
		}
		if len(workers) == 0 {
			return withoutConsole(c, send)
		}
		return send(), nil
	})
	w.Mentions(w.Expect(w.Apply(hcpAt("4.19")), state.PhaseReady).Outputs.ConsoleURL, "https://console-openshift-console.")
}

func TestAHibernatingClusterIsShownAndNotChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(rest string) spec.Spec { return classic("c", rest+inPreparedVPC) }
	at := "/clusters/" + w.Ready(with("version: 4.19.9")).Outputs.ClusterID
	w.ocm(http.MethodPost, at+"/hibernate", "")

	const advice = "rosa resume cluster --cluster c"
	w.Mentions(warnings(w.Plans(with(""))), "hibernating", advice)
	w.Mentions(flowtest.Must(w.Refresh(t.Context(), "c")).Outputs.ClusterState, "hibernating")
	for _, change := range []string{"pools: [{name: workers, replicas: 3}]", "version: 4.19.12", "version: 4.20"} {
		w.Refused(with(change), advice)
	}
	w.Mentions(flowtest.Must(w.PreviewDestroy(t.Context(), "c")).Problems().Error(), advice)

	w.ocm(http.MethodPost, at+"/resume", "")
	if shown := w.Ready(with("pools: [{name: workers, replicas: 3}]")).Outputs.ClusterState; shown != "" {
		t.Errorf("the state is shown as %s", shown)
	}
	w.Clean("c")
}
