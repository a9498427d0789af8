package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	layout  Key = "networkLayout"
	vpcID   Key = "vpc"
	subnets Key = "network.subnets"

	threeZones  = "three zones"
	existingVPC = "existing"
)

func networkPage() *Page {
	defaults := spec.Spec{}.WithDefaults().Network
	return &Page{ID: "network", Name: "Network", Title: "VPC and zones", product: spec.ROSAHCP, when: isCluster, notes: subnetNotes, Questions: []*Question{
		{
			Key: layout, Kind: One, Label: "Network", paths: []string{"network"},
			options: fixed(
				Option{Value: "one zone", Label: "New VPC, one zone", Note: "The cheapest: one NAT gateway"},
				Option{Value: threeZones, Label: "New VPC, three zones", Note: "Survives the loss of a zone"},
				Option{Value: existingVPC, Label: "Existing VPC", Note: "You choose its subnets"},
			),
			set: func(s *spec.Spec, value string) *spec.Problem {
				if value != existingVPC {
					s.Network.MultiAZ = new(value == threeZones)
				}
				return nil
			},
		},
		{
			Key: vpcID, Kind: One, Label: "VPC", List: vpcs, when: is(layout, existingVPC),
			options: func(iv *Interview) []Option {
				return each(iv.reply(vpcs).vpcs, func(v VPC) Option {
					return Option{Value: v.ID, Label: v.ID, Note: strings.TrimSpace(v.CIDR + "  " + v.Name)}
				})
			},
		},
		{
			Key: subnets, Kind: Many, Label: "Subnets", List: vpcs, when: is(layout, existingVPC), paths: []string{"network.zones"},
			Help:    "A private one in each zone; a public one too for a public API or ingress.",
			options: subnetOptions,
			set:     list(func(s *spec.Spec) *[]string { return &s.Network.Subnets }),
		},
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
	}}
}

func (iv *Interview) vpc() VPC { return iv.network(vpcID, vpcs) }

func (s Subnet) reach() string {
	if s.Public {
		return "public"
	}
	return "private"
}

func subnetOptions(iv *Interview) []Option {
	sorted := slices.SortedStableFunc(slices.Values(iv.vpc().Subnets), func(a, b Subnet) int {
		return cmp.Or(cmp.Compare(a.reach(), b.reach()), cmp.Compare(a.Zone, b.Zone))
	})
	return each(sorted, func(s Subnet) Option {
		return Option{Value: s.ID, Label: s.ID, Note: strings.TrimSpace(fmt.Sprintf("%-7s %s %s %s", s.reach(), s.Zone, s.CIDR, s.Name))}
	})
}

func (iv *Interview) chosenSubnets(public bool) []Subnet {
	ids := Split(iv.Value(subnets))
	return slices.DeleteFunc(slices.Clone(iv.vpc().Subnets), func(s Subnet) bool {
		return s.Public != public || !slices.Contains(ids, s.ID)
	})
}

// privateZones are where workers can run in an existing VPC.
func (iv *Interview) privateZones() []string {
	zones := each(iv.chosenSubnets(false), func(s Subnet) string { return s.Zone })
	slices.Sort(zones)
	return slices.Compact(zones)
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
	if len(iv.chosenSubnets(true)) == 0 {
		line += " With no public subnet, the API and ingress must be private."
	}
	return []Note{{Text: line}}
}
