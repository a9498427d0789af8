package manifests

import (
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/kube"
)

// Ingress is the file of IngressControllers, or nil if the spec needs none.
func Ingress(s export.Subject) ([]export.File, error) {
	controllers, notes, err := controllersOf(s)
	if controllers == "" {
		return nil, err
	}
	return []export.File{ingressFile(notes, controllers)}, nil
}

func ingressFile(notes []string, controllers string) export.File {
	return export.File{Name: "ingress.yaml", Content: export.Comment(notes...) + controllers}
}

// controllersOf gives a YAML stream, and what whoever applies it must know.
func controllersOf(s export.Subject) (stream string, notes []string, err error) {
	var documents []string
	existing := export.ByName(s, kube.Ingress{}, func(in kube.IngressIn) string { return in.Name })
	for i, profile := range s.Spec.Ingress {
		var object kube.Manifest
		in, key := ingress.Inputs(s.Spec.Product, profile), s.IngressKey(i)
		switch live := existing[in.Name]; {
		case profile.Name != spec.DefaultIngress:
			object, err = in.Manifest(!live.Foreign())
			notes = append(notes, furtherNotes(key, profile, live)...)
		case s.Spec.Offering().DefaultIngress == spec.WholeController && profile.Customized():
			object, err = kube.DefaultIngressIn{Settings: in.Settings}.Manifest()
			notes = append(notes, key+": the controller default comes with the cluster, so only its settings are here. "+
				"Use oc apply, and never replace, prune or delete it.")
		default:
			continue
		}
		var text string
		if err == nil {
			text, err = export.YAML(object)
		}
		if err != nil {
			return "", nil, fmt.Errorf("write the ingress profile %s: %w", profile.Name, err)
		}
		documents = append(documents, text)
		if profile.CertificateSecret != "" {
			notes = append(notes, fmt.Sprintf("%s.certificateSecret: the Secret %s is not exported. It must be in the namespace openshift-ingress.",
				key, profile.CertificateSecret))
		}
	}
	return strings.Join(documents, "---\n"), notes, nil
}

func furtherNotes(key string, profile spec.Ingress, live export.Resource[kube.IngressIn, kube.IngressOut]) []string {
	if live.Foreign() {
		return []string{fmt.Sprintf("%s: someone else added the controller %s, so only the fields that the run sets are here. "+
			"Its domain, its DNS and its sort of load balancer stay as they are; --fresh gives a whole controller.", key, profile.Name)}
	}
	notes := []string{fmt.Sprintf("%s.domain: the controller makes no DNS record. *.%s must point to the address of the Service router-%s in openshift-ingress.",
		key, profile.Domain, profile.Name)}
	if live.Exists {
		notes = append(notes, fmt.Sprintf("%s: the controller %s exists, and applying this leaves it as the run made it. "+
			"It stays the run's, which deletes it if the profile leaves the spec.", key, profile.Name))
	}
	return notes
}

// noteServiceSettings names what of the default profile, and of DNS, is set outside the cluster.
func noteServiceSettings(notes *export.Notes, s export.Subject, hasControllers bool) {
	for i, profile := range s.Spec.Ingress {
		if profile.Name != spec.DefaultIngress {
			continue
		}
		key, service := s.IngressKey(i), "OCM"
		if s.Spec.Offering().OnAzure() {
			service = "Azure"
		}
		notes.Note(fmt.Sprintf("%s: no manifest sets the default profile's visibility (%s), which %s manages.", key, profile.Visibility, service))
		if s.Spec.Offering().DefaultIngress == spec.VisibilityAndExclusions && profile.RouteSelector != "" {
			// Without its selector, the default controller also serves the routes that are meant for the exported ones.
			notes.Dropped(key+".routeSelector", fmt.Sprintf("no manifest sets the default profile's route selector (%s), which OCM manages.",
				strings.Join(strings.Fields(profile.RouteSelector), " ")), s.Run == nil && hasControllers)
		}
		if api := s.Spec.APIRecord(); api != "" {
			notes.Note(fmt.Sprintf("domain: no manifest makes the DNS records %s and %s.", api, s.Spec.IngressRecord(profile)))
		}
	}
	if zone := s.Spec.Azure.DNSZone.Name; zone != "" {
		notes.Note(fmt.Sprintf("azure.dnsZone: no manifest makes records in %s.", zone))
	}
}
