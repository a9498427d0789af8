package script

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// azureCloud uses `az rest` for reads and most creates. It fixes the API version, takes users' text as JSON, and can be conditional.
var azureCloud = cloud{
	needs: func(t state.Target) string {
		return "the Azure CLI, signed in to the subscription " + t.AzureSubscription
	},
	begin: func(s *script, t state.Target) {
		cli, _ := azure.ManualCloud(string(s.subject.Spec.Azure.Cloud))
		s.call("use_subscription", cli, t.AzureSubscription)
	},
	writers: slices.Concat(azureIAMWriters, azureNetworkWriters),
}

// graph is the root of Microsoft Graph in the run's cloud.
func (s *script) graph() string {
	_, graph := azure.ManualCloud(string(s.subject.Spec.Azure.Cloud))
	return graph
}

// requireNoCluster is for a resource that all the clusters in a vnet need. During an apply, the run's own cluster is there.
func (s *script) requireNoCluster(scope azure.ID) {
	isVnet := strings.EqualFold(scope.Type(), "Microsoft.Network/virtualNetworks")
	if isVnet && s.subject.Run.Operation == state.Destroy && !slices.Contains(s.checks, s.line("no_cluster_in", []string{string(scope)})) {
		s.check("no_cluster_in", string(scope))
	}
}

// unknownYet stands for an id in the preview of destroy.sh, which refuses to run.
const unknownYet = "NOT-CREATED-YET"
