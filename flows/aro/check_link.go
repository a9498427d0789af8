package aro

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// checkLink leaves a private zone unlinked if all DNS servers of the vnet lie outside it. A link serves only the queries
// that reach Azure's own DNS from the vnet, and ARO's nodes resolve the cluster's names by themselves.
func (f *preflight) checkLink(ctx context.Context, check *flows.Check) {
	const azureDNS = "168.63.129.16"
	zone, servers := f.spec.Azure.DNSZone, f.network.DNSServers
	local := func(server string) bool {
		address, _ := netip.ParseAddr(server)
		return server == azureDNS || slices.ContainsFunc(prefixes(f.network.CIDRs), func(p netip.Prefix) bool { return p.Contains(address) })
	}
	if !zone.Private || len(servers) == 0 || slices.ContainsFunc(servers, local) || f.Run.Nodes[linkNode(zone.Name)].Deletable() {
		return
	}
	link, err := provision.Read(ctx, func(ctx context.Context) (provision.Observation[azure.ZoneLinkOut], error) {
		return f.linkKind().Observe(ctx, provision.Op[azure.ZoneLinkOut]{}, azure.ZoneLinkIn{Zone: f.zoneID(), Vnet: f.network.ID})
	})
	// The plan reads the links again, and reports a failure.
	if f.centralDNS = err == nil && link.Status == provision.Absent; f.centralDNS && !f.sent {
		check.Warn(fmt.Sprintf("the zone %s is not linked to the vnet %s, since that uses the DNS servers %s; they must resolve the zone",
			zone.Name, f.network.ID.Name(), strings.Join(servers, ", ")))
	}
}
