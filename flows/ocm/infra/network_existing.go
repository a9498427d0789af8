package infra

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const subnetsKey = "network.subnets"

func subnetKey(i int) string { return fmt.Sprintf("%s[%d]", subnetsKey, i) }

// existingVPC checks the VPC that contains the spec's subnets.
type existingVPC struct {
	env   base.Env
	spec  spec.Spec
	check *flows.Check
	vpc   aws.Network
	// subnets are the spec's subnets, in the spec's order.
	subnets []aws.NetworkSubnet
}

// findVPC fails unless one VPC contains all of the spec's subnets.
func findVPC(env base.Env, s spec.Spec, vpcs []aws.Network, check *flows.Check) (_ existingVPC, ok bool) {
	e := existingVPC{env: env, spec: s, check: check}
	for i, id := range s.Network.Subnets {
		hasID := func(subnet aws.NetworkSubnet) bool { return subnet.ID == id }
		switch at := slices.IndexFunc(vpcs, func(v aws.Network) bool { return slices.ContainsFunc(v.Subnets, hasID) }); {
		case at < 0:
			check.Problems.Add(subnetKey(i), s.Region+" has no subnet "+id, "check the id, the region and the account")
		case e.vpc.ID != "" && e.vpc.ID != vpcs[at].ID:
			check.Problems.Add(subnetKey(i), id+" is in "+vpcs[at].ID+", but the other subnets are in "+e.vpc.ID, "use subnets of one VPC")
		default:
			e.vpc = vpcs[at]
			e.subnets = append(e.subnets, e.vpc.Subnets[slices.IndexFunc(e.vpc.Subnets, hasID)])
		}
	}
	return e, len(e.subnets) == len(s.Network.Subnets)
}

// resolve takes the range from the VPC and the zones from the private subnets.
func (e existingVPC) resolve(ctx context.Context, regionZones func() ([]string, error)) Network {
	n := &e.spec.Network
	n.CIDR = cmp.Or(n.CIDR, e.vpc.CIDR)
	private, public := e.classifySubnets()
	zones := slices.Sorted(maps.Keys(private))
	if !e.env.Established {
		e.checkPublicSubnets(public, zones)
	}
	if len(n.Zones) > 0 && !slices.Equal(slice.Sorted(n.Zones), zones) {
		e.check.Problems.Add("network.zones", "the private subnets are in "+cmp.Or(strings.Join(zones, ", "), "no zone"), "remove this key")
	}
	n.Zones = zones
	e.checkSecurityGroups()
	checkPublicProfiles(e.env, e.spec, len(public) > 0, e.check)
	if e.env.Creating() {
		e.checkPrerequisites(ctx, regionZones)
	}
	return Network{Resolved: *n, private: private}
}

// classifySubnets returns the ids of the private subnets by zone, and the public subnets.
func (e existingVPC) classifySubnets() (private map[string]string, public []aws.NetworkSubnet) {
	private = map[string]string{}
	machines, _ := netip.ParsePrefix(e.spec.Network.CIDR)
	for i, subnet := range e.subnets {
		if own, _ := netip.ParsePrefix(subnet.CIDR); !machines.Contains(own.Addr()) || own.Bits() < machines.Bits() {
			e.check.Problems.Add(subnetKey(i), fmt.Sprintf("the subnet's range %s is outside network.cidr, %s", subnet.CIDR, machines),
				"set network.cidr to the VPC's range")
		}
		switch other := private[subnet.Zone]; {
		case subnet.Public:
			public = append(public, subnet)
		case other != "":
			e.check.Problems.Add(subnetKey(i), fmt.Sprintf("%s and %s are both private, in %s", other, subnet.ID, subnet.Zone),
				"use only one private subnet in each zone")
		default:
			private[subnet.Zone] = subnet.ID
		}
	}
	if len(private) == 0 {
		e.check.Problems.Add(subnetsKey, "every subnet has a route to an internet gateway, and workers need a private subnet",
			"add a private subnet")
	}
	return private, public
}

func (e existingVPC) checkPublicSubnets(public []aws.NetworkSubnet, privateZones []string) {
	s := e.spec.WithDefaults()
	zones := slice.Map(public, func(subnet aws.NetworkSubnet) string { return subnet.Zone })
	switch reason := needsPublicSubnet(s); {
	case reason != "" && len(public) == 0:
		fix := "add a public subnet, or make both the API and the ingress Private"
		if s.Offering().Subscription {
			fix = "add a public subnet, or make the API Private and set aws.privateLink"
		}
		e.check.Problems.Add(subnetsKey, reason+" needs a public subnet, but all of these subnets are private", fix)
	case reason == "" && len(public) > 0:
		e.check.Problems.Add(subnetsKey, "a cluster whose API and ingress are both private cannot use a public subnet",
			"remove "+strings.Join(slice.Map(public, func(subnet aws.NetworkSubnet) string { return subnet.ID }), ", "))
	case reason != "" && !s.Offering().Hosted && !slices.Equal(slice.Sorted(zones), privateZones):
		e.check.Problems.Add(subnetsKey,
			reason+" needs one public subnet for each private subnet, but the public subnets are in "+strings.Join(zones, ", "),
			"list one public and one private subnet in each zone")
	}
}

// needsPublicSubnet names the part of a resolved spec that needs a public subnet. It is empty if no part does.
func needsPublicSubnet(s spec.Spec) string {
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

func (e existingVPC) checkSecurityGroups() {
	env, groups := e.env, e.vpc.SecurityGroups
	for i, pool := range e.spec.Pools {
		for j, id := range pool.SecurityGroups {
			key := fmt.Sprintf("pools[%d].securityGroups[%d]", i, j)
			running := func(p spec.Pool) bool { return p.Name == pool.Name && slices.Contains(p.SecurityGroups, id) }
			switch at := slices.IndexFunc(groups, func(g aws.SecurityGroup) bool { return g.ID == id }); {
			case at < 0:
				e.check.Problems.Add(key, e.vpc.ID+" has no security group "+id, "list the VPC's groups with: "+
					env.AWS.Command("ec2 describe-security-groups", "--filters Name=vpc-id,Values="+e.vpc.ID))
			case !env.Creating() && (env.Adopting != provision.NotAdopting || slices.ContainsFunc(env.Before.Resolved.Pools, running)):
			case clusterOwnerTag(groups[at].Tags) != "":
				create := env.AWS.Command("ec2 create-security-group", "--vpc-id", e.vpc.ID, "--group-name NAME --description TEXT")
				e.check.Problems.Add(key, id+" is tagged "+clusterOwnerTag(groups[at].Tags)+", so a cluster owns it",
					"create your own group with: "+create)
			}
		}
	}
}
