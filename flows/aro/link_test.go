package aro_test

import (
	"net/http"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	privateZone   = subscription + "/resourceGroups/rg-dns/providers/Microsoft.Network/privateDnsZones/corp.example.org"
	inPrivateZone = "dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}"
	privateInVnet = "domain: aro.corp.example.org\napi: {visibility: Private}\nazure: {" + inSharedVnet + ", " + inPrivateZone + "}"
	linkAction    = "Microsoft.Network/privateDnsZones/virtualNetworkLinks/write"
)

func withDNSServer(address string) flowtest.Fault {
	return flowtest.Rewrite(`"addressSpace":`, `"dhcpOptions":{"dnsServers":["`+address+`"]},"addressSpace":`)
}

func TestAnExistingLinkNeedsNoPermission(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.arm(http.MethodPut, privateZone+"/virtualNetworkLinks/theirs",
		"2024-06-01", `{"location":"global","properties":{"registrationEnabled":false,"virtualNetwork":{"id":"`+sharedVnet+`"}}}`)
	flowtest.Must(0, w.box.DenyAzureAction(linkAction))
	w.Ready(cluster("c", privateInVnet))
}

func TestAVnetThatUsesCentralDNSIsNotLinked(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", privateInVnet)
	flowtest.Must(0, w.box.DenyAzureAction(linkAction))
	// A server in the vnet itself, or Azure's own, resolves the zone through the link.
	for _, address := range []string{"10.30.9.4", "168.63.129.16"} {
		w.Inject(withDNSServer(address))
		w.Refused(s, "you do not have the permission "+linkAction)
	}
	w.Inject(withDNSServer("10.1.0.4"))
	w.warns(s, "is not linked to the vnet vnet-shared", true)
	w.Ready(s)
	w.Clean("c")
}

func TestALinkStaysWhenItsVnetMovesToCentralDNS(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", privateInVnet)
	w.Ready(s)
	w.Inject(withDNSServer("10.1.0.4"))
	w.Plans(s)
	w.Lose("c")
	w.Expect(w.Recover(s), state.PhaseReady)
	w.Clean("c")
}
