//go:build conformance

package conformance

import (
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

// The tests of flows/aro run these scripts, with a test double for the Azure CLI.
func TestTheAzureScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	const yaml = "apiVersion: shiftwiz/v1\nkind: Cluster\nproduct: aro\nname: demo\nregion: eastus\ndomain: aro.corp.example.org\n" +
		"api: {visibility: Private}\ntags: {note: \"it's $x\"}\n" +
		"azure: {routeTable: egress, preconfiguredNSG: true, dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}}\n"
	box := startAzure(t, "instant", false)
	shiftwiz := box.newARO(box.Transport())
	shiftwiz.applyWaiting(yaml + "manual: [iam, network]\n")
	shiftwiz.exportScripts("demo", t.TempDir())

	shiftwiz.apply(yaml)
	shiftwiz.apply(yaml + "manual: [iam, network]\n")
	shiftwiz.exportScripts("demo", t.TempDir())
	shiftwiz.run(shiftwiz.planDestroy("demo"), state.PhaseWaiting)
	shiftwiz.exportScripts("demo", t.TempDir())
}
