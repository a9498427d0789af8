package aro_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	iamWrites     = `/applications|/servicePrincipals|/roleAssignments`
	networkWrites = `(?i)/virtualNetworks|/routeTables|/networkSecurityGroups|/virtualNetworkLinks`
	wholeNetwork  = "domain: aro.corp.example.org\napi: {visibility: Private}\ntags: {note: '@it''s $(a) \"b\"=@c', cost: x}\n" +
		"azure: {routeTable: egress, preconfiguredNSG: true, diskEncryptionSet: " + sharedSet + ", " + inPrivateZone + "}\n"
)

func TestTheScriptsCreateAndDeleteWhatAnApplyWould(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spec, manual, forbidden string }{
		"iam":     {"", "iam", iamWrites},
		"network": {wholeNetwork, "network", networkWrites},
		"both":    {wholeNetwork, "iam, network", iamWrites + "|" + networkWrites},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			usual := newWorld(t)
			usual.Ready(cluster("c", c.spec))
			h, s := newHandOff(t), cluster("c", c.spec+"manual: ["+c.manual+"]")
			h.Expect(h.Apply(s), state.PhaseWaiting, "waiting for another team (manual: "+c.manual+")")
			h.finishApply()
			h.Plans(s)
			if h.Counts() != usual.Counts() {
				t.Errorf("the hand-off made %s\nand an apply %s", h.Counts(), usual.Counts())
			}
			if c.manual != "network" {
				h.checkSecret(h.secretFile())
			}
			h.fails("destroy.sh", "has not been destroyed")

			h.Expect(h.Destroy("c"), state.PhaseWaiting, "destroy.sh")
			h.Expect(h.Resume("c"), state.PhaseWaiting, "destroy.sh")
			h.arm(http.MethodGet, ownVnet, networkAPI, "")
			h.finishDestroy()
			h.Holds(h.Before)
			forbidden := h.ownWrites(c.forbidden)
			if c.manual == "network" {
				// The path of an assignment starts with its scope.
				forbidden = slices.DeleteFunc(forbidden, func(write string) bool { return strings.Contains(write, "/roleAssignments/") })
			}
			if len(forbidden) > 0 || len(h.ownWrites("PutCluster")) != 1 {
				t.Errorf("shiftwiz wrote %q", h.ownWrites(""))
			}
		})
	}
}

func TestAHandOffNeedsOnlyReadsInItsAreas(t *testing.T) {
	t.Parallel()
	h, s := newHandOff(t), cluster("c", "manual: [iam, network]")
	flowtest.Must(0, h.box.SetGraphPermissions())
	h.Runner = h.newHome()
	h.Mentions(h.Plan(s).Problems().Error(), "Application.Read.All", "Directory Readers")

	flowtest.Must(0, h.box.SetGraphPermissions("Application.Read.All"))
	flowtest.Must(0, h.box.DenyAzureAction("Microsoft.Authorization/roleAssignments/write"))
	flowtest.Must(0, h.box.DenyAzureAction("Microsoft.Network/virtualNetworks/write"))
	h.Runner = h.newHome()
	h.Expect(h.Apply(s), state.PhaseWaiting, "create vnet/c-vnet", "create application/shiftwiz-c")
}

func TestTheScriptsStopAtTheWrongTargetAndAtADenial(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	h.Apply(cluster("c", "manual: [network]"))
	h.export()
	cloud, id, send := h.az.Cloud, h.az.Subscription, h.az.Send
	h.az.Cloud = "AzureUSGovernment"
	h.fails("apply.sh", "az cloud set --name AzureCloud")
	h.az.Cloud, h.az.Subscription = cloud, "another"
	h.fails("apply.sh", "az account set --subscription "+id)
	h.az.Subscription, h.az.Send = id, func(method, url, body string, header http.Header) (int, string) {
		if method == http.MethodGet {
			return http.StatusForbidden, `{"error":{"code":"AuthorizationFailed"}}`
		}
		return send(method, url, body, header)
	}
	h.fails("apply.sh", "AuthorizationFailed")
}

func TestADestroyFindsWhatTheTeamCreatedBeforeAnyResume(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	s := cluster("c", "manual: [iam, network]\nazure: {diskEncryptionSet: "+sharedSet+"}")
	h.Apply(s)
	h.Clean("c")

	h.Apply(s)
	h.team("apply.sh")
	h.Expect(h.Destroy("c"), state.PhaseWaiting, "delete role/cluster/disk-encryption-set", "delete application/shiftwiz-c")
	h.finishDestroy()
	h.Holds(h.Before)
}

func TestEditsAreHandedOff(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	h.Ready(cluster("c", "tags: {old: x, cost: a}\nazure: {preconfiguredNSG: true}"))
	h.arm(http.MethodPatch, ownVnet, networkAPI, `{"tags":{"theirs":"1","old":"x","cost":"a","shiftwiz-run":"`+h.runID()+`"}}`)
	clientID, newSecret := h.ownPrincipal()
	s := cluster("c", "manual: [iam, network]\ntags: {cost: b}\n"+
		strings.Replace(withPrincipal(clientID, h.file("secret", newSecret())), "{", "{preconfiguredNSG: true, routeTable: egress, ", 1))
	h.Expect(h.Apply(s), state.PhaseWaiting, "tags.cost is a, but must be b", "routeTable is not set", "create role/"+clientID)
	h.team("apply.sh")
	// The old principal is deleted only after the cluster has switched.
	h.Expect(h.Resume("c"), state.PhaseWaiting, "delete application/shiftwiz-c", "delete role/cluster/vnet/c-vnet")
	h.finishApply()
	h.Plans(s)
	vnet := h.arm(http.MethodGet, ownVnet, networkAPI, "")
	if h.Mentions(vnet, `"theirs":"1"`, `"cost":"b"`, "routeTables/egress"); strings.Contains(vnet, `"old"`) || h.secretFile() != "" {
		t.Errorf("the script made a secret, or the vnet has its old tag: %s", vnet)
	}
}

