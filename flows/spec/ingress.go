package spec

import (
	"cmp"
	"slices"
)

// DefaultIngress names the ingress profile that every cluster has.
const DefaultIngress = "default"

// Customized reports whether the profile asks for more than a service's own API can set.
func (in Ingress) Customized() bool { return in != Ingress{Name: in.Name, Visibility: in.Visibility} }

// APIRecord names the DNS record that the API needs in the user's zones. It is empty if the service keeps it.
func (s Spec) APIRecord() string {
	if s.CustomDomain() {
		return "api." + s.Domain
	}
	return ""
}

// IngressRecord is APIRecord for a profile.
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

// Record is one that the cluster needs in the user's DNS.
type Record struct {
	Name string
	// Key is the path in the spec that asks for it.
	Key string
	// Profile is the ingress profile that it points to, or empty for the API.
	Profile string
}

// Records lists them with the API's first.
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

// IngressVisibility is that of the default profile, or empty if the spec leaves it open.
func (s Spec) IngressVisibility() Visibility {
	in, _ := s.profile(DefaultIngress)
	return in.Visibility
}

// profiles gives every profile a visibility, if the source has one for its name. The
// implied default goes last, so that the others keep the places that they have in the file.
func (s Spec) profiles(visibility func(name string) Visibility) []Ingress {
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
	return s.profiles(func(string) Visibility { return s.apiVisibility() })
}
