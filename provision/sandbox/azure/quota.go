package azure

import (
	"net/http"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	ampleQuota   = 10000
	publicIPs    = "PublicIPAddresses"
	controlPlane = 3
)

var networkQuotas = []string{publicIPs}

func computeQuotas() []string {
	names := []string{"cores", "virtualMachines", "PremiumDiskCount"}
	for _, s := range slices.Concat(sizes, otherSizes) {
		if !slices.Contains(names, s.family) {
			names = append(names, s.family)
		}
	}
	return names
}

func (a *Clouds) limit(name string) int {
	if limit, set := a.Quotas[strings.ToLower(name)]; set {
		return limit
	}
	return ampleQuota
}

// demand returns how much of each quota a cluster uses with the given number of control plane machines.
func (p *clusterProperties) demand(masters int) map[string]int {
	needs := map[string]int{publicIPs: 3}
	add := func(name string, count int) {
		s, _ := sizeOf(name)
		needs["cores"] += s.cores * count
		needs[s.family] += s.cores * count
		needs["virtualMachines"] += count
		needs["PremiumDiskCount"] += count
	}
	add(p.Master.VMSize, masters)
	add(p.Workers[0].VMSize, p.Workers[0].Count)
	return needs
}

func (w *cloud) used(r region) map[string]int {
	total := map[string]int{}
	for _, k := range w.Clusters {
		if k.Deployed && k.Region == r.name {
			for name, n := range k.Properties.demand(controlPlane) {
				total[name] += n
			}
		}
	}
	return total
}

// checkQuota counts the bootstrap machine too.
func (c *call) checkQuota(p *clusterProperties, r region) error {
	needs, used := p.demand(controlPlane+1), c.used(r)
	for _, name := range slices.Concat(computeQuotas(), networkQuotas) {
		if limit := c.clouds.limit(name); needs[name] > 0 && needs[name] > limit-used[name] {
			return invalid("ResourceQuotaExceeded",
				"Resource quota of %s exceeded: the limit is %d, %d are in use, and %d more are needed.", name, limit,
				used[name], needs[name])
		}
	}
	return nil
}

func listComputeUsages(c *call) (wire.Reply, error) {
	if !c.registered(computeProvider) {
		return c.listUsages(nil)
	}
	return c.listUsages(computeQuotas())
}

func listNetworkUsages(c *call) (wire.Reply, error) {
	if !c.registered(networkProvider) {
		return wire.Reply{}, refuse(http.StatusConflict, "SubscriptionHasNoUsages", "Subscription %s has no usages.", c.names[0])
	}
	return c.listUsages(networkQuotas)
}

func (c *call) listUsages(names []string) (wire.Reply, error) {
	type usage struct {
		Name    map[string]string `json:"name"`
		Unit    string            `json:"unit"`
		Current int               `json:"currentValue"`
		Limit   int               `json:"limit"`
	}
	r, found := c.environment().region(c.names[1])
	if !found {
		return wire.Reply{}, unservedRegion(c.names[1])
	}
	var all []usage
	used := c.used(r)
	for _, name := range names {
		all = append(all, usage{map[string]string{"value": name, "localizedValue": name}, "Count", used[name], c.clouds.limit(name)})
	}
	return page(c, all, 25)
}

func unservedRegion(name string) error {
	return invalid("NoRegisteredProviderFound", "No registered resource provider found for location '%s'.", name)
}
