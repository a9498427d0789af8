package feature

import (
	"cmp"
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

// Settings are the keys of the create request that can change afterwards: the API's visibility, the billing account and
// the channel group.
var Settings = Feature{Preflight: planSettings}

func planSettings(ctx context.Context, in Input) Plan {
	// An omitted key leaves its setting unchanged. It can keep the API private, but it never makes the API public.
	want := ocm.SettingsIn{BillingAccount: in.Typed.AWS.BillingAccount, Channel: string(in.Typed.Channel)}
	mutable := ocm.ClusterIn{Product: base.Product(in.Spec), PrivateLink: base.PrivateLink(in.Spec)}.APIChanges()
	if mutable && (in.Typed.API.Visibility != "" || in.Spec.API.Visibility == spec.Private) {
		want.API = ocm.Visibility(in.Spec.API.Visibility)
	}
	check := checkVisibility(in, spec.Visibility(want.API))
	checkChannel(ctx, in, &check)
	return Plan{Check: check, Nodes: func(g *provision.Graph, cluster base.ClusterRef) {
		// The create request contains the settings, so the node is added only when one of them changes, or may have changed.
		id, sent := "settings/"+in.Spec.Name, in.Cluster.In.Settings()
		changed := in.Run.Nodes[id].Live() || in.Live != nil && len(want.Changes(in.Live.Settings)) > 0 || len(want.Changes(sent)) > 0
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

// checkChannel refuses a change of the channel group that OCM would refuse.
func checkChannel(ctx context.Context, in Input, check *flows.Check) {
	group := string(in.Typed.Channel)
	if in.Live == nil || group == "" || group == in.Live.Settings.Channel {
		return
	}
	check.Name = cmp.Or(check.Name, "Channel")
	has, err := provision.Read(ctx, func(ctx context.Context) (bool, error) { return in.OCM.HasVersion(ctx, in.Live.Version, group) })
	switch {
	case check.Fail("look for the cluster's version in the channel group "+group, err):
	case !has:
		check.Problems.Add("channel", "the cluster's version, "+in.Live.Version+", is not in the channel group "+group,
			"first upgrade to a version that is in both groups, and then change the channel")
	case len(in.Live.Policies) > 0:
		check.Problems.Add("channel", "cannot change while the cluster has "+in.Live.Policies[0].String(),
			"wait until that upgrade finishes, or delete the upgrade policy in OCM")
	case spec.CompareVersions(in.Typed.Version, in.Live.Version) > 0:
		check.Problems.Add("channel", "cannot change together with version, because the channel decides which upgrades are offered",
			"apply one of the two changes, and then the other")
	}
}
