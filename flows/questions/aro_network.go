package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	vnetSource   Key = "vnetSource"
	vnetID       Key = "vnet"
	vnetRange    Key = ofARO + "network.cidr"
	controlRange Key = "azure.controlPlaneSubnet"
	workerRange  Key = "azure.workerSubnet"
	// The ids go to the same keys of the spec as the ranges.
	controlSubnet Key = ofARO + controlRange
	workerSubnet  Key = ofARO + workerRange
	outbound      Key = "azure.outboundType"
)

func vnetPage() *Page {
	made, borrowed := is(vnetSource, isNew), is(vnetSource, isExisting)
	byID := unlisted{help: "Its whole id, from /subscriptions/ on."}
	control := func(s *spec.Spec) *string { return &s.Azure.ControlPlaneSubnet }
	workers := func(s *spec.Spec) *string { return &s.Azure.WorkerSubnet }
	return &Page{ID: "network", Name: "Network", Title: "Virtual network", products: onAzure, notes: vnetNotes, Questions: []*Question{
		{
			Key: vnetSource, Kind: One, Label: "Network", paths: []string{"network"},
			options: fixed(
				Option{Value: isNew, Label: "New vnet", Note: "With subnets for the control plane and the workers"},
				Option{Value: isExisting, Label: "Existing vnet", Note: "You choose two of its subnets"},
			),
		},
		{
			Key: vnetRange, Label: "Vnet CIDR", when: made, Help: "Keep it clear of the networks that you will join to it.",
			fallback: func(iv *Interview) string { return iv.defaults().Network.CIDR },
			set:      text(func(s *spec.Spec) *string { return &s.Network.CIDR }),
		},
		{
			Key: controlRange, Label: "Control plane subnet", brief: "control plane %s", Advanced: true, when: made, Help: "A range inside the vnet.",
			fallback: func(iv *Interview) string { return iv.newSubnets("", iv.Typed(workerRange)).ControlPlaneSubnet },
			set:      subnet(control, false),
		},
		{
			Key: workerRange, Label: "Worker subnet", brief: "workers %s", Advanced: true, when: made, Help: "A range inside the vnet.",
			fallback: func(iv *Interview) string { return iv.newSubnets(iv.Value(controlRange), "").WorkerSubnet },
			set:      subnet(workers, false),
		},
		{
			Key: vnetID, Kind: One, Label: "Vnet", List: vnets, gated: true,
			when: func(iv *Interview) bool {
				return online(iv) && borrowed(iv) && (!iv.loaded(vnets) || len(iv.reply(vnets).VPCs) > 0)
			},
			options: func(iv *Interview) []Option {
				return each(iv.reply(vnets).VPCs, func(v catalog.VPC) Option {
					return Option{Value: v.ID, Label: cmp.Or(v.Name, v.ID), Note: strings.TrimSpace(v.CIDR + "  " + groupOf(v.ID))}
				})
			},
		},
		{
			Key: controlSubnet, Kind: One, Label: "Control plane subnet", brief: "control plane in %s", List: vnets, typeable: true, when: borrowed,
			options: vnetSubnets, set: subnet(control, true), unlisted: byID,
			fallback: func(iv *Interview) string { return iv.likelySubnet(iv.Typed(workerSubnet), "master", "control") },
		},
		{
			Key: workerSubnet, Kind: One, Label: "Worker subnet", brief: "workers in %s", List: vnets, typeable: true, when: borrowed,
			options: vnetSubnets, set: subnet(workers, true), unlisted: byID,
			fallback: func(iv *Interview) string { return iv.likelySubnet(iv.Value(controlSubnet), "worker") },
		},
		serviceRangeQuestion(ofARO + "network.serviceCIDR"),
		podRangeQuestion(ofARO + "network.podCIDR"),
		{
			Key: outbound, Kind: One, Label: "Outbound type", Advanced: true, Help: "How the nodes reach the internet.",
			options: fixed(
				Option{Value: string(spec.LoadBalancer), Label: "Load balancer", Note: "From a public address of the cluster's"},
				Option{Value: string(spec.UserDefinedRouting), Label: "User-defined routing", Note: "By your routes; for a private API and ingress"},
			),
			set: text(func(s *spec.Spec) *spec.OutboundType { return &s.Azure.OutboundType }),
		},
		{
			Key: "azure.routeTable", Label: "Route table", brief: "route table %s", Advanced: true,
			Help: "Its id, or a name in the resource group; made if missing.",
			set:  text(func(s *spec.Spec) *string { return &s.Azure.RouteTable }),
		},
		{
			Key: "azure.preconfiguredNSG", Kind: One, Label: "Own security groups", brief: "preconfigured security groups %s", Advanced: true,
			options: offOrOn("ARO uses the subnets' preconfigured groups, and adds no rules"),
			set:     flag(func(s *spec.Spec) **bool { return &s.Azure.PreconfiguredNSG }),
		},
	}}
}

