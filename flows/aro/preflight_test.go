package aro_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

const networkVersion = "2024-07-01"

// workersIn puts the control plane in an existing subnet, and the workers in the given subnet or range.
func workersIn(subnet string) string {
	return "azure: {controlPlaneSubnet: " + sharedVnet + "/subnets/control-plane, workerSubnet: " + subnet + "}"
}

func TestPreflightRefusesWhatAROWould(t *testing.T) {
	t.Parallel()
	subnet := func(name, properties string) func(*world) {
		return func(w *world) {
			w.arm(http.MethodPut, sharedVnet+"/subnets/"+name, networkVersion, `{"properties":{`+properties+`}}`)
		}
	}
	workers := func(name string) string {
		return workersIn(sharedVnet + "/subnets/" + name)
	}
	for name, c := range map[string]struct {
		prepare func(*world)
		rest    string
		want    []string
	}{
		"region":       {nil, "region: eastsu", []string{"region: ARO is not offered in eastsu; did you mean eastus?"}},
		"subscription": {nil, "azure: {subscription: 11111111-1111-4111-8111-111111111111}", []string{"azure.subscription: 11111111"}},
		"version":      {nil, "version: 4.19.3", []string{"the newest patches are 4.20.15, 4.19.24, 4.18.34"}},
		"sizes": {nil, "pools: [{name: w, machineType: Standard_F72s_v2}]\nazure: {controlPlaneMachineType: Standard_E20s_v5}",
			[]string{"pools[0].machineType: Standard_F72s_v2 is restricted", "Standard_E20s_v5 is in fewer than three zones"}},
		"a size not offered": {nil, "azure: {controlPlaneMachineType: Standard_M128ms}",
			[]string{"Standard_M128ms is not offered in eastus"}},
		"host encryption": {nil, "azure: {controlPlaneMachineType: Standard_E64is_v3, encryptionAtHost: true}",
			[]string{"does not support encryption at host"}},
		"cores": {func(w *world) { flowtest.Must(0, w.box.SetAzureQuota("cores", 43)) }, "",
			[]string{"the quota cores in eastus has 43 free of 43, and the cluster needs 44"}},
		"family": {func(w *world) { flowtest.Must(0, w.box.SetAzureQuota("standardDSv5Family", 47)) }, "pools: [{name: w, replicas: 4}]",
			[]string{"standardDSv5Family in eastus has 47 free of 47, and the cluster needs 48"}},
		"permission": {func(w *world) { flowtest.Must(0, w.box.DenyAzureAction("Microsoft.Authorization/*/write")) }, "",
			[]string{"you do not have the permission Microsoft.Authorization/roleAssignments/write on " + subscription + ";"}},
		"the provider's principal": {func(w *world) { flowtest.Must(0, w.box.RemoveProviderPrincipal()) }, "",
			[]string{"service-principal/aro-provider does not exist; register the provider again: " +
				"az provider register --namespace Microsoft.RedHatOpenShift"}},
		"managed group": {nil, "azure: {managedResourceGroup: rg-dns}", []string{"azure.managedResourceGroup: rg-dns exists"}},
		"vnet": {nil, "azure: {" + strings.ReplaceAll(inSharedVnet, "vnet-shared", "none") + "}",
			[]string{"there is no vnet none"}},
		"subnet": {nil, workers("worker"), []string{"has no subnet worker; did you mean workers?"}},
		"vnet's region": {nil, "region: westus2\nazure: {" + inSharedVnet + ", diskEncryptionSet: " + sharedSet + "}",
			[]string{"the vnet is in eastus", "des-shared is in eastus"}},
		"small subnet": {subnet("tiny", `"addressPrefix":"10.30.9.0/28"`), workers("tiny"),
			[]string{"the subnet tiny, 10.30.9.0/28, is too small"}},
		"pods": {nil, "network: {podCIDR: 10.28.0.0/14}\n" + workers("workers"),
			[]string{"overlaps the subnet control-plane", "overlaps the subnet workers"}},
		"a taken range": {nil, workersIn("10.30.2.0/24"), []string{"10.30.2.0/24 overlaps the subnet workers"}},
		"outside":       {nil, workersIn("10.31.0.0/24"), []string{"is outside the vnet"}},
		"no group": {nil, "azure: {preconfiguredNSG: true, " + inSharedVnet + "}",
			[]string{"control-plane has no security group", "workers has no security group"}},
		"route table": {nil, "azure: {routeTable: " + sharedTable + "x}", []string{"azure.routeTable: rt-egressx does not exist"}},
		"not attached": {nil, "azure: {routeTable: " + sharedTable + ", " + inSharedVnet + "}",
			[]string{"not attached to the subnet control-plane", "not attached to the subnet workers"}},
		"encryption set": {nil, "azure: {diskEncryptionSet: " + sharedSet + "x}",
			[]string{"azure.diskEncryptionSet: des-sharedx does not exist"}},
		"zone": {nil, "azure: {dnsZone: {name: example.org, resourceGroup: rg-dns, private: true}}",
			[]string{"there is no private zone example.org"}},
		"pull secret": {nil, "azure: {pullSecret: {env: SHIFTWIZ_TEST_UNSET}}",
			[]string{"azure.pullSecret: the environment variable SHIFTWIZ_TEST_UNSET is empty or not set"}},
		"a record": {func(w *world) {
			w.arm(http.MethodPut, publicZone+"/A/api.aro", "2018-05-01",
				`{"properties":{"TTL":60,"ARecords":[{"ipv4Address":"192.0.2.1"}]}}`)
		}, "domain: aro.example.org\nazure: {" + inPublicZone + "}",
			[]string{"domain: dns-record/api.aro.example.org points to 192.0.2.1"}},
		"another cluster's subnets and domain": {func(w *world) {
			w.Elsewhere(w.newHome(), func() { w.Ready(cluster("other", "domain: taken\nazure: {"+inSharedVnet+"}")) })
		}, "domain: taken.eastus.aroapp.io\nazure: {" + inSharedVnet + "}",
			[]string{"cluster other has this domain", "control-plane has the security group", "workers has the security group"}},
		"a cluster that is not ours": {func(w *world) {
			w.Elsewhere(w.newHome(), func() { w.Ready(cluster("c", "azure: {"+inSharedVnet+"}")) })
		}, "", []string{"cluster/c already exists, and shiftwiz has no record of creating it for this spec; " +
			"choose another name; or take it over, with `shiftwiz recover`"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if c.prepare != nil {
				c.prepare(w)
			}
			w.Refused(cluster("c", c.rest), c.want...)
		})
	}
}

