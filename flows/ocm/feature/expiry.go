package feature

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// Expiry records the run's expiry in the cluster's properties, from the create request onwards.
var Expiry = Feature{Preflight: planExpiry}

func planExpiry(_ context.Context, in Input) Plan {
	wanted, sent := provision.WithExpiry(nil, in.Expiry), in.Cluster.In.Expiry
	return Plan{
		Create: func(request *ocm.ClusterIn) {
			if request.Expiry = wanted; in.Cluster.ID != "" {
				request.Expiry = sent
			}
		},
		Nodes: func(g *provision.Graph, cluster base.ClusterRef) {
			id := "expiry/" + in.Spec.Name
			if in.Imported() || len(wanted)+len(sent) == 0 && !in.Run.Nodes[id].Live() {
				return
			}
			provision.Add(g, settingNode(id, "expiresAfter", cluster), ocm.Expiry{Client: in.OCM}, func(n *provision.Needs) ocm.ExpiryIn {
				return ocm.ExpiryIn{Cluster: cluster.Get(n).ID, Properties: wanted}
			})
		},
	}
}
