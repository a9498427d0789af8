package aro_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAnImportedClusterChangesInPlaceAndGetsNoOwnerTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Elsewhere(w.newHome(), func() { w.Ready(cluster("c", "tags: {Team: sre, old: x}")) })
	w.arm(http.MethodPatch, clusterID("c"), "2023-11-22", `{"tags":{"Team":"sre","old":"x"}}`)
	w.Expect(w.Import(cluster("c", "")), state.PhaseReady)
	s := w.Reloaded("c")
	if got := w.warnings(w.Plans(s)); got != "" || fmt.Sprint(s.Tags) != "map[Team:sre old:x]" {
		t.Errorf("the tags are %v, and every plan would warn: %s", s.Tags, got)
	}

	s.Tags = map[string]string{"Team": "web"}
	s.Ingress = append(s.Ingress, spec.Ingress{Name: "shop", Visibility: spec.Public, Domain: "shop.example.org"})
	w.Plans(s, "update cluster/c tags.old tags.team", "create ingress/shop")
	w.Ready(s)
	if got := fmt.Sprint(w.Resources("aro-cluster")[0].Tags); got != "map[Team:web]" {
		t.Errorf("its tags are %s", got)
	}

	// Another principal gets its roles before the cluster moves to it.
	id, newSecret := w.ownPrincipal()
	s.Azure.ServicePrincipal = spec.ServicePrincipal{ClientID: id, ClientSecret: spec.Secret{File: w.file("secret", newSecret())}}
	w.Ready(s)
	w.Mentions(w.arm(http.MethodGet, clusterID("c"), "2023-11-22", ""), id, `"provisioningState":"Succeeded"`)

	s.Pools[0].Replicas = new(5)
	w.Refused(s, "pools[0].replicas: cannot change from 3 to 5: ARO's API")
}

func TestALaterClusterOfTheSameNameIsNotMistakenForTheImportedOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s, other := cluster("c", "domain: same\nazure: {managedResourceGroup: same}"), w.newHome()
	w.Elsewhere(other, func() { w.Ready(s) })
	w.Import(s)
	w.Elsewhere(other, func() {
		w.Clean("c")
		w.Ready(s)
	})
	w.Refused(w.Reloaded("c"), "cluster/c already exists, and shiftwiz has no record of creating it for this spec")
}

func TestImportRefusesAnAmbiguousName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, group := range []string{"one", "two"} {
		w.Elsewhere(w.newHome(), func() { w.Ready(cluster("c", "azure: {resourceGroup: "+group+"}")) })
	}
	listed := flowtest.Must(w.Clusters(t.Context(), spec.Spec{Product: spec.ARO}))
	w.Mentions(fmt.Sprint(listed), "{c eastus 4.18.34 succeeded one}", "{c eastus 4.18.34 succeeded two}")
	for group, why := range map[string]string{"": "choose one with --resource-group",
		"three": "there is no cluster c in the resource group three"} {
		named := spec.Spec{Product: spec.ARO, Name: "c", Azure: spec.Azure{ResourceGroup: group}}
		_, err := w.Record(flowtest.Must(w.PreviewImport(t.Context(), named)))
		w.Mentions(fmt.Sprint(err), why)
	}
	w.Mentions(w.Import(cluster("c", "azure: {resourceGroup: TWO}")).Outputs.ClusterID, "/resourceGroups/two/")
}

func (w *world) recoveryFails(s spec.Spec, phrases ...string) {
	w.Helper()
	_, err := w.Record(flowtest.Must(w.PreviewRecover(w.Context(), s, "")))
	w.Mentions(fmt.Sprint(err), phrases...)
}

func TestARecoveryNeedsTheFileThatWasApplied(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const domain = "domain: aro.example.org\n"
	pull := w.file("pull", `{"auths":{"a":{"auth":"YTpi"}}}`)
	s := cluster("c", domain+"pools: [{name: w, replicas: 4}]\nazure: {"+inPublicZone+", pullSecret: {file: "+pull+"}}")
	w.Ready(s)
	w.Lose("c")
	w.recoveryFails(cluster("c", domain), "does not describe", "dns-record", "/a/api.aro")
	w.recoveryFails(cluster("c", domain+"pools: [{name: w, replicas: 3}]\nazure: {"+inPublicZone+"}"), "cannot change replicas from 4 to 3")

	w.Expect(w.Recover(s), state.PhaseReady)
	if got := w.warnings(w.Plans(s)); strings.Contains(got, "pullSecret") {
		t.Error(got)
	}
	// The secret's file is lost, and a change of tags does not need it.
	s.Tags = map[string]string{"team": "sre"}
	w.Ready(s)
	w.Clean("c")
}

func TestARecoveredRunDoesNotDeleteExistingResources(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id, newSecret := w.ownPrincipal()
	w.Elsewhere(w.newHome(), func() { w.Ready(cluster("first", "azure: {"+alsoInSharedVnet+"}")) })
	principal := "servicePrincipal: {clientID: " + id + ", clientSecret: {file: " + w.file("secret", newSecret()) + "}}"
	s := cluster("c", "azure: {resourceGroup: rg-network, "+inSharedVnet+", "+principal+"}")
	before := w.Inventory()
	w.Ready(s)
	w.Lose("c")
	w.Expect(w.Recover(s), state.PhaseInterrupted)
	w.Plans(s, "update cluster/c servicePrincipal.clientSecret")
	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
	w.Holds(before)
}

func TestAnApplicationAloneIsNotRecovered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// This simulates a run in another subscription of the tenant.
	w.graph(http.MethodPost, "/applications", `{"displayName":"shiftwiz-c","tags":["shiftwiz-run=abc","shiftwiz-name=c"]}`)
	w.recoveryFails(cluster("c", ""), "azure.subscription", "may serve a cluster in another")
}

func TestARunLostBeforeItsClusterGetsANewSecret(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Inject(flowtest.When(createsCluster, w.Die(false)))
	w.Expect(w.Apply(s), state.PhaseInterrupted)
	w.Inject(nil)
	w.Lose("c")
	w.Expect(w.Recover(s), state.PhaseInterrupted)
	w.Plans(s, "create client-secret/shiftwiz-c", "create cluster/c")
	w.Ready(s)
	w.Clean("c")
}

func TestAClusterThatWasUpgradedElsewhereIsLeftAtItsVersion(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "version: 4.19.20")
	w.Ready(s)
	w.Inject(flowtest.Edit(func(body []byte) []byte {
		return []byte(strings.ReplaceAll(string(body), `"version":"4.19.20"`, `"version":"4.20.15"`))
	}))
	w.Plans(s)
	w.Plans(cluster("c", "version: 4.20"))
	w.Refused(cluster("c", "version: 4.21"), "the cluster runs version 4.20.15")
}
