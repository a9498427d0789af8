package ocm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// networkCheck settles the zones, from the subnets or from the region, and sees that the workers fit there.
func (f *preflight) networkCheck(ctx context.Context, machines func() ([]ocm.MachineType, error)) func() flows.Check {
	if !f.spec.OwnAccount() {
		return func() flows.Check {
			check := flows.Check{Name: "Machines"}
			if known, err := machines(); !check.Fail("list the instance types", err) {
				f.checkMachines(&check, known, nil)
			}
			return check
		}
	}
	var types []string
	for _, pool := range f.spec.WithDefaults().Pools {
		types = append(types, pool.MachineType)
	}
	offerings := provision.Later(ctx, func(ctx context.Context) (map[string][]string, error) {
		return f.aws.Offerings(ctx, slices.Compact(sorted(types)))
	})
	zones := provision.Later(ctx, f.aws.Zones)
	var place func(*flows.Check, map[string][]string)
	if len(f.spec.Network.Subnets) > 0 {
		networks := provision.Later(ctx, f.aws.Networks)
		place = func(check *flows.Check, _ map[string][]string) {
			if all, err := networks(); !check.Fail("list the VPCs", err) {
				f.placeInSubnets(ctx, check, all, zones)
			}
		}
	} else {
		place = func(check *flows.Check, offered map[string][]string) {
			if all, err := zones(); !check.Fail("list the zones", err) {
				f.placeInZones(check, all, offered)
			}
			f.checkPublicProfiles(check, f.ownVPCGivesPublicSubnets())
		}
	}
	return func() flows.Check {
		check := flows.Check{Name: "Network and machines"}
		offered, err := offerings()
		known, knownErr := machines()
		place(&check, offered)
		if !check.Fail("list the instance types", cmp.Or(err, knownErr)) {
			f.checkMachines(&check, known, offered)
		}
		return check
	}
}

func (f *preflight) placeInZones(check *flows.Check, all []string, offered map[string][]string) {
	n := &f.spec.Network
	for i, zone := range n.Zones {
		if !f.established && !slices.Contains(all, zone) {
			check.Problems.Add(fmt.Sprintf("network.zones[%d]", i), fmt.Sprintf("%s has no zone %s", f.spec.Region, zone), "use "+strings.Join(all, ", "))
		}
	}
	if len(n.Zones) > 0 {
		n.Zones = sorted(n.Zones)
		return
	}
	count := n.ZoneCount()
	if len(all) < count {
		check.Problems.Add("network.multiAZ", fmt.Sprintf("%s has only %d zones", f.spec.Region, len(all)), "use one zone, or another region")
		return
	}
	// Zones that a pool names come first, then those that have every machine type.
	drawbacks := func(zone string) int {
		if slices.ContainsFunc(f.spec.Pools, func(p spec.Pool) bool { return slices.Contains(p.Zones, zone) }) {
			return -1
		}
		lacking := 0
		for _, zones := range offered {
			if !slices.Contains(zones, zone) {
				lacking++
			}
		}
		return lacking
	}
	best := slices.SortedStableFunc(slices.Values(all), func(a, b string) int { return cmp.Compare(drawbacks(a), drawbacks(b)) })
	n.Zones = sorted(best[:count])
}

