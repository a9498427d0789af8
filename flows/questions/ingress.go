package questions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	ingressID = "ingress"

	apiVisibility     Key = "api.visibility"
	ingressVisibility Key = "ingress[0].visibility"
	dnsZone           Key = "azure.dnsZone"
	// profileList is answered with how many there are.
	profileList Key = "ingressProfiles"

	noZone = "none"
)

func ingressPage() *Page {
	first := []*Question{
		{
			Key: apiVisibility, Kind: One, Label: "API", brief: "%s API", options: visibilities, when: outsideGovCloud,
			Help: "Where oc and kubectl connect.",
			fallback: func(iv *Interview) string {
				if iv.Value(outbound) == string(spec.UserDefinedRouting) || iv.lacksPublicSubnet() {
					return string(spec.Private)
				}
				return string(spec.Public)
			},
			set: text(func(s *spec.Spec) *spec.Visibility { return &s.API.Visibility }),
		},
		privateLinkQuestion(),
		{
			Key: dnsZone, Kind: One, Label: "DNS zone", List: dnsZones, when: both(online, isARO), options: zoneOptions, fallback: typedZone,
			Help: "Gets the records of your own domain and of further profiles.",
			set: func(s *spec.Spec, value string) *spec.Problem {
				s.Azure.DNSZone = zoneOf(value)
				return nil
			},
		},
	}
	profiles := &Question{
		Key: profileList, Kind: EntryList, Label: "Ingress profiles", Help: "Each is a router with an address of its own.",
		fallback: always("1"),
		set: func(s *spec.Spec, count string) *spec.Problem {
			s.Ingress = make([]spec.Ingress, profilesIn(count))
			s.Ingress[0].Name = spec.DefaultIngress
			return nil
		},
	}
	return &Page{
		ID: ingressID, Name: "Ingress", Title: "API and ingress profiles", when: isCluster, notes: ingressNotes,
		Questions: append(slices.Concat(first, dnsZoneQuestions()), profiles),
	}
}

func visibilities(iv *Interview) []Option {
	network := "VPC"
	if isARO(iv) {
		network = "vnet"
	}
	return []Option{
		{Value: string(spec.Public), Label: "Public", Note: "Reachable from the internet"},
		{Value: string(spec.Private), Label: "Private", Note: "Only from the " + network + " and networks joined to it"},
	}
}

func defaultVisibilities(iv *Interview) []Option {
	return slices.DeleteFunc(visibilities(iv), func(o Option) bool { return o.Value == string(spec.Public) && whollyPrivate(iv) })
}

func zoneOptions(iv *Interview) []Option {
	zones := iv.reply(dnsZones).Zones
	// A choice outlives a list that fails.
	if chosen := zoneOf(iv.Typed(dnsZone)); chosen.Name != "" && !iv.loaded(dnsZones) {
		zones = []spec.DNSZone{chosen}
	}
	none := Option{Value: noZone, Label: "None", brief: "no DNS zone", Note: "you make any records yourself"}
	return slices.Insert(each(zones, zoneOption), 0, none)
}

// zoneOption has the whole zone in its value, for zoneOf to read.
func zoneOption(z spec.DNSZone) Option {
	reach := "public"
	if z.Private {
		reach = "private"
	}
	return Option{
		Value: strings.TrimSpace(strings.Join([]string{z.Name, reach, z.ResourceGroup, z.Subscription}, " ")),
		Label: z.Name, Note: reach + " zone in " + z.ResourceGroup, brief: reach + " zone " + z.Name,
	}
}

func zoneOf(value string) spec.DNSZone {
	parts := strings.Fields(value)
	if len(parts) < 3 {
		return spec.DNSZone{}
	}
	return spec.DNSZone{Name: parts[0], Private: parts[1] == "private", ResourceGroup: parts[2], Subscription: strings.Join(parts[3:], "")}
}

// profilesIn reads the answer to profileList, which a damaged draft may have put out of range.
func profilesIn(answer string) int {
	count, _ := strconv.Atoi(strings.TrimSpace(answer))
	return min(max(count, 1), spec.MaxProfiles)
}
