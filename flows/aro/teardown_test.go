package aro_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

func kept(status flows.Status) string {
	var all []string
	for _, step := range status.Steps {
		if step.State == provision.StepKept {
			all = append(all, step.ID+": "+step.Detail)
		}
	}
	return strings.Join(all, "\n")
}

func TestADestroyWaitsForTheInstall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NoWait = true
	w.Expect(w.Apply(cluster("c", "")), state.PhaseWaiting)
	var polls atomic.Int32
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if c.Request.Method == http.MethodDelete && polls.Load() <= 3 {
			t.Errorf("%s was sent during the install", c.Name)
		}
		if pollsOperation(c) && polls.Add(1) <= 3 {
			return flowtest.Answer(http.StatusOK, "application/json", `{"status":"Creating"}`)(c, send)
		}
		return send(), nil
	})
	w.Clean("c")
}

func TestAFailedDeleteSaysWhyAndTouchesNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	created := w.Counts()
	flowtest.Must(0, w.box.FailNextOperation("ScopeLocked", "There is a lock."))
	w.Expect(w.Destroy("c"), state.PhaseFailed, "cluster/c: ScopeLocked: There is a lock", "shiftwiz resume c")
	if got := w.Counts(); got != created {
		t.Errorf("got  %s\nwant %s", got, created)
	}
	w.Expect(w.Resume("c"), state.PhaseDestroyed)
	w.Holds(w.Before)
}

func TestADestroySaysHowToRestoreTheProvidersRole(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Ready(s)
	warning := func() string { return w.warnings(flowtest.Must(w.PreviewDestroy(w.Context(), "c"))) }
	for _, grant := range w.Resources("role-assignment") {
		w.arm(http.MethodDelete, grant.ID, "2022-04-01", "")
	}
	w.Mentions(warning(), "az role assignment create --assignee "+azure.ProviderClientID, "/virtualNetworks/c-vnet")
	if w.Ready(s); warning() != "" {
		t.Errorf("after an apply: %s", warning())
	}
	w.Clean("c")
}

func TestOnlyAzuresOwnNotFoundCountsAsGone(t *testing.T) {
	t.Parallel()
	for name, f := range map[string]flowtest.Fault{
		"a lost subscription": armError(http.StatusNotFound, "SubscriptionNotFound", "No such subscription."),
		"a proxy's page":      flowtest.Answer(http.StatusNotFound, "text/html", "<html>"),
		"an empty reply":      flowtest.Answer(http.StatusOK, "application/json", ""),
		"a denial":            armError(http.StatusForbidden, "AuthorizationFailed", "No."),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Ready(cluster("c", ""))
			created := w.Inventory()
			w.Inject(flowtest.When(about(http.MethodGet, "/openShiftClusters/c"), f))
			w.Expect(w.Destroy("c"), state.PhaseFailed)
			w.Holds(created)
		})
	}
}

func TestAGroupAndAVnetAreDeletedOnlyWhenEmpty(t *testing.T) {
	t.Parallel()
	const network = subscription + "/resourceGroups/rg-c/providers/Microsoft.Network"
	for name, c := range map[string]struct{ id, body, want string }{
		"group": {network + "/routeTables/theirs", `{"location":"eastus"}`, "resource-group/rg-c: contains routeTables/theirs"},
		"vnet": {network + "/virtualNetworks/c-vnet/subnets/theirs", `{"properties":{"addressPrefix":"10.0.9.0/24"}}`,
			"vnet/c-vnet: contains subnets/theirs"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Ready(cluster("c", ""))
			w.arm(http.MethodPut, c.id, networkVersion, c.body)
			w.Mentions(kept(w.Expect(w.Destroy("c"), state.PhaseDestroyed, "shiftwiz destroy c")), c.want)
			w.arm(http.MethodGet, c.id, networkVersion, "")
			w.arm(http.MethodDelete, c.id, networkVersion, "")
			w.Clean("c")
		})
	}
}

