package aro_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const ownVnet = subscription + "/resourceGroups/rg-c/providers/Microsoft.Network/virtualNetworks/c-vnet"

func TestTheVnetsRangeChangesInPlaceAndOtherRangesStay(t *testing.T) {
	t.Parallel()
	w, larger := newWorld(t), cluster("c", "network: {cidr: 10.0.0.0/15}")
	w.Ready(cluster("c", ""))
	w.arm(http.MethodPut, ownVnet, networkVersion,
		strings.Replace(w.arm(http.MethodGet, ownVnet, networkVersion, ""), `"10.0.0.0/16"`, `"10.0.0.0/16","10.9.0.0/16"`, 1))
	w.Plans(larger, "update vnet/c-vnet cidr")
	w.Ready(larger)
	w.Mentions(w.arm(http.MethodGet, ownVnet, networkVersion, ""), `["10.0.0.0/15","10.9.0.0/16"]`, "c-workers", `"networkSecurityGroup"`)
	w.Clean("c")
}

func TestARouteTableIsAttachedAndReplacedInPlace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	for _, table := range []string{"first", sharedTable} {
		w.Ready(cluster("c", "azure: {routeTable: "+table+"}"))
		for _, subnet := range []string{"c-control-plane", "c-workers"} {
			w.Mentions(w.arm(http.MethodGet, ownVnet+"/subnets/"+subnet, networkVersion, ""), table+`"`, `"networkSecurityGroup"`)
		}
	}
	// ARO checks its roles on the table, and its own security group, at every update.
	w.Ready(cluster("c", "tags: {team: sre}"))
	w.Clean("c")
}

func TestASubnetThatChangesDuringAnUpdateIsNotOverwritten(t *testing.T) {
	t.Parallel()
	const subnet = ownVnet + "/subnets/c-workers"
	w, s := newWorld(t), cluster("c", "azure: {routeTable: "+sharedTable+"}")
	w.Ready(cluster("c", ""))
	theirs := strings.Replace(w.arm(http.MethodGet, subnet, networkVersion, ""),
		`"addressPrefix"`, `"serviceEndpoints":[{"service":"Microsoft.Sql"}],"addressPrefix"`, 1)
	w.Inject(flowtest.When(about(http.MethodPut, subnet), func(_ flowtest.Call, send func() *http.Response) (*http.Response, error) {
		w.Inject(nil)
		w.arm(http.MethodPut, subnet, networkVersion, theirs)
		return send(), nil
	}))
	w.Expect(w.Apply(s), state.PhaseReady)
	w.Mentions(w.arm(http.MethodGet, subnet, networkVersion, ""), "Microsoft.Sql", "rt-egress")
}

func TestARefusedChangeSuggestsAnAlternativeAndNotADestroy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	for rest, want := range map[string]string{
		"pools: [{name: w, replicas: 4, diskGiB: 256}]":      "oc edit machineset",
		"azure: {controlPlaneMachineType: Standard_D16s_v5}": "Azure support",
		"ingress: [{name: default, visibility: Private}]":    "add an ingress profile",
		"fips: true\npools: [{name: w, replicas: 4}]":        "create a replacement",
	} {
		got := w.Plan(cluster("c", rest)).Problems().Error()
		if !strings.Contains(got, want) || strings.Contains(got, "destroy") {
			t.Errorf("%s: %s", rest, got)
		}
	}
}

func TestARefusedChangeIsReportedUnderItsKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", ""))
	w.Refused(cluster("c", "pools: [{name: w, replicas: 4}]"), "pools[0].replicas: cannot change")
	w.Refused(cluster("c", "azure: {encryptionAtHost: true}"), "azure.encryptionAtHost: cannot change")
}

func TestOutboundIPsAreSetChangedImportedAndExported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(count int) spec.Spec { return cluster("c", fmt.Sprintf("azure: {outboundIPs: %d}", count)) }
	has := func(count int) {
		t.Helper()
		w.Mentions(w.arm(http.MethodGet, clusterID("c"), "2023-11-22", ""), `"provisioningState":"Succeeded"`,
			fmt.Sprintf(`"managedOutboundIps":{"count":%d}`, count))
	}
	flowtest.Must(0, w.box.SetAzureQuota("PublicIPAddresses", 5))
	w.Refused(with(5), "has 5 free of 5, and the cluster needs 6")
	w.Ready(with(4))
	has(4)
	w.Plans(with(4))
	w.Mentions(w.Exported("c", export.HCL), "azure.outboundIPs: azurerm 4 cannot set it")
	w.Elsewhere(w.newHome(), func() {
		w.Expect(w.Import(cluster("c", "")), state.PhaseReady)
		w.Mentions(w.Exported("c", export.Spec), "outboundIPs: 4")
		w.Plans(w.Reloaded("c"))
	})

	// ARO stores the number before it applies it, so after a failure the number alone looks right.
	w.Plans(with(2), "update cluster/c azure.outboundIPs")
	flowtest.Must(0, w.box.FailNextOperation("InvalidParameter", "Too many nodes."))
	w.Expect(w.Apply(with(2)), state.PhaseFailed, "Too many nodes")
	w.Ready(with(2))
	has(2)

	w.Lose("c")
	w.Expect(w.Recover(with(2)), state.PhaseReady)
	w.Plans(with(1), "update cluster/c azure.outboundIPs")
	w.Ready(cluster("c", "tags: {team: a}"))
	has(2)
	w.Ready(with(1))
	has(1)
	w.Clean("c")
}
