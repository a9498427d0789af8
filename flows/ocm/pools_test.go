package ocm_test

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestLabelsAndTaintsChangeInPlaceAndForeignOnesAreKept(t *testing.T) {
	t.Parallel()
	for product, c := range map[string]struct{ first, node, path string }{
		"rosa-hcp":     {"node-pool/a/us-east-2a", "node-pool/b/us-east-2a", "/node_pools/b"},
		"rosa-classic": {"machine-pool/a", "machine-pool/b", "/machine_pools/b"},
	} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			with := func(first, second string) spec.Spec {
				return cluster("c", "product: "+product+inPreparedVPC+"pools: [{name: a, "+first+"}, {name: b, "+second+"}]")
			}
			id := w.Ready(with("", "labels: {old: x, same: x}, taints: ['old=x:NoSchedule']")).Outputs.ClusterID
			path := "/clusters/" + id + c.path
			w.ocm(http.MethodPatch, path, `{"labels":{"old":"x","same":"x","theirs":"y"},"taints":[`+
				`{"key":"old","value":"x","effect":"NoSchedule"},{"key":"theirs","value":"y","effect":"NoExecute"}]}`)

			// The apply is interrupted while the journal has the new spec and the service still has the old one.
			s := with("labels: {tier: web}", "labels: {same: x, flag: ''}, taints: ['old=z:NoExecute']")
			w.Plans(s, "update "+c.first+" labels.tier",
				"update "+c.node+" labels.flag labels.old taints.old:NoExecute taints.old:NoSchedule")
			w.Inject(flowtest.On("PATCH "+path, w.Die(false)))
			w.Expect(w.Apply(s), state.PhaseInterrupted)
			w.Inject(nil)
			w.Expect(w.Resume("c"), state.PhaseReady)
			w.Plans(s)
			w.Mentions(w.ocm(http.MethodGet, path, ""), `"labels":{"flag":"","same":"x","theirs":"y"}`,
				`"taints":[{"key":"old","value":"z","effect":"NoExecute"},{"key":"theirs","value":"y","effect":"NoExecute"}]`)

			// A managed label is restored, and anyone can set a label that was removed from the spec.
			w.ocm(http.MethodPatch, path, `{"labels":{"flag":"","same":"changed","old":"theirs"}}`)
			w.Plans(s, "update "+c.node+" labels.same")
			w.Mentions(fmt.Sprint(flowtest.Must(w.Refresh(t.Context(), "c")).Steps),
				c.node+" Workers pending has different labels or taints")
			w.Ready(s)
			w.Mentions(w.ocm(http.MethodGet, path, ""), `"labels":{"flag":"","old":"theirs","same":"x"}`)

			// An earlier release journalled only the pool's id.
			journal := flowtest.Must(w.Home.Open("c"))
			node := journal.Node(c.node)
			node.Handle = []byte(`{"id":"b"}`)
			flowtest.Must(0, errors.Join(journal.Append(state.Record{Node: &node}), journal.Close()))
			w.ocm(http.MethodPatch, path, `{"labels":{"same":"x"},"taints":[{"key":"old","value":"z","effect":"NoExecute"}]}`)
			if got := w.Ready(with("", "")).Outputs.ClusterID; got != id {
				t.Errorf("the cluster is now %s, not %s", got, id)
			}
			w.lacks(w.ocm(http.MethodGet, path, ""), `"labels"`, `"taints"`)
			w.Clean("c")
		})
	}
}

// poolIDs lists the node pools and machine pools, without the cluster's id.
func (w *world) poolIDs() string {
	var ids []string
	for _, r := range slices.Concat(w.Resources("node-pool"), w.Resources("machine-pool")) {
		ids = append(ids, path.Base(r.ID))
	}
	return strings.Join(slices.Sorted(slices.Values(ids)), " ")
}

func (w *world) hasPools(want string) {
	w.Helper()
	if got := w.poolIDs(); got != want {
		w.Errorf("the pools are %q, want %q", got, want)
	}
}

func TestTheDefaultPoolIsChangedAndDeletedLikeAnyOther(t *testing.T) {
	t.Parallel()
	for product, c := range map[string]struct{ node, id, folder string }{
		"rosa-hcp":     {"node-pool/%s/us-east-2a", "workers", "/node_pools/"},
		"rosa-classic": {"machine-pool/%s", "worker", "/machine_pools/"},
	} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			with := func(pools string) spec.Spec {
				return cluster("c", "product: "+product+inPreparedVPC+"pools: ["+pools+"]")
			}
			node := func(pool string) string { return fmt.Sprintf(c.node, pool) }
			const tainted = "{name: a, taints: ['k=v:NoSchedule']}"
			at := "/clusters/" + w.Ready(with(tainted+", {name: b}")).Outputs.ClusterID + c.folder + c.id
			w.Mentions(w.ocm(http.MethodGet, at, ""), `"effect":"NoSchedule"`)
			w.Plans(with("{name: b}, " + tainted))
			w.Refused(with(tainted), "pools: the cluster's system pods need")
			w.Mentions(w.Plan(with("{name: b}, {name: "+c.id+"}")).Problems().Error(), "pools[1].name: the service reserves")

			w.ocm(http.MethodDelete, at, "")
			w.Plans(with(tainted+", {name: b}"), "create "+node("a"))
			w.Inject(flowtest.On("POST /clusters/", w.Die(true)))
			w.Expect(w.Apply(with(tainted+", {name: b}")), state.PhaseInterrupted)
			w.Inject(nil)
			w.Expect(w.Resume("c"), state.PhaseReady)
			w.Ready(with("{name: b}, {name: a, replicas: 0}"))
			w.hasPools("b " + c.id)

			w.Plans(with("{name: d}"), "create "+node("d"), "delete "+node("a"), "delete "+node("b"))
			w.Ready(with("{name: d}"))
			w.hasPools("d")
			w.Ready(with("{name: a, replicas: 1}, {name: d}, {name: " + c.id + ", replicas: 0}"))
			w.hasPools("a d " + c.id)
			w.Clean("c")
		})
	}
}

func TestTheDefaultPoolLeavesZonesAndIsNeverOrphaned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(pools string) spec.Spec { return cluster("c", "network: {multiAZ: true}\npools: ["+pools+"]") }
	// An earlier cluster with the same name has left records of its pools.
	w.Ready(with("{name: a}"))
	w.Clean("c")
	w.Inject(flowtest.When(func(c flowtest.Call) bool { return strings.HasSuffix(c.Name, "/node_pools") }, w.Die(false)))
	w.Expect(w.Apply(with("{name: a}")), state.PhaseInterrupted)
	w.Inject(nil)
	w.Refused(with("{name: b}"), "OCM is creating the pool a along with the cluster")
	w.Ready(with("{name: a}"))
	all := w.poolIDs()
	w.Ready(with("{name: a, replicas: 2, zones: [us-east-2b]}"))
	w.Mentions(w.Counts(), "1 node-pool")
	w.Ready(with("{name: a, replicas: 4}"))
	w.hasPools(all)
	w.Ready(with("{name: b}"))
	w.hasPools("b-0 b-1 b-2")
	w.Clean("c")
}
