package classic

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/network"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	dnsGroup = "DNS"
	// recreateDNS says how to replace a record or link.
	recreateDNS = "apply once without azure.dnsZone"
)

func linkNode(zone string) string { return "dns-link/" + zone }

func recordNode(name string) string { return "dns-record/" + name }

// ZoneID returns the id of the spec's DNS zone, or "" if it has none.
func ZoneID(s spec.Spec) azure.ID {
	zone := s.Azure.DNSZone
	if zone.Name == "" {
		return ""
	}
	return azure.SubscriptionID(cmp.Or(zone.Subscription, s.Azure.Subscription)).Group(zone.ResourceGroup).Zone(zone.Name, zone.Private)
}

// CheckDNS checks the spec's zone. Given the existing vnet, if any, it also reports whether the zone must be linked to the vnet.
func CheckDNS(ctx context.Context, s subscription.Session, c Cluster) func(*flows.Check, azure.Network) (link bool) {
	zone := s.Spec.Azure.DNSZone
	if zone.Name == "" {
		return func(*flows.Check, azure.Network) bool { return false }
	}
	read := provision.LaterWith(ctx, s.Azure.ReadZone, ZoneID(s.Spec))
	return func(check *flows.Check, vnet azure.Network) bool {
		if _, err := read(); provision.Is(err, provision.Missing) {
			kind := map[bool]string{false: "public", true: "private"}[zone.Private]
			check.Problems.Add("azure.dnsZone", "there is no "+kind+" zone "+zone.Name+" in the resource group "+zone.ResourceGroup,
				"check its name, resourceGroup, subscription and private")
		} else {
			check.Fail("read the DNS zone", err)
		}
		for _, r := range s.Spec.Records() {
			if !zone.Holds(r.Name) {
				check.Warn(fmt.Sprintf("%s is outside the zone %s, so you must create that record yourself", r.Name, zone.Name))
			}
		}
		for _, warning := range spec.ZoneWarnings(s.Spec) {
			check.Warn(warning.Message + "; " + warning.Fix)
		}
		link := zone.Private && needsLink(ctx, s, vnet)
		if zone.Private && !link && !c.Submitted {
			check.Warn(fmt.Sprintf("the zone %s is not linked to the vnet %s, because the vnet uses the DNS servers %s; "+
				"those servers must resolve the zone", zone.Name, vnet.ID.Name(), strings.Join(vnet.DNSServers, ", ")))
		}
		return link
	}
}

// needsLink is false if the private zone has no link yet and all DNS servers of the vnet are outside the vnet. A link serves only
// the queries that reach Azure's own DNS from the vnet, and ARO's nodes resolve the cluster's names by themselves.
func needsLink(ctx context.Context, s subscription.Session, vnet azure.Network) bool {
	const azureDNS = "168.63.129.16"
	ranges, linked := network.Prefixes(vnet.CIDRs), s.Run.Nodes[linkNode(s.Spec.Azure.DNSZone.Name)].Deletable()
	local := func(server string) bool {
		address, _ := netip.ParseAddr(server)
		return server == azureDNS || slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(address) })
	}
	if len(vnet.DNSServers) == 0 || slices.ContainsFunc(vnet.DNSServers, local) || linked {
		return true
	}
	in := azure.ZoneLinkIn{Zone: ZoneID(s.Spec), Vnet: vnet.ID}
	link, err := provision.Read(ctx, func(ctx context.Context) (provision.Observation[azure.ResourceOut], error) {
		return azure.ZoneLink{Client: s.Azure}.Observe(ctx, provision.Op[azure.ResourceOut]{}, in)
	})
	// The plan reads the links again, and reports an error.
	return err != nil || link.Status != provision.Absent
}

// AddLink links the spec's private zone to the vnet.
func AddLink(g subscription.Graph, s spec.Spec, kind azure.ZoneLink, vnet subscription.RoleScope) {
	zone := ZoneID(s)
	node := provision.Node{ID: linkNode(zone.Name()), Group: dnsGroup, Use: provision.Share, Key: "azure.dnsZone",
		ReplaceAdvice: recreateDNS}
	provision.Add(g.Graph, node, kind, provision.Given(azure.ZoneLinkIn{Zone: zone, Vnet: vnet.ID}, vnet.Node))
	g.Require(node.ID, zone, zone.Type()+"/virtualNetworkLinks/write")
}

func addRecord(g subscription.Graph, s subscription.Session, r spec.Record, address func(*provision.Needs) string) string {
	zone := ZoneID(s.Spec)
	node := provision.Node{ID: recordNode(r.Name), Group: dnsGroup, Use: provision.Share, Named: true, Key: r.Key,
		Fix: "remove that record, or choose another domain", ReplaceAdvice: recreateDNS}
	g.Require(node.ID, zone, zone.Type()+"/A/write")
	return provision.Add(g.Graph, node, azure.Record{Client: s.Azure}, func(n *provision.Needs) azure.RecordIn {
		return azure.RecordIn{Zone: zone, Name: r.Name, Address: address(n)}
	}).ID
}

// recoverRecords returns hints for the run's DNS records whose profiles were removed from the file.
// Like those profiles, the records are deleted only with --prune.
func recoverRecords(s subscription.Session, live spec.Spec, resources []provision.Tagged) (hints []state.Node) {
	described := s.Typed.Inherit(live).WithDefaults().Records()
	for _, t := range resources {
		id := azure.ID(t.ID)
		in := azure.RecordIn{Zone: id.Parent(), Name: id.Name() + "." + id.Parent().Name()}
		inFile := slices.ContainsFunc(described, func(r spec.Record) bool { return strings.EqualFold(r.Name, in.Name) })
		if t.Type == azure.RecordType && in.Zone.Is(ZoneID(s.Spec)) && !inFile {
			node := provision.Node{ID: recordNode(in.Name), Group: dnsGroup}
			hints = append(hints, provision.Hint(node, state.Kept, s.RunID, azure.Record{}, in, azure.RecordOut{}, t.ID))
		}
	}
	return hints
}

// keptRecords lists the records that recoverRecords found, as unmanaged resources.
func keptRecords(ctx context.Context, s subscription.Session) (all []provision.Unmanaged, err error) {
	kind := azure.Record{Client: s.Azure}
	for _, n := range s.Run.LiveNodes() {
		if in, _, ok := provision.Stored(n, kind); ok && n.Stage == state.Kept {
			some, err := kind.AsUnmanaged(ctx, in, n.Owner)
			if err != nil {
				return nil, err
			}
			for _, record := range some {
				record.Resource, record.Group = n.ID, dnsGroup
				all = append(all, record)
			}
		}
	}
	return all, nil
}
