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
	return s.groupID().Resource("Microsoft.Network/virtualNetworks", s.spec.NetworkName("vnet")), ""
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
			f.subnets[i].ID = vnet.Child("subnets", f.spec.NetworkName(ask.role))
		}
	}
	checkTable, checkSet := f.routeTableCheck(ctx), f.encryptionSetCheck(ctx)
	var read func() (azure.Network, error)
	if existingKey != "" {
		read = about(ctx, vnet, f.azure.Network)
	}
	return func() flows.Check {
		check := flows.Check{Name: "Network"}
		checkTable(&check)
		checkSet(&check)
		if f.networkRead = read == nil; !f.networkRead {
			f.checkVnet(ctx, &check, read)
		}
		if f.networkRead && f.spec.Azure.OutboundType == spec.UserDefinedRouting {
			f.checkEgress(ctx, &check)
		}
		return check
	}
}

func (f *preflight) checkVnet(ctx context.Context, check *flows.Check, read func() (azure.Network, error)) {
	vnet, existingKey := f.vnet()
	switch network, err := read(); {
	case provision.Is(err, provision.Missing):
		check.Problems.Add(existingKey, fmt.Sprintf("there is no vnet %s in the resource group %s", vnet.Name(), vnet.GroupName()),
			"check the id; to list the vnets, run: az network vnet list --query '[].id'")
	case check.Fail("read the vnet", err):
	default:
		f.network, f.networkRead = network, f.findSubnets(check, network)
		if region := spec.AzureRegion(network.Region); region != f.spec.Region {
			check.Problems.Add(existingKey, fmt.Sprintf("the vnet is in %s, not %s", region, f.spec.Region),
				"use one in the cluster's region")
		}
		if f.networkRead && !f.sent {
			f.judgeSubnets(check, network)
		}
		if f.networkRead && !f.sent && spec.On(f.spec.Azure.PreconfiguredNSG) {
			f.checkSecurityGroups(ctx, check)
		}
	}
}

func (f *preflight) routeTableCheck(ctx context.Context) func(*flows.Check) {
	id := f.routeTableID()
	if id == "" {
		return func(*flows.Check) {}
	}
	read := about(ctx, id, f.azure.RouteTableRegion)
	return func(check *flows.Check) {
		// One that is given by name is created if it is missing.
		if region, err := read(); spec.IsAzureID(f.spec.Azure.RouteTable) || !provision.Is(err, provision.Missing) {
			f.inRegion(check, "azure.routeTable", id, region, err)
		}
	}
}

// inRegion reports whether a resource that was read with that result is in the cluster's region.
func (f *preflight) inRegion(check *flows.Check, key string, id azure.ID, region string, err error) bool {
	list := "az resource list --resource-type " + id.Type() + " --location " + f.spec.Region + " --query '[].id'"
	switch {
	case provision.Is(err, provision.Missing):
		check.Problems.Add(key, fmt.Sprintf("there is no %s in the resource group %s", id.Name(), id.GroupName()), "check the id against: "+list)
	case check.Fail("read "+id.Name(), err):
	case spec.AzureRegion(region) != f.spec.Region:
		check.Problems.Add(key, fmt.Sprintf("%s is in %s, not %s", id.Name(), region, f.spec.Region),
			"choose one from: "+list)
	default:
		return true
	}
	return false
}

func (f *preflight) findSubnets(check *flows.Check, network azure.Network) bool {
	found := true
	var names []string
	for _, subnet := range network.Subnets {
		names = append(names, subnet.ID.Name())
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
					"remove this key, or run: "+updateSubnet(id, "--route-table "+spec.ShellWord(string(f.routeTableID()))))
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
	var addresses [2]int
	addresses[0], addresses[1] = f.spec.AddressesNeeded()
	for i, ask := range f.subnetAsks() {
		if spec.IsAzureID(ask.value) {
			f.checkExistingSubnet(check, ask.key, f.withoutFailedInstall(f.subnets[i]), addresses[i])
			continue
		}
		want := netip.MustParsePrefix(ask.value)
		if !slices.ContainsFunc(prefixes(network.CIDRs), func(space netip.Prefix) bool { return space.Contains(want.Addr()) && space.Bits() <= want.Bits() }) {
			check.Problems.Add(ask.key, fmt.Sprintf("%s is outside the vnet, %v", want, prefixes(network.CIDRs)), "choose a range inside it")
		}
		for _, other := range network.Subnets {
			if !other.ID.Is(f.subnets[i].ID) && slices.ContainsFunc(prefixes(other.CIDRs), want.Overlaps) {
				check.Problems.Add(ask.key, fmt.Sprintf("%s overlaps the subnet %s", want, other.ID.Name()), "choose a free range")
			}
		}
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
				check.Warn(fmt.Sprintf("%s is outside the zone %s, so that record is for you to make", r.Name, zone.Name))
			}
		}
		for _, warning := range spec.ZoneWarnings(f.spec) {
			check.Warn(warning.Message + "; " + warning.Fix)
		}
		f.checkLink(ctx, &check)
		return check
	}
}
