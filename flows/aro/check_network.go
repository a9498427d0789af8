package aro

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// subnetAsk is what the spec says of one of the two subnets.
type subnetAsk struct {
	key, role string
	// value is a CIDR or an id.
	value string
}

func (s *session) subnetAsks() [2]subnetAsk {
	return [2]subnetAsk{{"azure.controlPlaneSubnet", "control-plane", s.spec.Azure.ControlPlaneSubnet}, {"azure.workerSubnet", "workers", s.spec.Azure.WorkerSubnet}}
}

// vnet is the one that a subnet's id names, with that subnet's key, or else the one to make, with no key.
func (s *session) vnet() (id azure.ID, key string) {
	for _, ask := range s.subnetAsks() {
		if spec.IsAzureID(ask.value) {
			return azure.ID(ask.value).Parent(), ask.key
		}
	}
	return s.groupID().Resource("Microsoft.Network/virtualNetworks", s.spec.Name+"-vnet"), ""
}

func (s *session) routeTableID() azure.ID {
	if table := s.spec.Azure.RouteTable; table == "" || spec.IsAzureID(table) {
		return azure.ID(table)
	}
	return s.groupID().Resource("Microsoft.Network/routeTables", s.spec.Azure.RouteTable)
}

// networkCheck finds what ARO would refuse only after it has accepted the cluster.
func (f *preflight) networkCheck(ctx context.Context) func() flows.Check {
	vnet, existingKey := f.vnet()
	for i, ask := range f.subnetAsks() {
		if f.subnets[i].ID = azure.ID(ask.value); !spec.IsAzureID(ask.value) {
			f.subnets[i].ID = vnet.Child("subnets", f.spec.Name+"-"+ask.role)
		}
	}
	judgeTable := f.placeCheck(ctx, "azure.routeTable", f.routeTableID(), spec.IsAzureID(f.spec.Azure.RouteTable), f.azure.RouteTableRegion)
	judgeSet := f.placeCheck(ctx, "azure.diskEncryptionSet", azure.ID(f.spec.Azure.DiskEncryptionSet), true, f.azure.EncryptionSetRegion)
	var read func() (azure.Network, error)
	if existingKey != "" {
		read = about(ctx, vnet, f.azure.Network)
	}
	return func() flows.Check {
		check := flows.Check{Name: "Network"}
		judgeTable(&check)
		judgeSet(&check)
		if f.networkRead = read == nil; f.networkRead {
			return check
		}
		switch network, err := read(); {
		case provision.Is(err, provision.Missing):
			check.Problems.Add(existingKey, fmt.Sprintf("there is no vnet %s in the resource group %s", vnet.Name(), vnet.GroupName()), "check the id")
		case check.Fail("read the vnet", err):
		default:
			f.networkRead = f.findSubnets(&check, network)
			if region := spec.AzureRegion(network.Region); region != f.spec.Region {
				check.Problems.Add(existingKey, provision.Printable(fmt.Sprintf("the vnet is in %s, not %s", region, f.spec.Region)), "use one in the cluster's region")
			}
			if f.networkRead && !f.sent {
				f.judgeSubnets(&check, network)
			}
		}
		return check
	}
}

// placeCheck sees that a resource is in the cluster's region.
func (f *preflight) placeCheck(ctx context.Context, key string, id azure.ID, mustExist bool, region func(context.Context, azure.ID) (string, error)) func(*flows.Check) {
	if id == "" {
		return func(*flows.Check) {}
	}
	read := about(ctx, id, region)
	return func(check *flows.Check) {
		switch where, err := read(); {
		case provision.Is(err, provision.Missing):
			if mustExist {
				check.Problems.Add(key, fmt.Sprintf("there is no %s in the resource group %s", id.Name(), id.GroupName()), "check the id")
			}
		case check.Fail("read "+id.Name(), err):
		case spec.AzureRegion(where) != f.spec.Region:
			check.Problems.Add(key, provision.Printable(fmt.Sprintf("%s is in %s, not %s", id.Name(), where, f.spec.Region)), "use one in the cluster's region")
		}
	}
}

func (f *preflight) findSubnets(check *flows.Check, network azure.Network) bool {
	found := true
	var names []string
	for _, subnet := range network.Subnets {
		names = append(names, provision.Printable(subnet.ID.Name()))
	}
	for i, ask := range f.subnetAsks() {
		if !spec.IsAzureID(ask.value) {
			continue
		}
		id := f.subnets[i].ID
		if at := slices.IndexFunc(network.Subnets, func(s azure.NetworkSubnet) bool { return s.ID.Is(id) }); at >= 0 {
			// The spec's spelling stays, since Azure's may differ from one reply to the next.
			f.subnets[i], f.subnets[i].ID = network.Subnets[at], id
			if f.Typed.Azure.RouteTable != "" && !f.routeTableID().Is(f.subnets[i].RouteTable) {
				check.Problems.Add("azure.routeTable", "is not attached to the subnet "+id.Name()+", and an existing subnet is never changed",
					"attach it yourself, or remove this key")
			}
			continue
		}
		fix := spec.DidYouMean("%s", id.Name(), names, "name one of its subnets, or give a range to have one created")
		check.Problems.Add(ask.key, fmt.Sprintf("the vnet %s has no subnet %s", id.Parent().Name(), id.Name()), fix)
		found = false
	}
	return found
}

