package feature

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

const settingsGroup = "Ingress, settings"

// settingNode returns the node of a setting that every cluster has, and that is deleted with the cluster.
func settingNode(id, key string, cluster base.ClusterRef) provision.Node {
	return provision.Node{ID: id, Group: settingsGroup, Use: provision.Share, PartOf: cluster.ID, Key: key}
}

// Settings are the keys of the create request that can change afterwards: the API's visibility and the billing account.
var Settings = Feature{Preflight: planSettings}

func planSettings(_ context.Context, in Input) Plan {
	// An omitted key leaves its setting unchanged. It can keep the API private, but it never makes the API public.
	want := ocm.SettingsIn{BillingAccount: in.Typed.AWS.BillingAccount}
	mutable := ocm.ClusterIn{Product: base.Product(in.Spec), PrivateLink: base.PrivateLink(in.Spec)}.APIChanges()
	if mutable && (in.Typed.API.Visibility != "" || in.Spec.API.Visibility == spec.Private) {
		want.API = ocm.Visibility(in.Spec.API.Visibility)
	}
	return Plan{Check: checkVisibility(in, spec.Visibility(want.API)), Nodes: func(g *provision.Graph, cluster base.ClusterRef) {
		// The create request contains the settings, so the node is added only when one of them changes, or may have changed.
		id, sent := "settings/"+in.Spec.Name, in.Cluster.In
		changed := in.Run.Nodes[id].Live() || in.Live != nil && len(want.Changes(in.Live.Settings)) > 0 ||
			len(want.Changes(ocm.SettingsIn{API: sent.API, BillingAccount: sent.BillingAccount})) > 0
		if !in.Cluster.Node.Live() || !changed {
			return
		}
		provision.Add(g, settingNode(id, "api.visibility", cluster), ocm.Settings{Client: in.OCM}, func(n *provision.Needs) ocm.SettingsIn {
			settings := want
			settings.Cluster = cluster.Get(n).ID
			return settings
		})
	}}
}

func checkVisibility(in Input, want spec.Visibility) (check flows.Check) {
	if in.Live == nil {
		return check
	}
	switch have := spec.Visibility(in.Live.Settings.API); {
	case have == spec.Public && want == spec.Private:
		check.Warn("after this change, the API of " + in.Spec.Name + " can be reached only from its own network")
	case have == spec.Private && want == "" && in.Spec.API.Visibility == spec.Public:
		check.Warn("the API of " + in.Spec.Name + " was made private outside shiftwiz, and stays private; set api.visibility in the spec")
	}
	if in.FixedSubnets && in.Spec.IngressVisibility() == spec.Public && len(in.Cluster.In.Subnets) <= len(in.Cluster.In.Zones) {
		check.Problems.Add("ingress", "the cluster was created without the public subnets that a public default ingress needs",
			"keep the default ingress Private")
	}
	if check.Warning != "" || len(check.Problems) > 0 {
		check.Name = "Visibility"
	}
	return check
}
