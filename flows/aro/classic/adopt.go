package classic

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/identity"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// List returns the subscription's clusters. If the resource group is not empty, it returns only the clusters in that group.
func List(ctx context.Context, check *flows.Check, s subscription.Session, group string) []azure.LiveCluster {
	all, err := provision.ReadWith(ctx, s.Azure.LiveClusters, s.ID())
	check.Fail("list the clusters", err)
	return slices.DeleteFunc(all, func(c azure.LiveCluster) bool { return group != "" && !strings.EqualFold(c.ID.GroupName(), group) })
}

// inspect returns the spec of a live cluster and the hint for its node.
func inspect(s subscription.Session, live azure.LiveCluster, owner string) flows.Inspection {
	in := live.In
	in.Region, in.Ingress, live.SecretMark = spec.AzureRegion(in.Region), cmp.Or(in.Ingress, in.API), identity.UnknownMark
	hint := provision.Hint(clusterNode(s.Typed.Name), state.Created, owner, azure.Cluster{}, in, live.ClusterOut, live.ID.Key())
	return flows.Inspection{Spec: specOf(s, in), Hints: []state.Node{hint}}
}

// Import reads the cluster that the request names.
func Import(ctx context.Context, check *flows.Check, s subscription.Session) flows.Inspection {
	name, group, where := s.Typed.Name, s.Typed.Azure.ResourceGroup, "subscription "+s.Spec.Azure.Subscription
	if group != "" {
		where = "resource group " + group
	}
	named := slices.DeleteFunc(List(ctx, check, s, group), func(c azure.LiveCluster) bool { return !strings.EqualFold(c.ID.Name(), name) })
	switch {
	case len(check.Problems) > 0:
	case len(named) == 0:
		check.Problems.Add("", "there is no cluster "+name+" in the "+where,
			"check the name and --subscription; without a name, import lists the clusters")
	case len(named) > 1:
		groups := named[0].ID.GroupName() + " and " + named[1].ID.GroupName()
		check.Problems.Add("", "the resource groups "+groups+" each have a cluster "+name, "choose one with --resource-group")
	case named[0].State != "Succeeded":
		check.Problems.Add("", name+" is in the state "+named[0].State, "import the cluster when its state is Succeeded")
	case named[0].In.ClientID == "":
		check.Problems.Add("", name+" uses managed identities instead of a service principal", "shiftwiz cannot import such a cluster")
	}
	if len(check.Problems) > 0 {
		return flows.Inspection{}
	}
	live := named[0]
	if live.OwnerTags[provision.OwnerKey] != "" {
		check.Warn("shiftwiz created this cluster; to manage its network and service principal too, " +
			"use `shiftwiz recover -f FILE` instead")
	}
	found := inspect(s, live, "")
	found.Spec.Name = live.ID.Name()
	a := &found.Spec.Azure
	a.ControlPlaneSubnet, a.WorkerSubnet = string(live.In.ControlPlaneSubnet), string(live.In.WorkerSubnet)
	// Azure does not return the client secret. While this variable is unset, the cluster keeps the secret that it has.
	a.ServicePrincipal = spec.ServicePrincipal{ClientID: live.In.ClientID, ClientSecret: spec.Secret{Env: secretVariable(live.ID.Name())}}
	found.Spec.Tags = spec.FitTags(found.Spec, live.In.Tags)
	return found
}

// secretVariable returns the name of the environment variable for an imported cluster's client secret.
func secretVariable(cluster string) string {
	name := strings.ToUpper(strings.NewReplacer("-", "_", ".", "_", "(", "_", ")", "_").Replace(cluster)) + "_CLIENT_SECRET"
	if name[0] <= '9' {
		return "ARO_" + name
	}
	return name
}

// Recover reads the cluster that is tagged with the run's id, and its DNS records among the tagged resources.
func Recover(ctx context.Context, check *flows.Check, s subscription.Session, profiles *ingress.Profiles, resources []provision.Tagged,
) (found flows.Inspection, hasCluster bool) {
	all := List(ctx, check, s, "")
	at := slices.IndexFunc(all, func(c azure.LiveCluster) bool { return c.OwnerTags[provision.OwnerKey] == s.RunID })
	if at < 0 {
		return found, false
	}
	found = inspect(s, all[at], s.RunID)
	if len(s.Typed.Pools) > 0 {
		found.Spec.Pools[0].Name = s.Typed.Pools[0].Name
	}
	if all[at].State == "Succeeded" && s.Run.RunID == "" {
		found.Hints = append(found.Hints, profiles.HintDefault(ctx, nodeID(s.Typed.Name), kubeCluster(all[at].ClusterOut))...)
	}
	found.Hints = append(found.Hints, recoverRecords(s, found.Spec, resources)...)
	return found, true
}
