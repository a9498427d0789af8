package azure

import "github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"

type subscription struct {
	ID             string `json:"id"`
	SubscriptionID string `json:"subscriptionId"`
	TenantID       string `json:"tenantId"`
	DisplayName    string `json:"displayName"`
	State          string `json:"state"`
}

func (w *cloud) viewSubscription() subscription {
	return subscription{w.subscription(), w.environment().subscription, TenantID, "Sandbox", "Enabled"}
}

func getSubscription(c *call) (wire.Reply, error) { return ok(c.viewSubscription()) }

// listSubscriptions lists the subscription only for a caller who has a role in it.
func listSubscriptions(c *call) (wire.Reply, error) {
	var visible []subscription
	if c.Assignments.find(func(a *assignment) bool { return a.Properties.PrincipalID == c.caller.ObjectID }) != nil {
		visible = append(visible, c.viewSubscription())
	}
	return page(c, visible, pageSize)
}

func listLocations(c *call) (wire.Reply, error) {
	type location struct {
		ID          string            `json:"id"`
		Name        string            `json:"name"`
		Type        string            `json:"type"`
		DisplayName string            `json:"displayName"`
		Metadata    map[string]string `json:"metadata"`
	}
	var out list[location]
	for _, r := range c.environment().regions {
		out.Value = append(out.Value,
			location{c.id + "/" + r.name, r.name, "Region", r.display, map[string]string{"regionType": "Physical"}})
	}
	return ok(out)
}