func TestTheProvidersRoleStaysWhileAnotherClusterUsesTheVnet(t *testing.T) {
	t.Parallel()
	const zone = ", dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}"
	w := newWorld(t)
	laptop := w.newHome()
	w.Ready(cluster("a", "azure: {diskEncryptionSet: "+sharedSet+", "+inSharedVnet+zone+"}"))
	b := cluster("b", "azure: {"+alsoInSharedVnet+zone+"}")
	w.Elsewhere(laptop, func() { w.Ready(b) })

	// A failed listing does not prove that there are no other clusters.
	w.Inject(flowtest.When(func(c flowtest.Call) bool { return strings.HasSuffix(c.Name, "/openShiftClusters") },
		armError(http.StatusForbidden, "AuthorizationFailed", "No.")))
	w.Expect(w.Destroy("a"), state.PhaseFailed, "list the clusters")
	w.Inject(nil)
	want := "dns-link/corp.example.org: used by cluster b\nrole/provider/vnet/rg-network/vnet-shared: used by cluster b"
	if got := kept(w.Expect(w.Resume("a"), state.PhaseDestroyed)); got != want {
		t.Errorf("kept:\n%s", got)
	}
	w.Elsewhere(laptop, func() {
		w.Plans(b)
		w.Expect(w.Destroy("b"), state.PhaseDestroyed)
	})
	w.Clean("a")
}

func TestARunWithoutAClusterStillProtectsTheResourcesItUses(t *testing.T) {
	t.Parallel()
	const vnet = subscription + "/resourceGroups/rg-a/providers/Microsoft.Network/virtualNetworks/a-vnet"
	w := newWorld(t)
	w.Ready(cluster("a", ""))
	w.arm(http.MethodPut, vnet+"/subnets/spare", networkVersion, `{"properties":{"addressPrefix":"10.0.8.0/24"}}`)
	w.Inject(flowtest.When(createsCluster, armError(http.StatusBadRequest, "InvalidParameter", "No.")))
	w.Expect(w.Apply(cluster("b", "azure: {controlPlaneSubnet: "+vnet+"/subnets/spare, workerSubnet: 10.0.9.0/24}")), state.PhaseFailed)
	w.Inject(nil)
	w.Mentions(kept(w.Destroy("a")), "role/provider/vnet/a-vnet: used by b (in the state directory)",
		"vnet/a-vnet: used by b (in the state directory)")
	w.Expect(w.Resume("b"), state.PhaseReady)
	w.Expect(w.Destroy("b"), state.PhaseDestroyed)
	w.arm(http.MethodDelete, vnet+"/subnets/spare", networkVersion, "")
	w.Clean("a")
}

func TestSomeoneElsesRoleAssignmentIsUsedAndNotOwned(t *testing.T) {
	t.Parallel()
	grant := func(w *world, scope string) {
		listed := w.graph(http.MethodGet, "/servicePrincipals?$filter=appId%20eq%20'"+azure.ProviderClientID+"'", "")
		principal := flowtest.Field(listed, "id")
		w.arm(http.MethodPut, scope+"/providers/Microsoft.Authorization/roleAssignments/11111111-1111-4111-8111-111111111111", "2022-04-01",
			fmt.Sprintf(`{"properties":{"principalId":%q,"roleDefinitionId":"%s/providers/Microsoft.Authorization/roleDefinitions/%s"}}`,
				principal, subscription, azure.NetworkContributor))
		w.Before = w.Inventory()
	}
	s := cluster("c", "azure: {"+inSharedVnet+"}")
	for name, scope := range map[string]string{"on the vnet": sharedVnet, "inherited": sharedGroup} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			grant(w, scope)
			w.Ready(s)
			w.Mentions(w.Counts(), "2 role-assignment")
			w.Clean("c")
		})
	}
	t.Run("created between the plan and the PUT", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.Ready(s)
		w.Clean("c")
		p := w.Plan(s)
		grant(w, sharedVnet)
		writes := w.count("PUT", "roleAssignments")
		if w.Expect(w.Operate(p), state.PhaseReady); w.count("PUT", "roleAssignments") != writes+2 {
			t.Errorf("the PUT did not conflict: %v", w.Writes())
		}
		w.Plans(s)
		w.Clean("c")
	})
}

func TestALaterClusterOfTheSameNameIsNotDeleted(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "azure: {resourceGroup: rg-network, "+inSharedVnet+"}")
	w.arm(http.MethodDelete, w.Ready(s).Outputs.ClusterID, "2023-11-22", "")
	laptop := w.newHome()
	w.Elsewhere(laptop, func() { w.Ready(s) })
	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
	w.Elsewhere(laptop, func() { w.Plans(s) })
}
