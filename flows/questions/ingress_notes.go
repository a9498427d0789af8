package questions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func ingressNotes(iv *Interview) []Note {
	s := iv.Spec()
	records := append([]string{s.APIRecord()}, each(s.Ingress, s.IngressRecord)...)
	notes := slices.Concat(selectorNotes(s), publicSubnetNotes(iv), kubeconfigNotes(s, s.Ingress), recordNotes(s, records...))
	if zone := s.Azure.DNSZone; zone.Name != "" && !slices.ContainsFunc(records, zone.Holds) {
		notes = append(notes, Note{Text: "No record goes to " + zone.Name + " until a profile's domain is in it."})
	}
	for _, warning := range spec.ZoneWarnings(s) {
		notes = append(notes, Note{Text: strings.ToUpper(warning.Message[:1]) + warning.Message[1:] + ".", Warning: true})
	}
	return notes
}

func profileNotes(iv *Interview, i int) []Note {
	s := iv.Spec()
	if i >= len(s.Ingress) {
		return nil
	}
	notes := slices.Concat(selectorNotes(s), kubeconfigNotes(s, s.Ingress[i:i+1]))
	if _, domain := iv.Find(Key(fmt.Sprintf("ingress[%d].domain", i))); iv.Problem(domain) == nil {
		notes = append(notes, recordNotes(s, s.IngressRecord(s.Ingress[i]))...)
	}
	if i == 0 && s.Offering().Hosted {
		notes = append(notes, Note{Text: "On ROSA HCP the default profile takes only a visibility."})
	} else if i == 0 && isClassic(iv) {
		notes = append(notes, Note{Text: "On " + s.Product.Title() + " the default profile takes only a visibility and a route selector that excludes, such as type!=internal."})
	}
	return notes
}

// selectorNotes tell of the first exposure in full. The mend is the same for the rest, which preflight lists.
func selectorNotes(s spec.Spec) (notes []Note) {
	s.Ingress = slices.DeleteFunc(slices.Clone(s.Ingress), func(in spec.Ingress) bool { return in.Name == "" })
	sentence := func(message, fix string) string { return strings.ToUpper(message[:1]) + message[1:] + "; " + fix + "." }
	var exposures spec.Problems
	for _, warning := range spec.Warnings(s) {
		if strings.HasSuffix(warning.Path, ".routeSelector") {
			notes = append(notes, Note{Text: sentence(warning.Message, warning.Fix), Warning: true})
		} else {
			exposures = append(exposures, warning)
		}
	}
	if len(exposures) == 0 {
		return notes
	}
	message := exposures[0].Message
	// Its list of the private profiles could fill the page.
	if names := strings.Split(message, ", "); len(names) > 1 {
		message = firstFew(names)
	}
	text := sentence(message, exposures[0].Fix)
	if len(exposures) > 1 {
		text += fmt.Sprintf(" %d public profiles need that.", len(exposures))
	}
	return append(notes, Note{Text: text, Warning: true})
}

// kubeconfigNotes say so if any of the profiles needs a cluster's API that shiftwiz cannot reach or verify by itself.
func kubeconfigNotes(s spec.Spec, profiles []spec.Ingress) []Note {
	waiting := "further profiles wait"
	switch {
	// On AWS the service itself sets all that the default profile takes.
	case s.Offering().OnAzure() && slices.ContainsFunc(profiles, func(in spec.Ingress) bool { return in.Name == spec.DefaultIngress && in.Customized() }):
		waiting = "profiles' settings wait"
	case !slices.ContainsFunc(profiles, func(in spec.Ingress) bool { return in.Name != spec.DefaultIngress }):
		return nil
	}
	var why string
	switch {
	case s.Offering().Subscription:
		why = "OSD hands out no kubeconfig"
	case s.Offering().OnAWS():
		why = "ROSA hands out no kubeconfig"
	case s.API.Visibility == spec.Private:
		why = "The API is private"
	case s.CustomDomain():
		why = "The domain is your own"
	default:
		return nil
	}
	return []Note{{Text: fmt.Sprintf("%s, so once the cluster is up, %s for: shiftwiz resume %s --kubeconfig FILE", why, waiting,
		spec.ShellWord(s.Name))}}
}

func recordNotes(s spec.Spec, records ...string) []Note {
	var made, byHand []string
	for _, name := range records {
		if s.Azure.DNSZone.Holds(name) {
			made = append(made, name)
		} else if name != "" {
			byHand = append(byHand, name)
		}
	}
	var notes []Note
	if len(made) > 0 {
		notes = append(notes, Note{Text: "DNS records made for you: " + firstFew(made)})
	}
	if len(byHand) > 0 {
		notes = append(notes, Note{Text: "DNS records to make by hand: " + firstFew(byHand)})
	}
	return notes
}

func firstFew(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
