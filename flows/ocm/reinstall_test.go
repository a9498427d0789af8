package ocm_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAFailedClusterThatWasDeletedByHandIsReinstalled(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	flowtest.Must(0, w.box.AddFault(sandbox.Fault{Kinds: []string{"fail-install"}, Times: 1}))
	failed := w.Expect(w.Apply(s), state.PhaseFailed).Outputs.ClusterID
	w.ocm(http.MethodDelete, "/clusters/"+failed, "")
	w.Refused(s, "add --reinstall")
	w.Reinstall = true
	if id := w.Expect(w.Apply(s), state.PhaseReady).Outputs.ClusterID; id == failed {
		t.Errorf("the cluster is still %s", id)
	}
	w.Clean("c")
}

func TestAReinstallAppliesCorrectedTagsToTheRolesAndNetwork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.AddFault(sandbox.Fault{Kinds: []string{"fail-install"}, Times: 1}))
	w.Expect(w.Apply(cluster("c", "tags: {team: a, spare: b}")), state.PhaseFailed)
	w.Reinstall = true
	w.Refused(cluster("c", "tags: {team: a b}"), "digits and @_.:/=+-, with no spaces")
	corrected := cluster("c", "tags: {team: c}")
	w.Expect(w.Apply(corrected), state.PhaseReady)
	w.lacks(strings.Join(w.Inventory(), "\n"), "spare:b", "team:a")
	w.Reinstall = false
	w.Plans(corrected)
	w.Clean("c")
}
