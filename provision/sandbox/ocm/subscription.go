package ocm

import "github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"

// subscription is the account service's record of a cluster. It outlives the cluster.
type subscription struct {
	link
	ClusterID      string `json:"cluster_id"`
	OrganizationID string `json:"organization_id"`
	Managed        bool   `json:"managed"`
	Status         string `json:"status"`
}

func listSubscriptions(c *call) (wire.Reply, error) {
	var all []subscription
	add := func(cluster, status string) {
		all = append(all,
			subscription{linkTo("Subscription", accountsAPI+"/subscriptions", cluster[:27]), cluster, c.org.id(), true, status})
	}
	for _, id := range c.org.Deprovisioned {
		add(id, "Deprovisioned")
	}
	for _, k := range c.org.Clusters {
		add(k.Spec.ID, "Active")
	}
	return list(c, all, "id cluster_id organization_id managed status")
}
