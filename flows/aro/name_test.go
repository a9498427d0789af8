package aro_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAValidNameIsSentAsTypedAndMatchedInAnyLetterCase(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"AroProd01", "aro_prod", "1st.Prod(eu)", "A" + strings.Repeat("b_", 44) + "-"} {
		t.Run(name[:8], func(t *testing.T) {
			t.Parallel()
			const rest = "azure: {preconfiguredNSG: true}"
			w, s, upper := newWorld(t), cluster(name, rest), cluster(strings.ToUpper(name), rest)
			if id := w.Ready(s).Outputs.ClusterID; !strings.HasSuffix(id, "/"+name) || w.Resources("aro-cluster")[0].Name != name {
				t.Errorf("the cluster is %s", id)
			}
			w.Plans(upper)
			w.Mentions(w.Exported(name, export.HCL), `"`+name+`"`)

			w.Elsewhere(w.newHome(), func() {
				if got := w.Import(upper).Name; got != name {
					t.Errorf("it was imported as %s", got)
				}
				w.Plans(w.Reloaded(name))
			})
			flowtest.Must(0, w.Home.Clear())
			w.Expect(w.Recover(upper), state.PhaseReady)
			if all := flowtest.Must(w.List(flows.Full)); len(all) != 1 || all[0].Name != name {
				t.Errorf("the runs are %+v", all)
			}
			w.Clean(upper.Name)
		})
	}
}

func TestNamesThatDifferOnlyInPunctuationShareNothing(t *testing.T) {
	t.Parallel()
	w, names := newWorld(t), []string{"a-b", "a_b", "a.b", "a(b", "a)b"}
	for _, name := range names {
		w.Ready(cluster(name, "azure: {resourceGroup: rg-network}"))
	}
	w.Mentions(w.Counts(), "5 aro-cluster")
	w.Clean(names...)
}

// Until 2023, an update stored one worker profile for each MachineSet.
func TestAnOldClusterIsImportedWithValuesThatANewOneCannotHave(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() { w.Ready(cluster("c", "domain: old\npools: [{name: w, replicas: 50}]")) })
	w.Inject(flowtest.When(about(http.MethodGet, "/openShiftClusters"), flowtest.Edit(func(body []byte) []byte {
		return []byte(strings.NewReplacer(`"domain":"old"`, `"domain":"1old"`, `"podCidr":"10.128.0.0/14"`, `"podCidr":"100.64.0.0/14"`,
			"Standard_D4s_v5", "Standard_NC24ads_A100_v4",
			`"workerProfiles":[`, `"workerProfiles":[{"name":"c-worker-eastus1","count":1},{"name":"c-worker-eastus2","count":20},`,
		).Replace(string(body)))
	})))
	w.Expect(w.Import(cluster("c", "")), state.PhaseReady)
	s := w.Reloaded("c")
	if pool := s.Pools[0]; *pool.Replicas != 71 || pool.MachineType != "Standard_NC24ads_A100_v4" {
		t.Errorf("the pool has %d of %s", *pool.Replicas, pool.MachineType)
	}
	s.Tags = map[string]string{"team": "sre"}
	w.Plans(s, "update cluster/c tags.team")
	w.Mentions(w.Exported("c", export.HCL), "the cluster keeps 71.")

	s.Name = "new"
	w.Mentions(w.Plan(s).Problems().Error(), "71 is out of range", `"1old"`, "overlaps 100.64.0.0/16", "is not a size that ARO supports")
}
