package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// DefaultIngress names the ingress profile that every cluster has.
const DefaultIngress = "default"

// MaxProfiles is as many as a spec may list.
const MaxProfiles = 100

// Ingress is one named ingress profile. Its selectors are strings as kubectl takes them.
type Ingress struct {
	Name              string     `json:"name"`
	Visibility        Visibility `json:"visibility,omitzero"`
	Domain            string     `json:"domain,omitzero"`
	RouteSelector     string     `json:"routeSelector,omitzero"`
	NamespaceSelector string     `json:"namespaceSelector,omitzero"`
	Replicas          *int       `json:"replicas,omitzero"`
	CertificateSecret string     `json:"certificateSecret,omitzero"`
}

// Tuned reports whether the profile asks for more than a service's own API can set.
func (in Ingress) Tuned() bool { return in != Ingress{Name: in.Name, Visibility: in.Visibility} }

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

const dnsLabel = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`

var (
	// The operator names a Service router-internal-NAME, and that must fit 63 characters.
	profileFormat = format{regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,45}[a-z0-9])?$`), "a valid profile name",
		"use up to 47 lower-case letters, digits and hyphens, with no hyphen first or last"}
	dnsNameFormat = format{regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)+$`), "a domain",
		"use one such as internal.example.org, in lower case and with no *."}
	certificateFormat = format{regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`), "a Kubernetes name",
		"use the name of a TLS secret in the namespace openshift-ingress"}
)

func (ps *Problems) ingress(s Spec) {
	// The default that resolving adds at the end must not take a valid spec past the limit.
	standard, at := s.profile(DefaultIngress)
	if implied := at == MaxProfiles && at == len(s.Ingress)-1 && !standard.Tuned(); !implied && ps.tooMany("ingress", "profiles", len(s.Ingress), MaxProfiles) {
		return
	}
	names, domains := map[string]bool{}, map[string]string{}
	if s.CustomDomain() {
		domains["apps."+s.Domain] = DefaultIngress
	}
	for i, in := range s.Ingress {
		path := index("ingress", i)
		ps.required(path+".name", in.Name, profileFormat)
		if names[in.Name] && in.Name != "" {
			ps.Add(path+".name", fmt.Sprintf("the %s profile is listed twice", quoteUnless(profileFormat, in.Name)), "remove or rename one")
		}
		names[in.Name] = true
		oneOf(ps, path+".visibility", in.Visibility, false)
		switch {
		case in.Name != DefaultIngress:
			ps.profileDomain(path+".domain", in, domains)
		case in.Domain != "":
			ps.Add(path+".domain", "the default profile's domain follows the cluster's", "remove it; the top-level key domain sets that")
		case s.Offering().DefaultIngress == VisibilityOnly && in.Tuned():
			ps.Add(path, "ROSA HCP lets only the visibility of its default profile be set", "remove its other keys")
		case s.Offering().MachinePools:
			ps.managedDefault(path, in, s)
		}
		ps.selector(path+".routeSelector", in.RouteSelector)
		ps.selector(path+".namespaceSelector", in.NamespaceSelector)
		ps.within(path+".replicas", in.Replicas, 1, maxWorkers)
		ps.optional(path+".certificateSecret", in.CertificateSecret, certificateFormat)
	}
}

// managedDefault holds what OCM lets a user set of the default profile of ROSA classic or OSD.
func (ps *Problems) managedDefault(path string, in Ingress, s Spec) {
	if in.NamespaceSelector != "" || in.Replicas != nil || in.CertificateSecret != "" {
		ps.Add(path, s.Product.Title()+" takes only a visibility and a route selector for its default profile", "remove its other keys")
	}
	ps.exclusion(path+".routeSelector", in, s)
	if in.Visibility == Public && s.PrivateLinked() && !GovCloud(s.Region) {
		ps.Add(path+".visibility", "a PrivateLink cluster has no public subnet for it", "make it Private, or the API Public")
	}
}

func quoteUnless(f format, text string) string {
	if f.pattern.MatchString(text) {
		return text
	}
	return fmt.Sprintf("%q", text)
}

func (ps *Problems) profileDomain(path string, in Ingress, taken map[string]string) {
	switch longest := min(244, 253-len("router-"+in.Name+".")); {
	case in.Domain == "":
		ps.Add(path, "is missing, and no two profiles can share the default one", dnsNameFormat.fix)
	case !dnsNameFormat.pattern.MatchString(in.Domain):
		ps.optional(path, in.Domain, dnsNameFormat)
	case len(in.Domain) > longest:
		ps.Add(path, fmt.Sprintf("has %d characters", len(in.Domain)), fmt.Sprintf("use up to %d with this profile's name", longest))
	case taken[in.Domain] != "":
		ps.Add(path, fmt.Sprintf("%s is the domain of profile %q already", in.Domain, taken[in.Domain]), "give each profile its own")
	default:
		taken[in.Domain] = in.Name
	}
}
