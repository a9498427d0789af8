package spec

import (
	"cmp"
	"slices"
)

// DefaultIngress is the name of the ingress profile that every cluster has.
const DefaultIngress = "default"

// Customized reports whether the profile sets anything other than its name and visibility.
func (in Ingress) Customized() bool { return in != Ingress{Name: in.Name, Visibility: in.Visibility} }

// APIRecord returns the name of the DNS record that the API needs in the user's zone, or "" if the service manages the record.
func (s Spec) APIRecord() string {
	if s.CustomDomain() {
		return "api." + s.Domain
	}
	return ""
}

// IngressRecord is like APIRecord, for an ingress profile.
func (s Spec) IngressRecord(in Ingress) string {
	switch {
	case in.Domain != "":
		return "*." + in.Domain
	case in.Name == DefaultIngress && s.CustomDomain():
		return "*.apps." + s.Domain
	default:
		return ""
	}
}

// Record is a DNS record that the cluster needs in the user's zone.
type Record struct {
	Name string
	// Key is the path of the spec key that requires the record.
	Key string
	// Profile is the ingress profile that the record points to, or empty for the API.
	Profile string
}

// Records lists the DNS records that the cluster needs, starting with the API record.
func (s Spec) Records() (all []Record) {
	if api := s.APIRecord(); api != "" {
		all = []Record{{api, "domain", ""}, {s.IngressRecord(Ingress{Name: DefaultIngress}), "domain", DefaultIngress}}
	}
	for i, profile := range s.Ingress {
		if profile.Name != DefaultIngress {
			all = append(all, Record{s.IngressRecord(profile), index("ingress", i) + ".domain", profile.Name})
		}
	}
	return all
}

func (s Spec) profile(name string) (found Ingress, at int) {
	if at = slices.IndexFunc(s.Ingress, func(in Ingress) bool { return in.Name == name }); at >= 0 {
		found = s.Ingress[at]
	}
	return found, at
}

// IngressVisibility returns the visibility of the default profile, or "" if the spec omits it.
func (s Spec) IngressVisibility() Visibility {
	in, _ := s.profile(DefaultIngress)
	return in.Visibility
}

// profilesWithVisibility returns the profiles, with each omitted visibility looked up by the profile's name. An implied
// default profile is added last, so that the others keep the indexes that they have in the file.
func (s Spec) profilesWithVisibility(visibility func(name string) Visibility) []Ingress {
	all := slices.Clone(s.Ingress)
	if _, at := s.profile(DefaultIngress); at < 0 && visibility(DefaultIngress) != "" {
		all = append(all, Ingress{Name: DefaultIngress})
	}
	for i := range all {
		all[i].Visibility = cmp.Or(all[i].Visibility, visibility(all[i].Name))
	}
	return all
}

func (s Spec) defaultProfiles() []Ingress {
	return s.profilesWithVisibility(func(string) Visibility { return s.apiVisibility() })
}
