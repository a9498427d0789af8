package questions

import (
	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	on  = "true"
	off = "false"
)

func offOrOn(effect string) func(*Interview) []Option {
	return fixed(Option{Value: off, Label: "Off", brief: "off"}, Option{Value: on, Label: "On", brief: "on", Note: effect})
}

func nameQuestion(help string) *Question {
	return &Question{
		Key: Name, Label: "Name", Help: help,
		fallback: func(iv *Interview) string { return iv.setup.DefaultName },
		set:      text(func(s *spec.Spec) *string { return &s.Name }),
	}
}

func tagsQuestion(provider string, when func(*Interview) bool) *Question {
	return &Question{
		Key: "tags", Label: "Tags", brief: "tags %s", Advanced: true, when: when, set: setTags,
		Help: "For the " + provider + " resources, such as team=payments, env=prod",
	}
}

func fipsQuestion(key Key, when func(*Interview) bool) *Question {
	return &Question{
		Key: key, Kind: One, Label: "FIPS", brief: "FIPS %s", Advanced: true, when: when, paths: []string{"fips"},
		options: offOrOn("Only FIPS-validated cryptography; cannot be changed later"),
		set:     flag(func(s *spec.Spec) **bool { return &s.FIPS }),
	}
}

// defaults are those that the spec gives the chosen product.
func (iv *Interview) defaults() spec.Spec { return spec.Spec{Product: iv.Product()}.WithDefaults() }

func serviceRangeQuestion(key Key) *Question {
	return &Question{
		Key: key, Label: "Service CIDR", brief: "services %s", Advanced: true, Help: "The addresses of Kubernetes services.",
		fallback: func(iv *Interview) string { return iv.defaults().Network.ServiceCIDR },
		set:      text(func(s *spec.Spec) *string { return &s.Network.ServiceCIDR }),
	}
}

func podRangeQuestion(key Key) *Question {
	return &Question{
		Key: key, Label: "Pod CIDR", brief: "pods %s", Advanced: true, Help: "The addresses of pods.",
		fallback: func(iv *Interview) string { return iv.defaults().Network.PodCIDR },
		set:      text(func(s *spec.Spec) *string { return &s.Network.PodCIDR }),
	}
}

// network is the existing VPC or vnet that is chosen, or the zero VPC.
func (iv *Interview) network(key Key, l List) catalog.VPC {
	id := iv.Value(key)
	for _, v := range iv.reply(l).VPCs {
		if v.ID == id {
			return v
		}
	}
	return catalog.VPC{}
}
