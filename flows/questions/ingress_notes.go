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
		notes = append(notes, Note{Text: "No record goes to " + zone.Name + " until a profile's domain is in that zone."})
	}
	for _, w := range spec.ZoneWarnings(s) {
		notes = append(notes, warning(sentence(w.Message))...)
	}
	return notes
}

func editedIngressNotes(iv *Interview) []Note {
	s, before := iv.inherited(iv.Spec()), iv.run.current.Ingress
	notes := selectorNotes(s)
	if iv.Find(profileList).changed() && kubeconfigNotes(s, slices.Concat(s.Ingress, before)) != nil {
		notes = append(notes, Note{Text: "Without --kubeconfig, a change that needs the cluster's own API waits for: " + resumeCommand(s)})
	}
	for i := range before {
		if _, whyNot := iv.run.values[withIndex("ingress[].visibility", i)].Mutable(); whyNot != "" {
			notes = append(notes, Note{Text: "The visibility of " + before[i].Name + " cannot change: " + whyNot + "."})
		}
	}
	return notes
}

func profileNotes(e *entry) []Note {
	iv := e.page.iv
	s := iv.inherited(iv.Spec())
	notes := selectorNotes(s)
	if e.exists() || e.index() < 0 || e.index() >= len(s.Ingress) {
		return notes
	}
	profile := s.Ingress[e.index()]
	if notes = append(notes, kubeconfigNotes(s, []spec.Ingress{profile})...); iv.Find(e.keyOf("domain")).Problem() == nil {
		notes = append(notes, recordNotes(s, s.IngressRecord(profile))...)
	}
	limit := map[spec.IngressControl]string{
		spec.VisibilityOnly:          "a visibility",
		spec.VisibilityAndExclusions: "a visibility and a route selector that excludes, such as type!=internal",
	}[s.Offering().DefaultIngress]
	if e.builtIn() && limit != "" {
		notes = append(notes, Note{Text: "On " + s.Product.Title() + ", the default profile supports only " + limit + "."})
	}
	return notes
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

// selectorNotes describe only the first profile that exposes private routes. The others have the same fix, and preflight lists them.
func selectorNotes(s spec.Spec) (notes []Note) {
	s.Ingress = filter(s.Ingress, func(in spec.Ingress) bool { return in.Name != "" })
	var exposures spec.Problems
	for _, w := range spec.Warnings(s) {
		if strings.HasSuffix(w.Path, ".routeSelector") {
			notes = append(notes, warning(sentence(w.Message+"; "+w.Fix))...)
		} else {
			exposures = append(exposures, w)
		}
	}
	if len(exposures) == 0 {
		return notes
	}
	// The message lists the private profiles, which could fill the page.
	text := sentence(firstFew(strings.Split(exposures[0].Message, ", ")) + "; " + exposures[0].Fix)
	if len(exposures) > 1 {
		text += fmt.Sprintf(" %d public profiles need this fix.", len(exposures))
	}
	return append(notes, warning(text)...)
}

// kubeconfigNotes say so if any of the profiles needs a cluster API that shiftwiz cannot reach or verify by itself.
func kubeconfigNotes(s spec.Spec, profiles []spec.Ingress) []Note {
	isAdditional := func(in spec.Ingress) bool { return in.Name != spec.DefaultIngress }
	waiting := "additional profiles"
	// With any other control, the service itself applies the default profile's settings.
	if s.Offering().DefaultIngress == spec.WholeController &&
		slices.ContainsFunc(profiles, func(in spec.Ingress) bool { return !isAdditional(in) && in.Customized() }) {
		waiting = "the profiles' settings"
	} else if !slices.ContainsFunc(profiles, isAdditional) {
		return nil
	}
	var why string
	switch {
	case !s.Offering().AdminCredentials:
		why = s.Offering().Service + " does not provide a kubeconfig"
	case s.API.Visibility == spec.Private:
		why = "The API is private"
	case s.CustomDomain():
		why = "The cluster has your own domain"
	default:
		return nil
	}
	return note(fmt.Sprintf("%s. To apply %s once the cluster is up, run: %s", why, waiting, resumeCommand(s)))
}

func resumeCommand(s spec.Spec) string {
	return "shiftwiz resume " + spec.ShellWord(s.Name) + " --kubeconfig FILE"
}

func recordNotes(s spec.Spec, records ...string) (notes []Note) {
	if inZone := filter(records, s.Azure.DNSZone.Holds); len(inZone) > 0 {
		notes = note("DNS records that shiftwiz creates: " + firstFew(inZone))
	}
	if others := filter(records, func(name string) bool { return name != "" && !s.Azure.DNSZone.Holds(name) }); len(others) > 0 {
		notes = append(notes, Note{Text: "DNS records that you must create: " + firstFew(others)})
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
