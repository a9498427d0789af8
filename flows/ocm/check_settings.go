package ocm

import (
	"encoding/json"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

func settingsNode(name string) string { return "settings/" + name }

// wantedSettings has an opinion where the file has one. A key that is left out can keep the API private, but never publishes it.
func (f *preflight) wantedSettings() ocm.SettingsIn {
	in := ocm.SettingsIn{BillingAccount: f.Typed.AWS.BillingAccount}
	changes := ocm.ClusterIn{Product: offering(f.spec), PrivateLink: f.spec.Offering().Subscription && f.spec.PrivateLinked()}.APIChanges()
	if changes && (f.Typed.API.Visibility != "" || f.spec.API.Visibility == spec.Private) {
		in.API = ocm.Visibility(f.spec.API.Visibility)
	}
	return in
}

// needsSettings reports whether the cluster has, or may have, other settings than the spec.
// The create has sent them, so a run gets their node only with its first change.
func (f *preflight) needsSettings() bool {
	cluster := f.Run.Nodes[clusterNode(f.spec.Name)]
	var sent ocm.ClusterIn
	// A create whose reply was lost has inputs too.
	if !cluster.Live() || json.Unmarshal(cluster.Inputs, &sent) != nil {
		return false
	}
	want := f.wantedSettings()
	return f.Run.Nodes[settingsNode(f.spec.Name)].Live() || f.live != nil && len(want.Changes(f.live.Settings)) > 0 ||
		len(want.Changes(ocm.SettingsIn{API: sent.API, BillingAccount: sent.BillingAccount})) > 0
}

func (f *preflight) checkSettings() (check flows.Check) {
	if f.live == nil {
		return check
	}
	switch have, want := spec.Visibility(f.live.Settings.API), spec.Visibility(f.wantedSettings().API); {
	case have == spec.Public && want == spec.Private:
		check.Warn("after this change, the API of " + f.spec.Name + " can be reached only from its own network")
	case have == spec.Private && want == "" && f.spec.API.Visibility == spec.Public:
		check.Warn("the API of " + f.spec.Name + " was made private elsewhere, and stays so; set api.visibility in the spec")
	}
	if f.keepsItsSubnets() && f.spec.IngressVisibility() == spec.Public && len(f.origin.Subnets) <= len(f.origin.Zones) {
		check.Problems.Add("ingress", "the cluster was created without the public subnets that a public default ingress needs",
			"keep it Private")
	}
	if check.Warning != "" || len(check.Problems) > 0 {
		check.Name = "Visibility"
	}
	return check
}

// keepsItsSubnets is true of an HCP cluster in the run's own VPC. The visibilities chose its subnets once, and can change afterwards.
func (f *preflight) keepsItsSubnets() bool {
	return f.origin.id != "" && f.spec.Offering().Hosted && len(f.spec.Network.Subnets) == 0 &&
		f.Run.Nodes["vpc/"+f.spec.Name].Live()
}