func TestResumeNamesTheNetworksDifferencesAndTheScriptCorrectsThem(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	h.Apply(cluster("c", "manual: [network]\ntags: {cost: a}\nazure: {preconfiguredNSG: true}"))
	h.export()
	const space = `"location":"eastus","properties":{"addressSpace":{"addressPrefixes":["10.0.0.0/20"]}}`
	h.arm(http.MethodPut, ownVnet, networkAPI, "{"+space+"}")
	h.Expect(h.Resume("c"), state.PhaseWaiting, "tags.shiftwiz-run is not set, but must be "+h.runID())
	h.fails("apply.sh", "is not tagged shiftwiz-run="+h.runID())

	tags, group := `"tags":{"shiftwiz-run":"`+h.runID()+`"}`, ownNetwork+"/networkSecurityGroups/c-nsg"
	h.arm(http.MethodPatch, ownVnet, networkAPI, "{"+tags+"}")
	h.arm(http.MethodPut, ownVnet+"/subnets/c-workers", networkAPI, `{"properties":{"addressPrefix":"10.0.3.0/24"}}`)
	h.arm(http.MethodPut, group, networkAPI, `{"location":"eastus",`+tags+`}`)
	h.arm(http.MethodPut, group+"/securityRules/shiftwiz-api", networkAPI, `{"properties":{"access":"Allow","direction":"Inbound",`+
		`"protocol":"Tcp","priority":1000,"sourceAddressPrefix":"192.0.2.0/24","sourcePortRange":"*","destinationAddressPrefix":"*",`+
		`"destinationPortRange":"443"}}`)
	h.Expect(h.Resume("c"), state.PhaseWaiting, "tags.cost is not set, but must be a", "cidr is 10.0.0.0/20, but must be 10.0.0.0/16",
		"cidr is 10.0.3.0/24, but must be", "securityGroup is not set, but must be "+group, "ports is 443, but must be 6443",
		"create subnet/c-control-plane")
	if h.count("PutCluster") > 0 {
		t.Error("the cluster was created")
	}
	h.finishApply()
	h.Mentions(h.arm(http.MethodGet, group, networkAPI, ""), "192.0.2.0/24")
}

func TestAVnetInAnotherRegionIsADifference(t *testing.T) {
	t.Parallel()
	h := newHandOff(t)
	h.Apply(cluster("c", "manual: [network]"))
	h.arm(http.MethodPut, ownVnet, networkAPI, `{"location":"westeurope","tags":{"shiftwiz-run":"`+h.runID()+`"},`+
		`"properties":{"addressSpace":{"addressPrefixes":["10.0.0.0/22"]}}}`)
	h.Expect(h.Resume("c"), state.PhaseWaiting, "region is westeurope, but must be eastus")
}

func TestAHandedOffDestroyKeepsWhatOthersUse(t *testing.T) {
	t.Parallel()
	t.Run("a subnet in the vnet", func(t *testing.T) {
		t.Parallel()
		h := newHandOff(t)
		h.Ready(cluster("c", "network: {cidr: 10.0.0.0/16}"))
		h.Manual = []string{"network"}
		h.Expect(h.Destroy("c"), state.PhaseWaiting, "delete vnet/c-vnet")
		h.export()
		h.arm(http.MethodPut, ownVnet+"/subnets/theirs", networkAPI, `{"properties":{"addressPrefix":"10.0.9.0/24"}}`)
		output, _ := h.try("destroy.sh")
		h.Mentions(output, "was not deleted, because it contains "+ownVnet+"/subnets/theirs")
		h.Mentions(fmt.Sprint(h.Expect(h.Resume("c"), state.PhaseDestroyed).Steps), "contains subnets/theirs")
		h.arm(http.MethodGet, ownVnet+"/subnets/theirs", networkAPI, "")
	})
	t.Run("a role and a link", func(t *testing.T) {
		t.Parallel()
		h := newHandOff(t)
		h.Apply(cluster("c", privateInVnet+"\nmanual: [iam, network]"))
		h.finishApply()
		h.Expect(h.Destroy("c"), state.PhaseWaiting, "delete role/provider/", "link")
		h.export()
		h.Elsewhere(h.newHome(), func() { h.Ready(cluster("d", "azure: {"+alsoInSharedVnet+"}")) })
		h.fails("destroy.sh", "a cluster uses "+sharedVnet)
		h.Expect(h.Resume("c"), state.PhaseWaiting, "delete application/shiftwiz-c")
		h.Mentions(fmt.Sprint(h.finishDestroy().Steps), "used by cluster d")
		h.Mentions(h.arm(http.MethodGet, privateZone+"/virtualNetworkLinks", "2024-06-01", ""), "vnet-shared")
	})
}