func (f *preflight) placeInSubnets(ctx context.Context, check *flows.Check, networks []aws.Network, regionZones func() ([]string, error)) {
	n := &f.spec.Network
	var vpc *aws.Network
	var subnets []aws.NetworkSubnet
	for i, id := range n.Subnets {
		key, isIt := subnetKey(i), func(s aws.NetworkSubnet) bool { return s.ID == id }
		switch at := slices.IndexFunc(networks, func(v aws.Network) bool { return slices.ContainsFunc(v.Subnets, isIt) }); {
		case at < 0:
			check.Problems.Add(key, fmt.Sprintf("%s has no subnet %s", f.spec.Region, id), "check the id, the region and the account")
		case vpc != nil && vpc.ID != networks[at].ID:
			check.Problems.Add(key, fmt.Sprintf("%s is in %s, and the others are in %s", id, networks[at].ID, vpc.ID), "use subnets of one VPC")
		default:
			vpc = &networks[at]
			subnets = append(subnets, vpc.Subnets[slices.IndexFunc(vpc.Subnets, isIt)])
		}
	}
	if len(subnets) < len(n.Subnets) {
		return
	}
	n.CIDR = cmp.Or(n.CIDR, vpc.CIDR)
	f.checkSubnets(check, subnets)
	zones := slices.Sorted(maps.Keys(f.privateSubnets))
	if len(n.Zones) > 0 && !slices.Equal(sorted(n.Zones), zones) {
		check.Problems.Add("network.zones", "the private subnets are in "+cmp.Or(strings.Join(zones, ", "), "no zone"), "remove this key")
	}
	n.Zones = zones
	f.checkGroups(check, *vpc)
	f.checkPublicProfiles(check, slices.ContainsFunc(subnets, func(s aws.NetworkSubnet) bool { return s.Public }))
	if f.creating() {
		existingVPC{f, check, *vpc, subnets}.checkPrerequisites(ctx, regionZones)
	}
}

func (f *preflight) checkGroups(check *flows.Check, vpc aws.Network) {
	for i, pool := range f.spec.Pools {
		for j, id := range pool.SecurityGroups {
			key := fmt.Sprintf("pools[%d].securityGroups[%d]", i, j)
			running := func(p spec.Pool) bool { return p.Name == pool.Name && slices.Contains(p.SecurityGroups, id) }
			switch at := slices.IndexFunc(vpc.SecurityGroups, func(g aws.SecurityGroup) bool { return g.ID == id }); {
			case at < 0:
				check.Problems.Add(key, vpc.ID+" has no security group "+id,
					"use one of those that this lists: "+f.aws.Command("ec2 describe-security-groups", "--filters Name=vpc-id,Values="+vpc.ID))
			case !f.creating() && (f.Adopting != provision.NotAdopting || slices.ContainsFunc(f.Before.Resolved.Pools, running)):
			case clusterOwnerTag(vpc.SecurityGroups[at].Tags) != "":
				check.Problems.Add(key, fmt.Sprintf("%s is tagged %s, so a cluster owns it", id, clusterOwnerTag(vpc.SecurityGroups[at].Tags)),
					"create your own with: "+f.aws.Command("ec2 create-security-group", "--vpc-id", vpc.ID, "--group-name NAME --description TEXT"))
			}
		}
	}
}

// ownVPCGivesPublicSubnets reports whether a cluster without network.subnets has, or will have, a public subnet.
func (f *preflight) ownVPCGivesPublicSubnets() bool {
	if f.origin.id == "" {
		return f.spec.WithDefaults().NeedsPublicSubnets()
	}
	// It has one private subnet in each zone. One that lists none is in a VPC of the service's, which has both sorts.
	return len(f.origin.Subnets) != len(f.origin.Zones)
}

// checkPublicProfiles refuses a new public ingress profile whose load balancer would have no subnet.
func (f *preflight) checkPublicProfiles(check *flows.Check, hasPublicSubnet bool) {
	if hasPublicSubnet || f.Adopting != provision.NotAdopting {
		return
	}
	for _, profile := range f.spec.WithDefaults().Ingress {
		named := func(other spec.Ingress) bool { return other.Name == profile.Name }
		wasPublic := func(old spec.Ingress) bool { return named(old) && old.Visibility == spec.Public }
		exists := f.Run.Nodes[ingress.Node(profile.Name)].Live() && slices.ContainsFunc(f.Before.Resolved.Ingress, wasPublic)
		if profile.Name != spec.DefaultIngress && profile.Visibility == spec.Public && !exists {
			check.Problems.NoPublicSubnet(slices.IndexFunc(f.Typed.Ingress, named), profile.Name)
		}
	}
}