func prefixes(cidrs []string) (all []netip.Prefix) {
	for _, text := range cidrs {
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is4() {
			all = append(all, prefix)
		}
	}
	return all
}

func (f *preflight) judgeSubnets(check *flows.Check, network azure.Network) {
	for i, ask := range f.subnetAsks() {
		if spec.IsAzureID(ask.value) {
			f.judgeExisting(check, ask.key, f.subnets[i])
			continue
		}
		want := netip.MustParsePrefix(ask.value)
		if !slices.ContainsFunc(prefixes(network.CIDRs), func(space netip.Prefix) bool { return space.Contains(want.Addr()) && space.Bits() <= want.Bits() }) {
			check.Problems.Add(ask.key, fmt.Sprintf("%s lies outside the vnet, %v", want, prefixes(network.CIDRs)), "choose a range inside it")
		}
		for _, other := range network.Subnets {
			if !other.ID.Is(f.subnets[i].ID) && slices.ContainsFunc(prefixes(other.CIDRs), want.Overlaps) {
				check.Problems.Add(ask.key, provision.Printable(fmt.Sprintf("%s overlaps the subnet %s", want, other.ID.Name())), "choose a free range")
			}
		}
	}
}

func (f *preflight) judgeExisting(check *flows.Check, key string, subnet azure.NetworkSubnet) {
	name := subnet.ID.Name()
	if subnet.State != "Succeeded" {
		check.Problems.Add(key, provision.Printable(fmt.Sprintf("the subnet %s is in the state %s", name, subnet.State)), "wait until it is Succeeded")
	}
	for _, prefix := range prefixes(subnet.CIDRs) {
		if prefix.Bits() > 27 {
			check.Problems.Add(key, fmt.Sprintf("the subnet %s, %s, is too small", name, prefix), "use a /27 or larger")
		}
		if reserved, met := spec.Reserved(prefix); met {
			check.Problems.Add(key, fmt.Sprintf("the subnet %s overlaps %s, which OpenShift keeps for itself", name, reserved), "use another")
		}
		for _, other := range [][2]string{{"network.podCIDR", f.spec.Network.PodCIDR}, {"network.serviceCIDR", f.spec.Network.ServiceCIDR}} {
			if netip.MustParsePrefix(other[1]).Overlaps(prefix) {
				check.Problems.Add(other[0], fmt.Sprintf("%s overlaps the subnet %s, %s", other[1], name, prefix), "choose ranges that do not overlap")
			}
		}
	}
	switch preconfigured := spec.On(f.spec.Azure.PreconfiguredNSG); {
	case preconfigured && subnet.SecurityGroup == "":
		check.Problems.Add(key, "the subnet "+name+" has no security group, and azure.preconfiguredNSG is set", "attach one, or remove that key")
	case !preconfigured && subnet.SecurityGroup != "":
		check.Problems.Add(key, provision.Printable(fmt.Sprintf("the subnet %s has the security group %s, and ARO would attach its own", name, subnet.SecurityGroup.Name())),
			"use a subnet that no other cluster has, detach the group, or set azure.preconfiguredNSG")
	}
}

func (s *session) zoneID() azure.ID {
	zone, subscription := s.spec.Azure.DNSZone, s.subscriptionID()
	if zone.Subscription != "" {
		subscription = azure.SubscriptionID(zone.Subscription)
	}
	return subscription.Group(zone.ResourceGroup).Zone(zone.Name, zone.Private)
}

func (f *preflight) dnsCheck(ctx context.Context) func() flows.Check {
	check, zone := flows.Check{Name: "DNS"}, f.spec.Azure.DNSZone
	if zone.Name == "" {
		return func() flows.Check { return check }
	}
	read := about(ctx, f.zoneID(), func(ctx context.Context, id azure.ID) (provision.None, error) {
		return provision.None{}, f.azure.ReadZone(ctx, id)
	})
	return func() flows.Check {
		if _, err := read(); provision.Is(err, provision.Missing) {
			kind := map[bool]string{false: "public", true: "private"}[zone.Private]
			check.Problems.Add("azure.dnsZone", fmt.Sprintf("there is no %s zone %s in the resource group %s", kind, zone.Name, zone.ResourceGroup),
				"check its name, resourceGroup, subscription and private")
		} else {
			check.Fail("read the DNS zone", err)
		}
		for _, r := range f.spec.Records() {
			if !zone.Holds(r.Name) {
				check.Warn(fmt.Sprintf("%s lies outside the zone %s, so that record is for you to make", r.Name, zone.Name))
			}
		}
		return check
	}
}
