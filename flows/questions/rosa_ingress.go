package questions

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// publicSubnetNotes only advise. Preflight, which reads the route tables, has the last word.
func publicSubnetNotes(iv *Interview) []Note {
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
