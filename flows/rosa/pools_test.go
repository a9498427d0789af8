package rosa_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestLabelsAndTaintsChangeInPlaceAndOthersStay(t *testing.T) {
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

			// It is stopped once the journal has the new spec, and the service still the old.
			s := with("labels: {tier: web}", "labels: {same: x, flag: ''}, taints: ['old=z:NoExecute']")
			w.Plans(s, "update "+c.first+" labels.tier", "update "+c.node+" labels.flag labels.old taints.old:NoExecute taints.old:NoSchedule")
			w.Inject(flowtest.On("PATCH "+path, w.Die(false)))
			w.Expect(w.Apply(s), state.PhaseInterrupted)
			w.Inject(nil)
			w.Expect(w.Resume("c"), state.PhaseReady)
			w.Plans(s)
			w.Mentions(w.ocm(http.MethodGet, path, ""), `"labels":{"flag":"","same":"x","theirs":"y"}`,
				`"taints":[{"key":"old","value":"z","effect":"NoExecute"},{"key":"theirs","value":"y","effect":"NoExecute"}]`)

			// Ours is put back, and one that has left the spec is anyone's again.
			w.ocm(http.MethodPatch, path, `{"labels":{"flag":"","same":"changed","old":"theirs"}}`)
			w.Plans(s, "update "+c.node+" labels.same")
			w.Mentions(fmt.Sprint(flowtest.Must(w.Refresh(t.Context(), "c")).Steps), c.node+" Workers pending has other labels or taints")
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
