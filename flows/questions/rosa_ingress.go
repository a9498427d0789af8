package questions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const privateLink Key = "aws.privateLink"

func privateLinkQuestion() *Question {
	return &Question{
		Key: privateLink, Kind: One, Label: "PrivateLink", brief: "PrivateLink %s", when: both(is(ccs, on), is(apiVisibility, spec.Private)),
		Help: "How Red Hat's engineers reach the cluster.",
		options: fixed(
			Option{Value: off, Label: "Off", brief: "off", Note: "Over the internet; needs a public subnet in each zone"},
			Option{Value: on, Label: "On", brief: "on", Note: "Inside AWS; private subnets alone, and a private ingress"},
		),
		fallback: func(iv *Interview) string { return strconv.FormatBool(iv.lacksPublicSubnet()) },
		set:      flag(func(s *spec.Spec) **bool { return &s.AWS.PrivateLink }),
	}
}

// whollyPrivate reports whether the default profile cannot be public.
func whollyPrivate(iv *Interview) bool {
	s := spec.Spec{
		Product: iv.Product(), API: spec.API{Visibility: spec.Visibility(iv.Value(apiVisibility))},
		AWS: spec.AWS{PrivateLink: new(iv.Value(privateLink) == on)},
	}
	return inGovCloud(iv) || isClassic(iv) && s.PrivateLinked()
}

// privateLinkNotes are publicSubnetNotes for ROSA classic and OSD, where PrivateLink alone decides.
func privateLinkNotes(iv *Interview) []Note {
	if !whollyPrivate(iv) {
		needs, mend := "A public API needs a public subnet in each zone.", "choose Private"
		if iv.Value(privateLink) == off {
			needs, mend = "Without PrivateLink, even a private API needs a public subnet in each zone.", "turn PrivateLink on"
		} else if isOSD(iv) {
			mend += " and PrivateLink"
		}
		if iv.lacksPublicSubnet() {
			return []Note{{Text: needs + " You chose none: go back and add them, or " + mend + ".", Warning: true}}
		} else if iv.knowsSubnets() {
			return []Note{{Text: needs + " A cluster with PrivateLink takes none."}}
		}
		return nil
	}
	notes := []Note{{Text: "With PrivateLink the cluster uses private subnets alone, and the default ingress is private."}}
	if !isOSD(iv) {
		notes[0].Text = "A private API comes with PrivateLink: private subnets alone, and a private default ingress."
	}
	if len(iv.chosenSubnets(true)) > 0 {
		notes[0] = Note{Text: notes[0].Text + " Go back and remove the public subnets.", Warning: true}
	}
	if slices.ContainsFunc(iv.Spec().Ingress, func(in spec.Ingress) bool { return in.Visibility == spec.Public }) {
		notes = append(notes, Note{Text: "A public profile needs a public subnet, which this cluster is not given.", Warning: true})
	}
	return notes
}

// publicSubnetNotes only advise. Preflight, which reads the route tables, has the last word.
func publicSubnetNotes(iv *Interview) []Note {
	if isClassic(iv) {
		return privateLinkNotes(iv)
	}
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
	case has && inGovCloud(iv):
		return []Note{{Text: "A cluster in GovCloud takes no public subnet: go back and remove it.", Warning: true}}
	case has:
		return []Note{{Text: "A wholly private cluster takes no public subnet: go back and remove it, or choose Public.", Warning: true}}
	default:
		return []Note{{Text: "A wholly private cluster takes no public subnet. A public API or ingress would need one."}}
	}
}
