package ocm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	gate420      = "00000000-0000-4000-8000-000000000420"
	firstUpgrade = "update upgrade/node-pool/workers/us-east-2a version"
)

func hcpAt(version string, rest ...string) spec.Spec {
	return cluster("c", "version: "+version+inPreparedVPC+strings.Join(rest, "\n"))
}

// atRealSpeed returns the same account and state directory at real speed, so no scheduled upgrade starts.
func (w *world) atRealSpeed() *world {
	options := w.options
	options.Speed = flowtest.Must(sandbox.ParseSpeed("1"))
	box := flowtest.Must(sandbox.Open(options))
	slow := &world{flowtest.New(w.T, flowtest.Over(box, write)), box, options}
	slow.Runner = slow.newHome()
	slow.Home, slow.NoWait = w.Home, true
	return slow
}

// scheduleElsewhere schedules an upgrade outside shiftwiz, and returns the path of the policy.
func (w *world) scheduleElsewhere(under, upgradeType, version string) string {
	w.Helper()
	w.setChannel(strings.TrimSuffix(under, "/control_plane"), "stable-"+spec.MinorVersion(version))
	start := time.Now().Add(time.Hour).Format(time.RFC3339)
	policy := fmt.Sprintf(`{"upgrade_type":%q,"schedule_type":"manual","version":%q,"next_run":%q}`, upgradeType, version, start)
	return under + "/upgrade_policies/" + flowtest.Field(w.ocm(http.MethodPost, under+"/upgrade_policies", policy), "id")
}

func (w *world) runs(version string, paths ...string) {
	w.Helper()
	for _, path := range paths {
		if got := flowtest.Field(w.ocm(http.MethodGet, path, ""), "raw_id"); got != version {
			w.Errorf("%s is at %s, want %s", path, got, version)
		}
	}
}

func (w *world) policiesCreated(want int) {
	w.Helper()
	got := slices.DeleteFunc(w.Writes(), func(line string) bool { return !strings.Contains(line, "/upgrade_policies Create") })
	if len(got) != want {
		w.Errorf("want %d policies, got %q", want, got)
	}
}

func (w *world) resolvedVersion(want string) {
	w.Helper()
	if _, resolved, err := flows.StoredSpecs(flowtest.Must(w.Home.Read("c"))); err != nil || resolved.Version != want {
		w.Errorf("the stored version is %s (%v), want %s", resolved.Version, err, want)
	}
}

func schedules(c flowtest.Call) bool {
	return c.Request.Method == http.MethodPost && strings.HasSuffix(c.Name, "/upgrade_policies") && c.Request.URL.RawQuery == ""
}

func TestTheControlPlaneIsUpgradedBeforeThePools(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(hcpAt("4.18.9")).Outputs.ClusterID
	w.ocm(http.MethodPost, at+"/node_pools", `{"id":"theirs","replicas":1,"aws_node_pool":{"instance_type":"m5.xlarge"}}`)
	w.Plans(hcpAt("4.18"))
	w.Refused(hcpAt("4.20"),
		"version: 4.20 is not offered as an upgrade from 4.18.9; the service offers 4.19.18, 4.19.12, 4.19.9, 4.18.28, 4.18.20")

	s, writes := hcpAt("4.19", "pools: [{name: workers}, {name: fresh}]"), len(w.Writes())
	p := w.Plans(s, changeChannel, planeUpgrade, "create node-pool/fresh/us-east-2a", firstUpgrade)
	got, want := p.Changes[1].Fields[0], provision.Field{Path: "version", From: "4.18.9", To: "4.19.18"}
	if got != want || len(w.Writes()) > writes {
		t.Errorf("the plan has %v, want %v, and wrote %v", got, want, w.Writes()[writes:])
	}
	w.Ready(s)
	w.runs("4.19.18", at, at+"/node_pools/workers", at+"/node_pools/fresh")
	w.runs("4.18.9", at+"/node_pools/theirs")
	w.policiesCreated(2)
	w.resolvedVersion("4.19.18")
	w.Refused(hcpAt("4.19.12"), "version: cannot change version from 4.19.18 to 4.19.12")
	w.Ready(s)
	w.Clean("c")
}

func TestAnUpgradeResumesWithoutASecondPolicy(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*world) flowtest.Fault{
		"killed before": func(w *world) flowtest.Fault { return w.Die(false) },
		"killed after":  func(w *world) flowtest.Fault { return w.Die(true) },
		"a lost reply":  func(*world) flowtest.Fault { return flowtest.LoseReply },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			at := "/clusters/" + w.Ready(hcpAt("4.18")).Outputs.ClusterID
			slow := w.atRealSpeed()
			// First the control plane's policy, then the pool's.
			for _, under := range []string{"/control_plane/", "/node_pools/"} {
				var injected atomic.Bool
				slow.Inject(flowtest.When(func(c flowtest.Call) bool {
					return schedules(c) && strings.Contains(c.Name, under) && !injected.Swap(true)
				}, fault(slow)))
				slow.Apply(hcpAt("4.19"))
				slow.Expect(slow.Resume("c"), state.PhaseWaiting, provision.ErrAccepted.Error())
				if !injected.Load() {
					t.Fatal("no policy was sent to", under)
				}
				w.runs("4.19.18", at)
			}
			w.Expect(w.Resume("c"), state.PhaseReady)
			w.runs("4.19.18", at+"/node_pools/workers")
			w.policiesCreated(2)
			w.Plans(hcpAt("4.19"))
		})
	}
}

