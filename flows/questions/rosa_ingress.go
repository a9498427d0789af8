package questions

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	apiVisibility     Key = "api.visibility"
	ingressVisibility Key = "ingress[0].visibility"
)

func ingressPage() *Page {
	visibilities := fixed(
		Option{Value: string(spec.Public), Label: "Public", Note: "Reachable from the internet"},
		Option{Value: string(spec.Private), Label: "Private", Note: "Only from the VPC and networks joined to it"},
	)
	return &Page{ID: "ingress", Name: "Ingress", Title: "API and ingress profiles", when: isCluster, notes: ingressNotes, Questions: []*Question{
		{
			Key: apiVisibility, Kind: One, Label: "API", brief: "%s API", options: visibilities,
			Help: "Where oc and kubectl connect.",
			fallback: func(iv *Interview) string {
				if iv.knowsSubnets() && len(iv.chosenSubnets(true)) == 0 {
					return string(spec.Private)
				}
				return string(spec.Public)
			},
			set: text(func(s *spec.Spec) *spec.Visibility { return &s.API.Visibility }),
		},
		{
			Key: ingressVisibility, Kind: One, Label: "Default ingress", brief: "%s default ingress", options: visibilities,
			Help: "Where the console and your applications answer.", paths: []string{"ingress"},
			fallback: func(iv *Interview) string { return iv.Value(apiVisibility) },
			set: func(s *spec.Spec, value string) *spec.Problem {
				s.Ingress = []spec.Ingress{{Name: spec.DefaultIngress, Visibility: spec.Visibility(value)}}
				return nil
			},
		},
	}}
}

// ingressNotes only advise. Preflight, which reads the route tables, has the last word.
func ingressNotes(iv *Interview) []Note {
	if !iv.knowsSubnets() {
		return nil
	}
	var public []string
	if iv.Value(apiVisibility) == string(spec.Public) {
		public = append(public, "A public API needs a public subnet.")
	}
	if iv.Value(ingressVisibility) == string(spec.Public) {
		public = append(public, "A public ingress needs a public subnet.")
	}
	needs, has := strings.Join(public, " "), len(iv.chosenSubnets(true)) > 0
	switch {
	case needs != "" && has:
		return []Note{{Text: needs + " You chose one. A wholly private cluster takes none."}}
	case needs != "":
		return []Note{{Text: needs + " You chose none: go back and add one, or choose Private.", Warning: true}}
	case has:
		return []Note{{Text: "A wholly private cluster takes no public subnet: go back and remove it, or choose Public.", Warning: true}}
	default:
		return []Note{{Text: "A wholly private cluster takes no public subnet. A public API or ingress would need one."}}
	}
}