func TestMinimalQuotaAndPermissionsAreEnough(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.SetAzureQuota("cores", 44))
	flowtest.Must(0, w.box.DenyAzureAction("Microsoft.Network/*/write"))
	w.Ready(cluster("c", "azure: {"+inSharedVnet+"}"))
}

func TestARouteTableIsNotIgnoredOnceTheClusterExists(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", "azure: {"+inSharedVnet+"}"))
	w.Refused(cluster("c", "azure: {routeTable: "+sharedTable+", "+inSharedVnet+"}"), "not attached to the subnet control-plane",
		"not attached to the subnet workers")
}

func TestWhatIsAttachedToExistingSubnetsGetsRolesToo(t *testing.T) {
	t.Parallel()
	const network = sharedGroup + "/providers/Microsoft.Network"
	w := newWorld(t)
	w.arm(http.MethodPut, network+"/natGateways/nat", networkVersion, `{"location":"eastus","sku":{"name":"Standard"}}`)
	w.arm(http.MethodPut, network+"/networkSecurityGroups/nsg", networkVersion, `{"location":"eastus"}`)
	for name, cidr := range map[string]string{"control-plane": "10.30.0.0/23", "workers": "10.30.2.0/23",
		"control-plane-2": "10.30.4.0/23", "workers-2": "10.30.6.0/23"} {
		w.arm(http.MethodPut, sharedVnet+"/subnets/"+name, networkVersion, `{"properties":{"addressPrefix":"`+cidr+`",`+
			`"routeTable":{"id":"`+sharedTable+`"},"natGateway":{"id":"`+network+`/natGateways/nat"},`+
			`"networkSecurityGroup":{"id":"`+network+`/networkSecurityGroups/nsg"}}}`)
	}
	w.Before = w.Inventory()
	w.Ready(cluster("a", "azure: {preconfiguredNSG: true, "+inSharedVnet+"}"))
	w.Mentions(w.Counts(), "8 role-assignment")
	laptop := w.newHome()
	w.Elsewhere(laptop, func() { w.Ready(cluster("b", "azure: {preconfiguredNSG: true, "+alsoInSharedVnet+"}")) })
	if got := kept(w.Destroy("a")); strings.Count(got, "used by cluster b") != 4 {
		t.Errorf("kept:\n%s", got)
	}
	w.Elsewhere(laptop, func() { w.Expect(w.Destroy("b"), state.PhaseDestroyed) })
	w.Clean("a")
}

func TestTheEncryptionFeatureMustBeRegistered(t *testing.T) {
	t.Parallel()
	openWorld(t, "instant", true).Refused(cluster("c", "azure: {encryptionAtHost: true}"),
		"az feature register --namespace Microsoft.Compute --name EncryptionAtHost")
}

func TestABadPullSecretIsNotQuoted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	problems := w.Plan(cluster("c", "azure: {pullSecret: {file: "+w.file("pull", "hunter2")+"}}")).Problems().Error()
	if w.Mentions(problems, "azure.pullSecret: is not JSON"); strings.Contains(problems, "hunter2") {
		t.Error(problems)
	}
}

// A PUT replaces whatever has the name, and a person may take minutes to say yes.
func TestWhatAppearsAfterThePlanIsNotOverwritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.Plan(cluster("c", "azure: {resourceGroup: rg-network}"))
	w.arm(http.MethodPut, sharedGroup+"/providers/Microsoft.Network/virtualNetworks/c-vnet", networkVersion,
		`{"location":"eastus","properties":{"addressSpace":{"addressPrefixes":["10.9.0.0/16"]},`+
			`"subnets":[{"name":"theirs","properties":{"addressPrefix":"10.9.0.0/24"}}]}}`)
	w.Before = w.Inventory()
	w.Expect(w.Operate(p), state.PhaseFailed, "vnet/c-vnet: already exists, and shiftwiz has no record of creating it for this spec")
	w.Clean("c")
}
