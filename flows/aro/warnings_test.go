package aro_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// warns checks that preflight passes, and whether it warns with the phrase.
func (w *world) warns(s spec.Spec, phrase string, want bool) {
	w.Helper()
	p := w.Plan(s)
	if got := w.warnings(p); strings.Contains(got, phrase) != want || p.Rejection() != nil {
		w.Errorf("a warning of %q is wanted: %t; the warnings are:\n%s\nthe problems are: %v", phrase, want, got, p.Problems())
	}
}

func TestAMissingPullSecretCausesAWarningBeforeCreation(t *testing.T) {
	t.Parallel()
	const phrase = "azure.pullSecret is not set"
	w := newWorld(t)
	w.warns(cluster("c", "azure: {pullSecret: {file: "+w.file("pull", pullSecret)+"}}"), phrase, false)
	w.warns(cluster("c", ""), phrase, true)
	w.Ready(cluster("c", ""))
	w.warns(cluster("c", ""), phrase, false)
}

func TestAZoneOfTheOtherVisibilityCausesAWarning(t *testing.T) {
	t.Parallel()
	const (
		private, public = "api: {visibility: Private}\n", "api: {visibility: Public}\n"
		inPublic        = "domain: aro.example.org\nazure: {" + inPublicZone + "}"
		inPrivate       = "domain: aro.corp.example.org\nazure: {" + inPrivateZone + "}"
	)
	w := newWorld(t)
	w.warns(cluster("c", private+inPublic), "publishes the private addresses of api.aro.example.org, *.apps.aro.example.org", true)
	w.warns(cluster("c", public+inPublic), "zone", false)
	w.warns(cluster("c", private+inPrivate), "zone", false)
	w.warns(cluster("c", public+inPrivate), "api.aro.corp.example.org, *.apps.aro.corp.example.org will not resolve on the internet", true)
}

func TestUserDefinedRoutingWithoutEgressCausesAWarning(t *testing.T) {
	t.Parallel()
	const phrase, nat = "cannot reach the internet", sharedGroup + "/providers/Microsoft.Network/natGateways/nat"
	routed := func(rest string) spec.Spec {
		return cluster("c", "api: {visibility: Private}\nazure: {outboundType: UserDefinedRouting, "+rest+"}")
	}
	w := newWorld(t)
	w.warns(flowtest.Example("aro-private"), phrase, false)
	w.warns(cluster("c", ""), phrase, false)
	w.warns(routed(""), "set azure.routeTable", true)
	w.warns(routed("routeTable: new"), "az network route-table route create --resource-group rg-c --route-table-name new", true)
	w.warns(routed("routeTable: "+sharedTable), "--route-table-name rt-egress", true)

	w.arm(http.MethodPut, nat, networkVersion, `{"location":"eastus","sku":{"name":"Standard"}}`)
	w.putSubnet("control-plane", `"addressPrefix":"10.30.0.0/23","natGateway":{"id":"`+nat+`"}`)
	w.warns(routed(inSharedVnet), "subnet control-plane", false)
	w.warns(routed(inSharedVnet), "az network vnet subnet update --ids "+sharedVnet+"/subnets/workers --route-table", true)

	w.arm(http.MethodPut, sharedTable, networkVersion, `{"location":"eastus","properties":{"routes":[{"name":"out","properties":`+
		`{"addressPrefix":"0.0.0.0/0","nextHopType":"VirtualAppliance","nextHopIpAddress":"10.30.9.4"}}]}}`)
	w.putSubnet("workers", `"addressPrefix":"10.30.2.0/23","routeTable":{"id":"`+sharedTable+`"}`)
	w.warns(routed(inSharedVnet), phrase, false)
	w.warns(routed("routeTable: "+sharedTable), phrase, false)
}
