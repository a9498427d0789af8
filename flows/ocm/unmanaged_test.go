package ocm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

func (w *world) unmanaged(want ...string) []flows.UnmanagedCluster {
	w.Helper()
	all := flowtest.Must(w.Unmanaged(w.Context()))
	got := slice.Map(all, func(u flows.UnmanagedCluster) string { return fmt.Sprint(u.Name, " ", u.Product, " ", u.Region) })
	if !slices.Equal(got, want) {
		w.Fatalf("the unmanaged clusters are %q, want %q", got, want)
	}
	return all
}

func TestUnmanagedClustersAreMatchedByIDAndCanBeImported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := "/clusters/" + w.Ready(osd("a", "")).Outputs.ClusterID
	w.unmanaged()

	// The run a still exists, but the cluster of that name is now someone else's.
	w.ocm("DELETE", path, "")
	w.Elsewhere(w.newHome(), func() {
		w.Ready(cluster("b", inPreparedVPC))
		w.Ready(osd("a", ""))
	})
	all := w.unmanaged("a osd us-east-2", "b rosa-hcp us-east-2")

	w.Expect(flowtest.Must(w.Record(flowtest.Must(w.PreviewImport(t.Context(), all[1].ImportSpec())))), state.PhaseReady)
	w.unmanaged("a osd us-east-2")

	flowtest.Must(0, os.WriteFile(filepath.Join(w.Home.Dir(), "runs", "b", "journal.jsonl"), []byte("{}\n{}\n"), 0o600))
	if all, err := w.Unmanaged(t.Context()); len(all) != 2 || strings.Count(fmt.Sprint(err), "is damaged") != 1 {
		t.Errorf("got %v and %v", all, err)
	}
}

func TestAClusterWhoseCreateLostItsReplyIsNotUnmanaged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.On("POST /clusters", w.Die(true)))
	if status := w.Expect(w.Apply(osd("c", "")), state.PhaseInterrupted); status.Outputs.ClusterID != "" {
		t.Fatalf("the journal has the id: %+v", status.Outputs)
	}
	w.Inject(nil)
	w.unmanaged()
	w.Lose("c")
	w.unmanaged("c osd us-east-2")
}

func TestGovCloudIsSearchedOnceARunIsThere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := classic("theirs", "region: us-gov-west-1\nfips: true\napi: {visibility: Private}")
	w.Elsewhere(w.newHome(), func() { w.Expect(w.Apply(s), state.PhaseReady) })
	w.unmanaged()
	s.Name = "ours"
	w.Expect(w.Apply(s), state.PhaseReady)
	all := w.unmanaged("theirs rosa-classic us-gov-west-1")
	w.Expect(flowtest.Must(w.Record(flowtest.Must(w.PreviewImport(t.Context(), all[0].ImportSpec())))), state.PhaseReady)
}
