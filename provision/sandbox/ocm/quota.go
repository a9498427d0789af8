package ocm

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	// cpusPerCluster is the node quota that comes with each OSD cluster allowed.
	cpusPerCluster = 1000

	clusterResource = "cluster"
	nodeResource    = "compute.node"
	anything        = "any"
)

// infrastructure says whose account a cluster runs in. Each type of account has its own quota.
type infrastructure string

const (
	customerAccount infrastructure = "byoc"
	redHatAccount   infrastructure = "rhinfra"
)

func (k *cluster) infrastructure() infrastructure {
	if k.Spec.CCS.Enabled {
		return customerAccount
	}
	return redHatAccount
}

type cloudAccount struct {
	ID       string `json:"cloud_account_id"`
	Provider string `json:"cloud_provider_id"`
}

// relatedResource is a resource that uses a quota. A cost of 0 means that there is no limit.
type relatedResource struct {
	Type           string         `json:"resource_type"`
	Name           string         `json:"resource_name"`
	Product        string         `json:"product"`
	Infrastructure infrastructure `json:"byoc"`
	Zones          string         `json:"availability_zone_type"`
	Provider       string         `json:"cloud_provider"`
	BillingModel   string         `json:"billing_model"`
	Cost           int            `json:"cost"`
}

type quotaCost struct {
	QuotaID        string            `json:"quota_id"`
	OrganizationID string            `json:"organization_id"`
	Allowed        int               `json:"allowed"`
	Consumed       int               `json:"consumed"`
	CloudAccounts  []cloudAccount    `json:"cloud_accounts,omitempty"`
	Related        []relatedResource `json:"related_resources,omitempty"`
}

// billedCPUs counts each pool at its maximum size. In Red Hat's account, the minimum number of workers is included with the cluster.
func (k *cluster) billedCPUs() int {
	total := 0
	for _, p := range k.MachinePools {
		_, most := p.Spec.bounds()
		total += most * instanceType(p.Spec.InstanceType).CPUs
	}
	if k.infrastructure() == redHatAccount {
		total -= k.fewestWorkers() * instanceType(k.Spec.Nodes.MachineType.ID).CPUs
	}
	return max(total, 0)
}

func (o *Organization) osdQuota(in infrastructure) (clusters, nodes quotaCost) {
	clusters.QuotaID, nodes.QuotaID = "cluster|"+string(in)+"|osd", "compute.node|cpu|"+string(in)+"|osd"
	if o.OSDQuota != nil {
		clusters.Allowed, nodes.Allowed = *o.OSDQuota, *o.OSDQuota*cpusPerCluster
	}
	for _, k := range o.Clusters {
		if k.Spec.Product.ID == osd && k.infrastructure() == in {
			clusters.Consumed++
			nodes.Consumed += k.billedCPUs()
		}
	}
	related := func(kind, name, zones, provider string, cost int) relatedResource {
		return relatedResource{kind, name, "OSD", in, zones, provider, standardBilling, cost}
	}
	if in == customerAccount {
		clusters.Related = []relatedResource{related(clusterResource, anything, anything, anything, 1)}
	}
	for _, t := range aws.InstanceTypes {
		if in == redHatAccount {
			if ccsOnly(t) {
				continue
			}
			clusters.Related = append(clusters.Related,
				related(clusterResource, genericName(t), "single", "aws", 1), related(clusterResource, genericName(t), "multi", "aws", 1))
		}
		nodes.Related = append(nodes.Related, related(nodeResource, genericName(t), anything, anything, t.CPUs))
	}
	return clusters, nodes
}

func (q quotaCost) checkRoom(needed int) error {
	if needed > 0 && q.Consumed+needed > q.Allowed {
		return invalid("Insufficient quota '%s': %d more needed, and %d of %d are in use", q.QuotaID, needed, q.Consumed, q.Allowed)
	}
	return nil
}

func admitQuota(c *call, k *cluster) error {
	if k.Spec.Product.ID != osd {
		return nil
	}
	clusters, nodes := c.org.osdQuota(k.infrastructure())
	return cmp.Or(clusters.checkRoom(1), nodes.checkRoom(k.billedCPUs()))
}

// withinQuota refuses a change of pools that needs more quota than is left.
func withinQuota(operate clusterOperation) clusterOperation {
	return func(c *call, k *cluster) (wire.Reply, error) {
		if k.Spec.Product.ID != osd {
			return operate(c, k)
		}
		_, nodes := c.org.osdQuota(k.infrastructure())
		before := k.billedCPUs()
		reply, err := operate(c, k)
		if err != nil {
			return wire.Reply{}, err
		}
		return reply, nodes.checkRoom(k.billedCPUs() - before)
	}
}

func listQuotaCost(c *call) (wire.Reply, error) {
	marketplace := quotaCost{QuotaID: "cluster|byoc|moa|marketplace", Allowed: 1000}
	for _, kind := range []string{clusterResource, nodeResource} {
		marketplace.Related = append(marketplace.Related,
			relatedResource{kind, anything, "ROSA", customerAccount, anything, "aws", "marketplace", 0})
	}
	for _, k := range c.org.Clusters {
		if k.Spec.Product.ID == rosa {
			marketplace.Consumed++
		}
	}
	if c.query.Get("fetchCloudAccounts") == "true" && !c.org.Gov {
		for _, id := range c.org.billingAccounts() {
			marketplace.CloudAccounts = append(marketplace.CloudAccounts, cloudAccount{id, "aws"})
		}
	}
	costs := []quotaCost{{QuotaID: "add-on|addon-cluster-logging-operator", Allowed: 1}, marketplace}
	if c.org.OSDQuota != nil {
		for _, in := range []infrastructure{customerAccount, redHatAccount} {
			clusters, nodes := c.org.osdQuota(in)
			costs = append(costs, clusters, nodes)
		}
	}
	for i := range costs {
		if costs[i].OrganizationID = c.org.id(); c.query.Get("fetchRelatedResources") != "true" {
			costs[i].Related = nil
		}
	}
	return list(c, costs, "quota_id allowed consumed")
}