func (f *preflight) checkSubnets(check *flows.Check, subnets []aws.NetworkSubnet) {
	const key = subnetsKey
	f.privateSubnets = map[string]string{}
	machines, _ := netip.ParsePrefix(f.spec.Network.CIDR)
	var public, publicZones []string
	for i, subnet := range subnets {
		at := subnetKey(i)
		if own, _ := netip.ParsePrefix(subnet.CIDR); !machines.Contains(own.Addr()) || own.Bits() < machines.Bits() {
			check.Problems.Add(at, fmt.Sprintf("its range %s is outside network.cidr, %s", subnet.CIDR, machines), "set network.cidr to the VPC's range")
		}
		switch other := f.privateSubnets[subnet.Zone]; {
		case subnet.Public:
			public, publicZones = append(public, subnet.ID), append(publicZones, subnet.Zone)
		case other != "":
			check.Problems.Add(at, fmt.Sprintf("%s and %s are both private, in %s", other, subnet.ID, subnet.Zone), "keep one private subnet to a zone")
		default:
			f.privateSubnets[subnet.Zone] = subnet.ID
		}
	}
	if len(f.privateSubnets) == 0 {
		check.Problems.Add(key, "every subnet has a route to an internet gateway, and workers need a private one", "add a private subnet")
	}
	switch choice := publicChoice(f.spec.WithDefaults()); {
	case f.established:
	case choice != "" && len(public) == 0:
		check.Problems.Add(key, choice+" needs a public subnet, and none of these is", "add one, or "+toGoPrivate(f.spec.Product))
	case choice == "" && len(public) > 0:
		check.Problems.Add(key, "a cluster whose API and ingress are both private takes no public subnet", "remove "+strings.Join(public, ", "))
	case choice != "" && f.spec.Offering().MachinePools && !slices.Equal(sorted(publicZones), slices.Sorted(maps.Keys(f.privateSubnets))):
		check.Problems.Add(key, fmt.Sprintf("%s needs one public subnet beside each private one, and the public ones are in %s", choice, strings.Join(publicZones, ", ")),
			"give one of each sort in each zone")
	}
}

func toGoPrivate(product spec.Product) string {
	if product.Offering().Subscription {
		return "make the API Private and set aws.privateLink"
	}
	return "make both the API and the ingress Private"
}

// publicChoice names what in a resolved spec needs a public subnet, or is empty.
func publicChoice(s spec.Spec) string {
	switch {
	case s.API.Visibility == spec.Public:
		return "a public API"
	case s.IngressVisibility() == spec.Public:
		return "a public ingress"
	case !s.PrivateLinked():
		return "a cluster without PrivateLink"
	default:
		return ""
	}
}

func (f *preflight) checkMachines(check *flows.Check, known []ocm.MachineType, offered map[string][]string) {
	var ids []string
	for _, machine := range known {
		ids = append(ids, machine.ID)
	}
	for i, pool := range f.spec.WithDefaults().Pools {
		key := fmt.Sprintf("pools[%d].machineType", i)
		lacking := slices.DeleteFunc(poolZones(pool, f.spec.Network), func(zone string) bool { return slices.Contains(offered[pool.MachineType], zone) })
		switch running := func(p spec.Pool) bool { return p.Name == pool.Name && p.MachineType == pool.MachineType }; {
		case f.established && slices.ContainsFunc(f.Before.Resolved.Pools, running):
		case !slices.Contains(ids, pool.MachineType):
			check.Problems.Add(key, f.spec.Offering().Service+" does not offer "+pool.MachineType+f.inRedHats(),
				spec.DidYouMean("%s", pool.MachineType, ids, "use one that `rosa list instance-types` shows"))
		case len(lacking) > 0 && !slices.ContainsFunc(check.Problems, func(p spec.Problem) bool { return strings.HasPrefix(p.Path, "network.zones") }):
			check.Problems.Add(key, fmt.Sprintf("AWS has no %s in %s", pool.MachineType, strings.Join(lacking, ", ")), "choose another type or other zones")
		}
	}
}

// poolZones lists a pool's zones in order.
func poolZones(pool spec.Pool, n spec.Network) []string {
	if len(pool.Zones) == 0 {
		return slices.Clone(n.Zones)
	}
	return sorted(pool.Zones)
}
