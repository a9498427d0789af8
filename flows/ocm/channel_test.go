package ocm_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	changeChannel = "update channel/c channel"
	planeUpgrade  = "update upgrade/c version"
)

func (w *world) setChannel(at, channel string) {
	w.Helper()
	w.ocm(http.MethodPatch, at, fmt.Sprintf(`{"channel":%q}`, channel))
}

func (w *world) inChannel(at, want string) {
	w.Helper()
	if got := flowtest.Field(w.ocm(http.MethodGet, at, ""), "channel"); got != want {
		w.Errorf("the channel is %s, want %s", got, want)
	}
}

// offering replaces every list of available upgrades in the replies.
func offering(versions string) flowtest.Fault {
	list := regexp.MustCompile(`"available_upgrades":\[[^]]*]`)
	return flowtest.Edit(func(body []byte) []byte { return list.ReplaceAll(body, []byte(`"available_upgrades":[`+versions+`]`)) })
}

func TestAMinorUpgradeChangesTheChannelFirst(t *testing.T) {
	t.Parallel()
	for product, rest := range map[string]string{"rosa-hcp": inPreparedVPC, "rosa-classic": inPreparedVPC, "osd": ""} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			version := func(v string) spec.Spec { return cluster("c", "product: "+product+"\nversion: "+v+rest) }
			at := "/clusters/" + w.Ready(version("4.19.9")).Outputs.ClusterID
			w.lacks(w.ocm(http.MethodGet, at, ""), `"4.20.`)
			w.Ready(version("4.19.12"))
			w.inChannel(at, "stable-4.19")

			p := w.Plan(version("4.20"))
			w.Mentions(fmt.Sprint(p.Problems(), p.Changes, p.Gates),
				"channel/c Upgrade [{channel stable-4.19 stable-4.20}] } {update upgrade/c", gate420)
			w.inChannel(at, "stable-4.19")
			w.Agree = []string{gate420}
			patches := w.sent("PATCH")
			w.Ready(version("4.20"))
			if got, want := patches(), "PATCH "+at+` {"kind":"Cluster","channel":"stable-4.20"}`; got != want {
				t.Errorf("sent %s, want %s", got, want)
			}
			w.runs("4.20.10", at)
			w.Mentions(w.journal("c"), `"ocm.channel"`)
			w.Clean("c")
		})
	}
}

func TestAnImportedClusterKeepsItsChannelGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(hcpAt("4.18")).Outputs.ClusterID
	w.setChannel(at, "eus-4.18")
	w.Lose("c")
	w.Import(hcpAt("4.18"))
	s := w.Reloaded("c")
	s.Version = "4.20"
	w.Refused(s, "4.20 is not offered as an upgrade from 4.18.28; the service offers 4.19.18")

	// The eus group has no channel for an odd minor version.
	s.Version = "4.19"
	w.Mentions(fmt.Sprint(w.Plan(s).Changes), "eus-4.18 eus-4.20")
	w.Ready(s)
	s.Version, w.Agree = "4.20", []string{gate420}
	w.lacks(fmt.Sprint(w.Plan(s).Changes), "channel")
	w.Ready(s)
	w.inChannel(at, "eus-4.20")
	w.runs("4.20.10", at, at+"/node_pools/workers")
}

func TestAGateOfTheNewChannelStopsTheApplyBeforeAnyPoolIsDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(hcpAt("4.19")).Outputs.ClusterID
	w.Inject(flowtest.On("GET /version_gates", flowtest.Answer(http.StatusOK, "application/json", `{"items":[],"total":0}`)))
	s := hcpAt("4.20", "pools: [{name: next}]")
	if gates := w.Plan(s).Gates; len(gates) > 0 {
		t.Errorf("the plan has %v", gates)
	}
	w.Expect(w.Apply(s), state.PhaseWaiting, "removes Kubernetes APIs", "shiftwiz resume c --agree "+gate420)
	w.hasPools("workers")
	w.policiesCreated(0)
	w.Mentions(fmt.Sprint(flowtest.Must(w.PreviewResume(t.Context(), "c")).Gates), gate420)

	w.Agree = []string{gate420}
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.hasPools("next")
	w.runs("4.20.10", at, at+"/node_pools/next")
}

