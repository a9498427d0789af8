package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	layout  Key = "networkLayout"
	vpcID   Key = "vpc"
	subnets Key = "network.subnets"
	// spread stands for layout in Red Hat's account, so that passing over that choice drops no existing VPC.
	spread Key = "zoneCount"

	oneZone     = "one zone"
	threeZones  = "three zones"
	existingVPC = "existing"
)

func networkPage(subnetsHelp string, products ...spec.Product) *Page {
	defaults := spec.Spec{Product: spec.ROSAHCP}.WithDefaults().Network
	setZones := func(s *spec.Spec, value string) *spec.Problem {
		if value != existingVPC {
			s.Network.MultiAZ = new(value == threeZones)
		}
		return nil
	}
	asked := []*Question{
		{
			Key: spread, Kind: One, Label: "Zones", paths: []string{"network"}, when: is(ccs, off), set: setZones,
			Help: "Red Hat makes the VPC, in its own account.",
			options: fixed(
				Option{Value: oneZone, Label: "One zone", Note: "The cheapest"},
				Option{Value: threeZones, Label: "Three zones", Note: "Survives the loss of a zone; needs more workers"},
			),
		},
		{
			Key: layout, Kind: One, Label: "Network", paths: []string{"network"}, when: (*Interview).OwnAccount, set: setZones,
			options: fixed(
				Option{Value: oneZone, Label: "New VPC, one zone", Note: "The cheapest: one NAT gateway"},
				Option{Value: threeZones, Label: "New VPC, three zones", Note: "Survives the loss of a zone"},
				Option{Value: existingVPC, Label: "Existing VPC", Note: "You choose its subnets"},
			),
		},
		{
			Key: vpcID, Kind: One, Label: "VPC", List: vpcs, when: both(online, is(layout, existingVPC)),
			options: func(iv *Interview) []Option {
				return each(iv.reply(vpcs).VPCs, func(v catalog.VPC) Option {
					return Option{Value: v.ID, Label: v.ID, Note: strings.TrimSpace(v.CIDR + "  " + v.Name)}
				})
			},
		},
		{
			Key: subnets, Kind: Many, Label: "Subnets", List: vpcs, when: is(layout, existingVPC), paths: []string{"network.zones"},
			Help: subnetsHelp, unlisted: unlisted{help: "Their ids, with commas between. " + subnetsHelp},
			options: subnetOptions,
			set:     list(func(s *spec.Spec) *[]string { return &s.Network.Subnets }),
		},
	}
	ranges := []*Question{
		{
			Key: "network.cidr", Label: "Machine CIDR", brief: "machines %s", Advanced: true, Help: "The addresses of the nodes.",
			fallback: func(iv *Interview) string {
				if iv.Value(layout) == existingVPC {
					return iv.vpc().CIDR
				}
				return defaults.CIDR
			},
			set: text(func(s *spec.Spec) *string { return &s.Network.CIDR }),
		},
		serviceRangeQuestion("network.serviceCIDR"),
		podRangeQuestion("network.podCIDR"),
		{
			Key: "network.hostPrefix", Label: "Host prefix", brief: "host prefix %s", Advanced: true,
			Help:     "The prefix length of each node's share of the pod CIDR.",
			fallback: always(strconv.Itoa(*defaults.HostPrefix)),
			set:      number(func(s *spec.Spec) **int { return &s.Network.HostPrefix }),
		},
	}
	return &Page{
		ID: "network", Name: "Network", Title: "VPC and zones", products: products, when: isCluster,
		notes: subnetNotes, complete: proxyCredentials, Questions: slices.Concat(asked, zoneQuestions(), ranges, proxyQuestions()),
	}
}

func (iv *Interview) vpc() catalog.VPC { return iv.network(vpcID, vpcs) }

func reach(s catalog.Subnet) string {
	if s.Public {
		return "public"
	}
	return "private"
}

func subnetOptions(iv *Interview) []Option {
	sorted := slices.SortedStableFunc(slices.Values(iv.vpc().Subnets), func(a, b catalog.Subnet) int {
		return cmp.Or(cmp.Compare(reach(a), reach(b)), cmp.Compare(a.Zone, b.Zone))
	})
	return each(sorted, func(s catalog.Subnet) Option {
		return Option{Value: s.ID, Label: s.ID, Note: strings.TrimSpace(fmt.Sprintf("%-7s %s %s %s", reach(s), s.Zone, s.CIDR, s.Name))}
	})
}

func (iv *Interview) chosenSubnets(public bool) []catalog.Subnet {
	ids := Split(iv.Value(subnets))
	return slices.DeleteFunc(slices.Clone(iv.vpc().Subnets), func(s catalog.Subnet) bool {
		return s.Public != public || !slices.Contains(ids, s.ID)
	})
}

// privateZones are where workers can run in an existing VPC.
func (iv *Interview) privateZones() []string {
	if iv.Offline() {
		return Split(iv.Value(typedZones))
	}
	return slices.Compact(iv.subnetZones(false))
}

// subnetZones has an entry for each chosen subnet of that reach, in order.
func (iv *Interview) subnetZones(public bool) []string {
	return slices.Sorted(slices.Values(each(iv.chosenSubnets(public), func(s catalog.Subnet) string { return s.Zone })))
}

// lacksPublicSubnet is false of a new VPC, which gets what the cluster needs.
func (iv *Interview) lacksPublicSubnet() bool {
	return iv.knowsSubnets() && len(iv.chosenSubnets(true)) == 0
}

// subnetProblems hold against the subnets of ROSA classic or OSD whatever the visibility, which is asked later.
func (iv *Interview) subnetProblems() (ps spec.Problems) {
	if !isClassic(iv) || !iv.knowsSubnets() {
		return nil
	}
	private, public := iv.subnetZones(false), iv.subnetZones(true)
	switch {
	case len(private) == 0:
		ps.Add(string(subnets), "none of them is private", "choose a private one in each of 1 or 3 zones")
	case len(private) > len(iv.privateZones()):
		ps.Add(string(subnets), "two private subnets share a zone", "keep one in each zone")
	case len(public) > 0 && !slices.Equal(public, private):
		ps.Add(string(subnets), "the public subnets do not pair with the private ones",
			"choose one public subnet in each of "+strings.Join(private, ", ")+", or none for PrivateLink")
	}
	return ps
}

// knowsSubnets reports whether existing subnets are chosen, and it is known which are public.
func (iv *Interview) knowsSubnets() bool { return iv.Value(subnets) != "" && iv.loaded(vpcs) }

func subnetNotes(iv *Interview) []Note {
	if !iv.knowsSubnets() {
		return nil
	}
	zones := iv.privateZones()
	if len(zones) == 0 {
		return []Note{{Text: "Workers run in private subnets, and none is chosen.", Warning: true}}
	}
	line := "Workers will run in " + strings.Join(zones, ", ") + "."
	switch {
	case !iv.lacksPublicSubnet():
	case isClassic(iv):
		line += " With no public subnet, the cluster must be private, with PrivateLink."
	default:
		line += " With no public subnet, the API and ingress must be private."
	}
	return []Note{{Text: line}}
}
