package manifests

import (
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/kube"
)

// Ingress returns the file of IngressControllers, or nil if the spec needs none.
func Ingress(s export.Subject) ([]export.File, error) {
	var notes export.Notes
	controllers, err := controllersOf(&notes, s)
	if controllers == "" {
		return nil, err
	}
	return []export.File{ingressFile(&notes, controllers)}, nil
}

func ingressFile(notes *export.Notes, controllers string) export.File {
	return export.File{Name: "ingress.yaml", Content: export.Comment(notes.Texts()...) + controllers}
}

// controllersOf returns a YAML stream, and notes what the user must know to apply it.
func controllersOf(notes *export.Notes, s export.Subject) (stream string, err error) {
	var documents []string
	existing := export.ByName(s, kube.Ingress{}, func(in kube.IngressIn) string { return in.Name })
	for i, profile := range s.Spec.Ingress {
		var object kube.Manifest
		in, key := ingress.Inputs(s.Spec.Product, profile), s.IngressKey(i)
		switch live := existing[in.Name]; {
		case profile.Name != spec.DefaultIngress:
			object, err = in.Manifest(!live.Foreign())
			noteAdditional(notes, key, profile, live)
		case s.Spec.Offering().DefaultIngress == spec.WholeController && profile.Customized():
			object, err = kube.DefaultIngressIn{Settings: in.Settings}.Manifest()
			notes.Note("%s: the controller default comes with the cluster, so only its settings are exported. "+
				"Use oc apply, and never replace, prune or delete it.", key)
		default:
			continue
		}
		var text string
		if err == nil {
			text, err = export.YAML(object)
		}
		if err != nil {
			return "", fmt.Errorf("write the ingress profile %s: %w", profile.Name, err)
		}
		documents = append(documents, text)
		if secret := profile.CertificateSecret; secret != "" {
			notes.Note("%s.certificateSecret: the Secret %s is not exported. It must be in the namespace openshift-ingress.", key, secret)
		}
	}
	return strings.Join(documents, "---\n"), nil
}

func noteAdditional(notes *export.Notes, key string, profile spec.Ingress, live export.Resource[kube.IngressIn, kube.IngressOut]) {
	if live.Foreign() {
		notes.Note("%s: someone else added the controller %s, so only the fields that shiftwiz sets are exported. Its domain, DNS "+
			"and load balancer type are unchanged. To export the whole controller, add --fresh.", key, profile.Name)
		return
	}
	notes.Note("%s.domain: the controller creates no DNS record. *.%s must point to the address of the Service router-%s "+
		"in openshift-ingress.", key, profile.Domain, profile.Name)
	if live.Exists {
		notes.Note("%s: the controller %s exists, and applying this file does not change it. shiftwiz still manages it, "+
			"and deletes it if you remove the profile from the spec.", key, profile.Name)
	}
}

// noteServiceSettings reports the default profile's settings and the DNS records, which are managed outside the cluster.
func noteServiceSettings(notes *export.Notes, s export.Subject) {
	for i, profile := range s.Spec.Ingress {
		if profile.Name != spec.DefaultIngress {
			continue
		}
		const managed = "no manifest sets the default profile's %s (%s), which the %s service manages."
		key, offering := s.IngressKey(i), s.Spec.Offering()
		notes.Omit(key+".visibility", managed, "visibility", profile.Visibility, offering.Service)
		if offering.DefaultIngress == spec.VisibilityAndExclusions && profile.RouteSelector != "" {
			// Without its selector, the default controller also serves the routes that are meant for the additional ones.
			notes.OmitSecurity(key+".routeSelector", s.IsNew() && len(s.Spec.Ingress) > 1,
				managed, "route selector", strings.Join(strings.Fields(profile.RouteSelector), " "), offering.Service)
		}
		if api := s.Spec.APIRecord(); api != "" {
			notes.Note("domain: no manifest creates the DNS records %s and %s.", api, s.Spec.IngressRecord(profile))
		}
	}
	if zone := s.Spec.Azure.DNSZone.Name; zone != "" {
		notes.Note("azure.dnsZone: no manifest creates records in %s.", zone)
	}
}
