package aro_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAConflictingCNAMEIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.arm(http.MethodPut, publicZone+"/CNAME/api.aro", "2018-05-01", `{"properties":{"TTL":60,"CNAMERecord":{"cname":"old.example.net"}}}`)
	w.Refused(cluster("c", "domain: aro.example.org\nazure: {"+inPublicZone+"}"),
		"az network dns record-set cname delete --subscription 00000000-0000-4000-8000-000000000001 "+
			"-g 'rg-dns' -z example.org -n 'api.aro'")

	w.arm(http.MethodPut, privateZone+"/CNAME/*.apps.aro",
		"2024-06-01", `{"properties":{"ttl":60,"cnameRecord":{"cname":"old.example.net"}}}`)
	w.Refused(cluster("c", "domain: aro.corp.example.org\nazure: {"+inPrivateZone+"}"), "az network private-dns record-set cname delete")
}

func TestAFailedNetworkWriteShowsAzuresReason(t *testing.T) {
	t.Parallel()
	s := cluster("c", "domain: aro.corp.example.org\nazure: {preconfiguredNSG: true, routeTable: rt, "+inPrivateZone+"}")
	for _, resourceType := range []string{"virtualNetworks", "subnets", "routeTables", "networkSecurityGroups", "securityRules"} {
		t.Run(resourceType, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			flowtest.Must(0, w.box.FailNextNetworkOperation(resourceType, "AllocationFailed", "There is no capacity."))
			w.Expect(w.Apply(s), state.PhaseFailed, "AllocationFailed: There is no capacity", "az resource update --ids",
				"shiftwiz resume c")
			w.Mentions(w.Plan(s).Problems().Error(), "AllocationFailed: There is no capacity")
			w.Clean("c")
		})
	}
	t.Run("a link, which Azure does not keep", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		flowtest.Must(0, w.box.FailNextNetworkOperation("virtualNetworkLinks", "BadRequest", "The namespaces overlap."))
		w.Expect(w.Apply(s), state.PhaseFailed, "BadRequest: The namespaces overlap", "shiftwiz resume c")
		w.Expect(w.Resume("c"), state.PhaseReady)
		w.Clean("c")
	})
	t.Run("an update", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.Ready(cluster("c", ""))
		flowtest.Must(0, w.box.FailNextNetworkOperation("subnets", "InvalidRoute", "A route is not allowed."))
		w.Expect(w.Apply(cluster("c", "azure: {routeTable: rt}")), state.PhaseFailed, "InvalidRoute: A route is not allowed")
	})
	t.Run("a delete", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.Ready(cluster("c", ""))
		flowtest.Must(0, w.box.FailNextNetworkOperation("virtualNetworks", "InternalServerError", "The gateway did not answer."))
		w.Expect(w.Destroy("c"), state.PhaseFailed, "InternalServerError: The gateway did not answer")
		w.Clean("c")
	})
}

func TestARunContinuesAfterItsFailedSubnetIsRewritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.FailNextNetworkOperation("subnets", "AllocationFailed", "There is no capacity."))
	_, rest, _ := strings.Cut(w.Expect(w.Apply(cluster("c", "")), state.PhaseFailed).Next.Reason, "az resource update --ids '")
	id, _, found := strings.Cut(rest, "'")
	if !found {
		t.Fatal("the failure gives no command")
	}
	w.arm(http.MethodPut, id, networkVersion, w.arm(http.MethodGet, id, networkVersion, ""))
	w.Expect(w.Resume("c"), state.PhaseReady)
}

func TestAnInternalServerErrorBlamesAROsPrincipalOnlyIfThatIsMissing(t *testing.T) {
	t.Parallel()
	const register = "az provider register --namespace Microsoft.RedHatOpenShift"
	const log = "az monitor activity-log list --resource-group 'rg-c'"
	mentionsOnly := func(w *world, reason, want, unwanted string) {
		w.Helper()
		if w.Mentions(reason, want); strings.Contains(reason, unwanted) {
			w.Errorf("%q is in:\n%s", unwanted, reason)
		}
	}
	t.Run("present", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.Inject(flowtest.When(createsCluster,
			armError(http.StatusInternalServerError, "InternalServerError", "Internal server error.")))
		mentionsOnly(w, w.Expect(w.Apply(cluster("c", "")), state.PhaseFailed, "shiftwiz resume c").Next.Reason, log, register)
		w.Inject(nil)
		flowtest.Must(0, w.box.FailNextInstall("InternalServerError", "The zones differ."))
		mentionsOnly(w, w.Expect(w.Resume("c"), state.PhaseFailed, "The zones differ", "support").Next.Reason, log, register)
		w.Clean("c")
	})
	t.Run("missing", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.Ready(cluster("c", ""))
		flowtest.Must(0, w.box.RemoveProviderPrincipal())
		mentionsOnly(w, w.Expect(w.Destroy("c"), state.PhaseFailed).Next.Reason, register, log)
	})
}
