package aro_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAKillDuringThePutEndsInOneCluster(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"aro", "aro-two-ingresses", "aro-private"} {
		for _, applied := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w, s := openWorld(t, "2000", false), flowtest.Example(name)
				w.Inject(flowtest.When(createsCluster, w.Die(applied)))
				w.Expect(w.Apply(s), state.PhaseInterrupted)
				w.Inject(nil)
				w.Expect(w.Resume(s.Name), state.PhaseReady)
				w.Plans(s)
				if puts, patches := w.count("PUT", "openShiftClusters"), w.count("PATCH", "openShiftClusters"); puts != 1 || patches != 0 {
					t.Errorf("%d PUTs and %d PATCHes", puts, patches)
				}
				w.Clean(s.Name)
			})
		}
	}
}

func TestAResumedRunStillLearnsWhyTheInstallFailed(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	flowtest.Must(0, w.box.FailNextInstall("InvalidLinkedVNet", "The subnet is \x1b[2Jbad."))
	w.Inject(flowtest.When(pollsOperation, w.Die(false)))
	w.Expect(w.Apply(s), state.PhaseInterrupted)
	w.Inject(nil)
	writes := len(w.Writes())
	for range 2 {
		w.Expect(w.Resume("c"), state.PhaseFailed, "InvalidLinkedVNet: The subnet is bad", "shiftwiz resume c --reinstall")
	}
	if later := w.Writes()[writes:]; len(later) > 0 {
		t.Errorf("resuming wrote %v", later)
	}
	w.Clean("c")
	w.Ready(s)
}

func TestTheClustersStateDecidesWhenItsOperationHasExpired(t *testing.T) {
	t.Parallel()
	expired := flowtest.When(pollsOperation, armError(http.StatusNotFound, "NotFound", "gone"))
	t.Run("a failed install", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		flowtest.Must(0, w.box.FailNextInstall("DeploymentFailed", "no"))
		w.Inject(expired)
		w.Expect(w.Apply(cluster("c", "")), state.PhaseFailed, "activity log", "shiftwiz resume c --reinstall")
	})
	t.Run("someone else's failed update is no reason to destroy", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.Inject(flowtest.When(createsCluster, w.Die(true)))
		w.Expect(w.Apply(cluster("c", "")), state.PhaseInterrupted)
		w.Inject(nil)
		flowtest.Must(0, w.box.FailNextOperation("InternalServerError", "no"))
		w.arm(http.MethodPatch, clusterID("c"), "2023-11-22", "{}")
		w.Mentions(w.arm(http.MethodGet, clusterID("c"), "2023-11-22", ""), `"provisioningState":"Failed"`)
		w.Expect(w.Resume("c"), state.PhaseReady)
	})
}

func TestANewProviderPrincipalGetsItsRolesAgain(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Ready(s)
	flowtest.Must(0, w.box.RemoveProviderPrincipal())
	w.arm(http.MethodPost, subscription+"/providers/Microsoft.RedHatOpenShift/register", "2021-04-01", "")
	w.Plans(s, "update role/provider/vnet/c-vnet principal")
	w.Ready(s)
	w.Mentions(w.Counts(), "2 role-assignment")
	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
}

func TestARefusedPutLeavesARunThatACorrectedSpecFinishes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.When(createsCluster, armError(http.StatusBadRequest, "InvalidParameter", "The size is invalid.")))
	w.Expect(w.Apply(cluster("c", "pools: [{name: w, machineType: Standard_D8s_v5}]")), state.PhaseFailed,
		"cluster/c: InvalidParameter: The size is invalid")
	w.Inject(nil)
	w.Plans(cluster("c", "azure: {resourceGroup: RG-C}"), "create cluster/c")
	w.Ready(cluster("c", ""))
	w.Clean("c")
}

func TestAnExpiredSignInWaitsForTheUser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.When(pollsOperation, armError(http.StatusUnauthorized, "ExpiredAuthenticationToken", "It has expired.")))
	w.Expect(w.Apply(cluster("c", "")), state.PhaseWaiting, "az login", "shiftwiz resume c")
	w.Inject(nil)
	w.Expect(w.Resume("c"), state.PhaseReady)
}

func TestSignInOutagesAreDistinguishedFromBadCredentials(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		path   string
		fault  flowtest.Fault
		signIn bool
	}{
		"a lost discovery": {"openid-configuration", flowtest.LoseRequest, false},
		"a lost token":     {"/token", flowtest.LoseReply, false},
		"a server error":   {"/token", flowtest.Answer(http.StatusBadGateway, "text/html", "<html>"), false},
		"a wrong secret": {"/token", flowtest.Answer(http.StatusUnauthorized, "application/json",
			`{"error":"invalid_client","error_description":"AADSTS7000215: Invalid client secret."}`), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			var met atomic.Bool
			w.Inject(flowtest.When(func(call flowtest.Call) bool { return strings.HasSuffix(call.Name, c.path) && !met.Swap(true) },
				c.fault))
			rejection := w.Plan(cluster("c", "")).Rejection()
			if c.signIn != (rejection != nil && rejection.SignIn) || !c.signIn && rejection != nil || !met.Load() {
				t.Errorf("got %v", rejection)
			}
		})
	}
}

func TestATokenIsNeverSentToAnotherHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if c.Request.URL.Host == "elsewhere.invalid" {
			t.Error("the link was followed")
		}
		return flowtest.When(about(http.MethodGet, "/openshiftversions"),
			flowtest.Answer(http.StatusOK, "application/json", `{"value":[],"nextLink":"https://elsewhere.invalid/next"}`))(c, send)
	})
	w.Refused(cluster("c", ""), "Azure pointed to another host")
}

func TestAVanishedClusterIsNotRecreated(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), flowtest.Example("aro-two-ingresses")
	w.Ready(s)
	w.arm(http.MethodDelete, clusterID(s.Name), "2023-11-22", "")
	w.Refused(s, "cluster/mycluster no longer exists")
	w.Clean(s.Name)
}

func TestNoWaitReturnsOnceTheClusterIsAccepted(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), flowtest.Example("aro-two-ingresses")
	w.NoWait = true
	w.Expect(w.Apply(s), state.PhaseWaiting, provision.ErrAccepted.Error())
	w.NoWait = false
	if out := w.Expect(w.Resume(s.Name), state.PhaseReady).Outputs; out.Ingress["internal"].Address == "" {
		t.Errorf("the outputs are %+v", out)
	}
}