func TestTheOfferIsReadAgainAfterTheChannelChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	osdAt := func(version string) spec.Spec { return osd("c", "version: "+version) }
	at := "/clusters/" + w.Ready(osdAt("4.18")).Outputs.ClusterID

	// No upgrade is offered before the change. Afterwards the offer is delayed, and then lacks the newest patch.
	var reads atomic.Int32
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		switch changed := strings.Contains(fmt.Sprint(w.Writes()), "UpdateCluster"); {
		case c.Name != "GET "+at && !strings.HasPrefix(c.Name, "GET /versions/"):
			return send(), nil
		case !changed || reads.Add(1) < 4:
			return offering("")(c, send)
		default:
			return offering(`"4.19.12"`)(c, send)
		}
	})
	w.Mentions(fmt.Sprint(w.Plans(osdAt("4.19"), changeChannel, planeUpgrade).Changes), "4.18.28 4.19.18")
	w.Expect(w.Apply(osdAt("4.19")), state.PhaseWaiting, "offers 4.19.12, but not the planned 4.19.18", "shiftwiz resume c")
	w.policiesCreated(0)
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.runs("4.19.12", at)
	w.resolvedVersion("4.19.12")
}

func TestAChannelChangeResumes(t *testing.T) {
	t.Parallel()
	for _, applied := range []bool{false, true} {
		w := newWorld(t)
		at := "/clusters/" + w.Ready(osd("c", "version: 4.18")).Outputs.ClusterID
		w.Inject(flowtest.On("PATCH", w.Die(applied)))
		w.Expect(w.Apply(osd("c", "version: 4.19")), state.PhaseInterrupted)
		w.Inject(nil)
		w.Expect(w.Resume("c"), state.PhaseReady)
		w.runs("4.19.18", at)
		w.policiesCreated(1)
	}
}

func TestAnUpgradeIsRetriedUntilItsAgreementTakesEffect(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(osd("c", "version: 4.19")).Outputs.ClusterID
	var refused atomic.Bool
	w.Agree = []string{gate420}
	w.Inject(flowtest.When(func(c flowtest.Call) bool { return schedules(c) && !refused.Swap(true) },
		flowtest.Answer(http.StatusBadRequest, "application/json",
			`{"code":"CLUSTERS-MGMT-400","reason":"There are missing version gate agreements","details":[{"id":"`+gate420+`"}]}`)))
	w.Ready(osd("c", "version: 4.20"))
	w.runs("4.20.10", at)
}

func TestTheChannelIsChosenChangedImportedAndExported(t *testing.T) {
	t.Parallel()
	for product, rest := range map[string]string{"rosa-hcp": inPreparedVPC, "rosa-classic": inPreparedVPC, "osd": ""} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			with := func(keys string) spec.Spec {
				return cluster("c", "product: "+product+"\npools: [{name: a}, {name: b}]\n"+keys+rest)
			}
			w.Mentions(w.Plan(with("channel: eus\nversion: 4.19.12")).Problems().Error(), "in the channel group eus", "4.20.10, 4.19.18")
			w.Mentions(w.Plan(with("channel: candidate")).Problems().Error(), "no version is offered")
			versions := flowtest.Must(w.Lookup(t.Context(), catalog.Query{List: spec.ListVersions, Product: spec.OSD, Channel: "fast"}))
			w.Mentions(fmt.Sprint(versions.Choices), "[{4.20.14  false}]")

			at := "/clusters/" + w.Ready(with("channel: eus\nversion: 4.19")).Outputs.ClusterID
			w.inChannel(at, "eus-4.20")
			w.Mentions(w.journal("c"), `{"v":2,"seq":1,`)
			w.Plans(with(""))
			w.Mentions(w.Exported("c", export.Spec), "channel: eus")
			w.Mentions(w.Exported("c", export.HCL), map[bool]string{false: `"eus"`, true: "channel: rhcs cannot"}[product == "osd"])
			w.Elsewhere(w.newHome(), func() {
				w.Expect(w.Import(with("")), state.PhaseReady)
				w.Mentions(w.Exported("c", export.Spec), "channel: eus")
			})
			w.Lose("c")
			w.Expect(w.Recover(with("channel: eus")), state.PhaseReady)

			w.Refused(with("channel: fast"), "channel: the cluster's version, 4.19.18, is not in the channel group fast")
			w.Refused(with("channel: stable\nversion: 4.20"), "channel: cannot change together with version")
			w.Plans(with("channel: stable"), "update settings/c channel")
			w.Ready(with("channel: stable"))
			w.inChannel(at, "stable-4.19")
			w.Later()
			w.setChannel(at, "eus-4.20")
			w.Plans(with(""))
			w.Plans(with("channel: stable"), "update settings/c channel")
			w.Clean("c")
		})
	}
}
