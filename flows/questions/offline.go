package questions

import (
	"cmp"
	"strconv"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// unlisted is what differs in a question when there is no service to list anything.
type unlisted struct {
	help string
	// optional leaves it to whoever applies the export.
	optional bool
}

// Offline reports whether the answers are only for an export. No list is wanted then, and no secret is asked for.
func (iv *Interview) Offline() bool { return iv.setup.Offline }

// SetOffline keeps the answers either way.
func (iv *Interview) SetOffline(offline bool) {
	iv.setup.Offline = offline
	iv.changed()
}

func offline(iv *Interview) bool { return iv.Offline() }

func online(iv *Interview) bool { return !iv.Offline() }

// Help is the question's own. Offline, it may say how to type an answer that would have been chosen.
func (iv *Interview) Help(q *Question) string {
	if iv.Offline() {
		return cmp.Or(q.unlisted.help, q.Help)
	}
	return q.Help
}

func (iv *Interview) mayStayEmpty(q *Question) bool {
	return q.Kind == Text || q.optional || iv.Offline() && q.unlisted.optional
}

const typedZones Key = "network.zones"

// zoneQuestions ask what the subnets or the region would have told.
func zoneQuestions() []*Question {
	set := list(func(s *spec.Spec) *[]string { return &s.Network.Zones })
	newVPC := func(iv *Interview) bool { return iv.Offline() && iv.OwnAccount() && iv.Value(layout) != existingVPC }
	return []*Question{
		{
			Key: typedZones, Kind: Many, Label: "Zones", brief: "in %s", List: vpcs, when: both(offline, is(layout, existingVPC)), set: set,
			Help: "Those of the private subnets, such as us-east-2a, us-east-2b",
		},
		{
			Key: "newZones", Label: "Zones", brief: "in %s", Advanced: true, when: newVPC, set: set,
			Help: "Such as us-east-2a. Left empty, they are chosen for you.", paths: []string{string(typedZones), "network.multiAZ"},
		},
	}
}

const (
	zoneName    Key = dnsZone + ".name"
	zonePrivate Key = dnsZone + ".private"
)

// dnsZoneQuestions start from the zone that a draft has from the list.
func dnsZoneQuestions() []*Question {
	chosen := func(iv *Interview) spec.DNSZone { return zoneOf(iv.Typed(dnsZone)) }
	named := func(iv *Interview) bool { return iv.Value(zoneName) != "" && iv.Value(zoneName) != noZone }
	return []*Question{
		{
			Key: zoneName, Label: "DNS zone", brief: "DNS zone %s", when: both(offline, isARO), paths: []string{string(dnsZone)},
			Help:     "An Azure zone for the records of your own domain and of further profiles, or none.",
			fallback: func(iv *Interview) string { return cmp.Or(chosen(iv).Name, noZone) },
			set: func(s *spec.Spec, value string) *spec.Problem {
				if value != noZone {
					s.Azure.DNSZone.Name = value
				}
				return nil
			},
		},
		{
			Key: dnsZone + ".resourceGroup", Label: "Zone's group", brief: "in %s", when: named, Help: "The resource group that has the zone.",
			fallback: func(iv *Interview) string { return chosen(iv).ResourceGroup },
			set:      text(func(s *spec.Spec) *string { return &s.Azure.DNSZone.ResourceGroup }),
		},
		{
			Key: zonePrivate, Kind: One, Label: "Zone's type", when: named,
			options:  fixed(Option{Value: off, Label: "Public", brief: "public zone"}, Option{Value: on, Label: "Private", brief: "private zone"}),
			fallback: func(iv *Interview) string { return strconv.FormatBool(chosen(iv).Private) },
			set: func(s *spec.Spec, value string) *spec.Problem {
				s.Azure.DNSZone.Private = value == on
				return nil
			},
		},
		{
			Key: dnsZone + ".subscription", Label: "Zone's subscription", brief: "of subscription %s", Advanced: true, when: named,
			Help:     "Left empty, the cluster's.",
			fallback: func(iv *Interview) string { return chosen(iv).Subscription },
			set:      text(func(s *spec.Spec) *string { return &s.Azure.DNSZone.Subscription }),
		},
	}
}

// typedZone is the listed zone that a draft named while it was offline, or empty.
func typedZone(iv *Interview) string {
	for _, zone := range iv.reply(dnsZones).Zones {
		if zone.Name == iv.Typed(zoneName) && zone.Private == (iv.Typed(zonePrivate) == on) {
			return zoneOption(zone).Value
		}
	}
	return ""
}