// subnet holds an answer to the form that was asked for, since the spec takes either.
func subnet(field func(*spec.Spec) *string, existing bool) setter {
	return func(s *spec.Spec, value string) *spec.Problem {
		switch {
		case existing && !spec.IsAzureID(value):
			return &spec.Problem{Message: fmt.Sprintf("%q is not a subnet's id", value), Fix: "give the whole id, from /subscriptions/ on"}
		case !existing && spec.IsAzureID(value):
			return &spec.Problem{Message: "is an id, but the vnet is new", Fix: "give a range, or choose Existing vnet"}
		}
		*field(s) = value
		return nil
	}
}

// newSubnets fills in the range that is left empty.
func (iv *Interview) newSubnets(control, workers string) spec.Azure {
	return spec.Spec{
		Product: spec.ARO, Network: spec.Network{CIDR: iv.Value(vnetRange)},
		Azure: spec.Azure{ControlPlaneSubnet: strings.TrimSpace(control), WorkerSubnet: strings.TrimSpace(workers)},
	}.WithDefaults().Azure
}

func groupOf(id string) string {
	const groupAt = 4
	if parts := strings.Split(id, "/"); len(parts) > groupAt {
		return parts[groupAt]
	}
	return ""
}

func vnetSubnets(iv *Interview) []Option {
	return each(iv.network(vnetID, vnets).Subnets, func(s catalog.Subnet) Option {
		return Option{Value: s.ID, Label: cmp.Or(s.Name, s.ID), Note: s.CIDR}
	})
}

// likelySubnet is one that is not taken, by preference with one of the words in its name.
func (iv *Interview) likelySubnet(taken string, words ...string) string {
	likely := ""
	for _, option := range vnetSubnets(iv) {
		if option.Value == taken {
			continue
		}
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(option.Label), word) }) {
			return option.Value
		}
		likely = cmp.Or(likely, option.Value)
	}
	return likely
}

func vnetNotes(iv *Interview) []Note {
	var notes []Note
	switch control, workers := iv.Value(controlRange), iv.Value(workerRange); {
	case control != "" && workers != "":
		notes = append(notes, Note{Text: fmt.Sprintf("The control plane gets %s, and the workers %s.", control, workers)})
	case iv.Value(vnetSource) == isExisting && iv.loaded(vnets) && iv.Value(vnetID) == "":
		notes = append(notes, Note{Text: "No vnet is listed in " + iv.region() + ". Give its subnets' ids, or choose New vnet.", Warning: true})
	}
	if iv.Value(outbound) == string(spec.UserDefinedRouting) {
		notes = append(notes, Note{Text: "User-defined routing needs a private API and default ingress."})
	}
	if len(spec.EgressWarnings(iv.Spec())) > 0 {
		notes = append(notes, Note{Text: "Without a route table, workloads cannot reach the internet.", Warning: true})
	}
	return notes
}