func TestAClusterUpgradedElsewhereIsNeitherDowngradedNorRebuilt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(hcpAt("4.18.9")).Outputs.ClusterID
	w.scheduleElsewhere(at+"/control_plane", "ControlPlane", "4.19.12")
	for _, version := range []string{"4.18.9", "4.18", "4.18.20"} {
		w.Mentions(warnings(w.Plans(hcpAt(version))), "the cluster is at 4.19.12, newer than the spec's version "+version)
	}
	w.Ready(hcpAt("4.18.9"))
	w.resolvedVersion("4.19.12")
	w.Refused(hcpAt("4.17"), "cannot change version from 4.19.12 to 4.17")
	w.Plans(hcpAt("4.19"), firstUpgrade)

	// The pool is two minor versions behind at this point.
	w.Agree = []string{gate420}
	p := w.Plans(hcpAt("4.20"), changeChannel, planeUpgrade, "update upgrade/node-pool/workers/us-east-2a/via-4.19.18 version",
		firstUpgrade)
	w.Mentions(fmt.Sprint(p.Changes[1].Fields), "4.19.12 4.20.10")
	w.Ready(hcpAt("4.20"))
	w.runs("4.20.10", at, at+"/node_pools/workers")
}

func TestAGateWaitsForItsAgreement(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := "/clusters/" + w.Ready(hcpAt("4.19")).Outputs.ClusterID
	w.setChannel(at, "stable-4.20")
	s := hcpAt("4.20", "pools: [{name: next}]")
	w.Mentions(fmt.Sprint(w.Plan(s).Gates), gate420, "removes Kubernetes APIs", "https://docs.sandbox.invalid/gates/4.20")
	w.Agree = []string{"another"}
	w.Expect(w.Apply(s), state.PhaseWaiting, "removes Kubernetes APIs", "shiftwiz resume c --agree "+gate420)
	w.hasPools("next")
	w.Mentions(w.ocm(http.MethodGet, at+"/gate_agreements", ""), `"total":0`)
	w.policiesCreated(0)

	w.Agree = []string{gate420}
	w.Inject(w.Once("POST /clusters/ID/gate_agreements", flowtest.LoseReply))
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.runs("4.20.10", at, at+"/node_pools/next")
	w.Plans(s)
}

func TestForeignUpgradePoliciesAndFailedOrCancelledUpgrades(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	osdAt := func(version string) spec.Spec { return osd("c", "version: "+version) }
	at := "/clusters/" + w.Ready(osdAt("4.18.9")).Outputs.ClusterID
	slow := w.atRealSpeed()
	theirs := slow.scheduleElsewhere(at, "OSD", "4.19.18")
	id := theirs[strings.LastIndex(theirs, "/")+1:]
	slow.Mentions(warnings(slow.Plans(osdAt("4.18.9"))), id, "does not change it")
	slow.Refused(osdAt("4.19"), id)
	slow.ocm(http.MethodDelete, theirs, "")

	slow.Expect(slow.Apply(osdAt("4.19")), state.PhaseWaiting)
	slow.Refused(osdAt("4.18.9"), "cannot change from 4.19.18 to 4.18.9 while the cluster has an upgrade")
	slow.Inject(flowtest.Rewrite(`"scheduled"`, `"failed"`))
	slow.Refused(osdAt("4.19"), "an upgrade to 4.19.18 that failed")
	slow.Inject(nil)

	slow.ocm(http.MethodDelete, at+"/upgrade_policies/"+flowtest.Field(slow.ocm(http.MethodGet, at+"/upgrade_policies", ""), "id"), "")
	w.Plans(osdAt("4.18.9"))
	w.Mentions(warnings(w.Plans(osdAt("4.19"), "update upgrade/c version")), "was cancelled")
	w.Expect(w.Resume("c"), state.PhaseFailed, "the upgrade to 4.19.18 was cancelled", "shiftwiz resume c")
	w.policiesCreated(2)
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.runs("4.19.18", at)
}

func TestAClassicUpgradeUpgradesItsOwnRolesFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sharingRoles := func(version string) spec.Spec {
		return classic("d", "version: "+version+"\nroles: {accountPrefix: c}"+inPreparedVPC)
	}
	at := "/clusters/" + w.Ready(classic("c", "version: 4.18"+inPreparedVPC)).Outputs.ClusterID
	other := "/clusters/" + w.Ready(sharingRoles("4.18")).Outputs.ClusterID
	w.Mentions(w.Plan(sharingRoles("4.19")).Problems().Error(), "role/c-Installer-Role supports OpenShift up to 4.18, but not 4.19")

	w.Ready(classic("c", "version: 4.19"+inPreparedVPC))
	w.runs("4.19.18", at)
	w.lacks(fmt.Sprint(w.Resources("role"), w.Resources("policy")), "rosa_openshift_version:4.18")
	w.scheduleElsewhere(other, "OSD", "4.19.9")
	w.Ready(sharingRoles("4.18"))
}
