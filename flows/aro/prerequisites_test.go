package aro_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

const sharedSecurityGroup = sharedGroup + "/providers/Microsoft.Network/networkSecurityGroups/nsg"

func (w *world) putSubnet(name, properties string) {
	w.arm(http.MethodPut, sharedVnet+"/subnets/"+name, networkVersion, `{"properties":{`+properties+`}}`)
}

func TestBothSizesNeedTheFirstThreeZonesOrNone(t *testing.T) {
	t.Parallel()
	const zoneless = "pools: [{name: w, machineType: Standard_NC24rs_v3}]"
	w := newWorld(t)
	w.Refused(cluster("c", "azure: {controlPlaneMachineType: Standard_E104ids_v5}"), "Standard_E104ids_v5 is in fewer than three zones")
	w.Refused(cluster("c", zoneless), "pools[0].machineType: Standard_NC24rs_v3 has no availability zones in eastus")
	w.Ready(cluster("c", "region: westus\n"+zoneless))
}

func TestAnUnusableSubnetIsRefused(t *testing.T) {
	t.Parallel()
	const update = "az network vnet subnet update --ids " + sharedVnet + "/subnets/"
	workers := func(name string, count int) string {
		return fmt.Sprintf("pools: [{name: w, replicas: %d}]\n"+
			"azure: {controlPlaneSubnet: %s/subnets/control-plane, workerSubnet: %[2]s/subnets/%s}",
			count, sharedVnet, name)
	}
	w := newWorld(t)
	w.putSubnet("apps",
		`"addressPrefix":"10.30.8.0/24","delegations":[{"name":"d","properties":{"serviceName":"Microsoft.Web/serverFarms"}}]`)
	w.Refused(cluster("c", workers("apps", 3)),
		"is delegated to Microsoft.Web/serverFarms; use another subnet, or run: "+update+"apps --remove delegations")
	w.putSubnet("GatewaySubnet", `"addressPrefix":"10.30.9.0/24"`)
	w.Refused(cluster("c", workers("GatewaySubnet", 3)), "Azure reserves the subnet GatewaySubnet")

	w.putSubnet("small", `"addressPrefix":"10.30.10.0/27"`)
	w.Refused(cluster("c", workers("small", 28)), "has 27 free addresses, and the cluster needs 28")
	w.Refused(cluster("c", "api: {visibility: Private}\n"+workers("small", 27)), "has 27 free addresses, and the cluster needs 28")
	w.Refused(cluster("c", "pools: [{name: w, replicas: 28}]\nazure: {workerSubnet: 10.0.4.0/27}"),
		"has 27 free addresses, and the cluster needs 28")
	w.Refused(cluster("c", "pools: [{name: w, replicas: 30}]\nnetwork: {podCIDR: 10.128.0.0/18}"),
		"has room for 32 nodes, and the cluster has 33")

	w.Inject(flowtest.Rewrite(`"addressPrefix":"10.30.10.0/27"`, `"addressPrefixes":["10.30.10.0/27","fd00::/64"]`))
	w.Refused(cluster("c", workers("small", 3)), "has the IPv6 range fd00::/64, which ARO refuses; use another subnet, or run: "+
		update+"small --address-prefixes 10.30.10.0/27")
	w.Inject(nil)
	w.Ready(cluster("c", "network: {podCIDR: 10.128.0.0/18}\n"+workers("small", 27)))
}

// secure attaches a security group to two subnets. Each rule is "name access direction source destination ports", in order of priority.
func (w *world) secure(rules ...string) {
	for i, rule := range rules {
		f := strings.Fields(rule)
		rules[i] = fmt.Sprintf(`{"name":%q,"properties":{"priority":%d,"protocol":"*","access":%q,"direction":%q,"sourceAddressPrefix":%q,`+
			`"sourcePortRange":"*","destinationAddressPrefix":%q,"destinationPortRange":%q}}`, f[0], 200+i, f[1], f[2], f[3], f[4], f[5])
	}
	w.arm(http.MethodPut, sharedSecurityGroup, networkVersion,
		`{"location":"eastus","properties":{"securityRules":[`+strings.Join(rules, ",")+`]}}`)
	for name, cidr := range map[string]string{"control-plane": "10.30.0.0/23", "workers": "10.30.2.0/23"} {
		w.putSubnet(name, `"addressPrefix":"`+cidr+`","networkSecurityGroup":{"id":"`+sharedSecurityGroup+`"}`)
	}
}

func TestAPreconfiguredSecurityGroupMustLetTheClusterWork(t *testing.T) {
	t.Parallel()
	const denyAll = "deny-all Deny Inbound * * *"
	w, s := newWorld(t), cluster("c", "azure: {preconfiguredNSG: true, "+inSharedVnet+"}")
	w.secure(denyAll)
	w.Refused(s, "the rule deny-all of the security group nsg blocks inbound traffic between the cluster's machines; "+
		"run: az network nsg rule create --resource-group rg-network --nsg-name nsg --name allow-aro-inbound --priority 199")
	w.secure("apart Deny Outbound 10.30.2.0/23 10.30.0.0/23 *")
	w.Refused(s, "the rule apart of the security group nsg blocks outbound traffic")
	w.secure("no-ssh Deny Inbound VirtualNetwork * 22")
	w.warns(s, "the rule no-ssh of the security group nsg may block", true)

	w.secure("vnet Allow Inbound VirtualNetwork VirtualNetwork *", "others Deny Outbound * 10.99.0.0/16 *", denyAll)
	w.warns(s, "block", false)
	w.warns(s, "--destination-port-ranges 6443", true)
	w.warns(s, "--destination-port-ranges 443", true)
	w.secure("office Allow Inbound 192.0.2.0/24 * 80-7000")
	w.warns(s, "security group", false)
	w.Refused(cluster("c", "azure: {"+inSharedVnet+"}"),
		"subnets/control-plane --remove networkSecurityGroup", "subnets/workers --remove networkSecurityGroup")
}

func TestADiskEncryptionSetMustBeAbleToUseItsKey(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "azure: {diskEncryptionSet: "+sharedSet+"}")
	w.warns(s, "vault", false)
	w.Inject(flowtest.Rewrite(`"enablePurgeProtection":true,`, ""))
	w.Refused(s, "az keyvault update --name kv-shared --enable-purge-protection true")
	w.Inject(flowtest.Rewrite(`"wrapKey",`, ""))
	w.warns(s, "az keyvault set-policy --name kv-shared --object-id 00000000-0000-4000-8000-0000000000e1", true)
	w.Inject(flowtest.Rewrite(`"enableRbacAuthorization":false`, `"enableRbacAuthorization":true`))
	w.warns(s, "--role 'Key Vault Crypto Service Encryption User'", true)
	w.Inject(flowtest.When(about(http.MethodGet, "/vaults/"), armError(http.StatusForbidden, "AuthorizationFailed", "no")))
	w.warns(s, "could not check the key vault kv-shared", true)
	w.Inject(flowtest.When(about(http.MethodGet, "/diskEncryptionSets/"), flowtest.Rewrite("Succeeded", "Failed")))
	w.Refused(s, "des-shared is in the state Failed")
}

func TestJoiningAnExistingRouteTableNeedsItsPermission(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	flowtest.Must(0, w.box.DenyAzureAction("Microsoft.Network/routeTables/join/action"))
	w.Refused(cluster("c", "azure: {routeTable: "+sharedTable+"}"),
		"you do not have the permission Microsoft.Network/routeTables/join/action")
}
