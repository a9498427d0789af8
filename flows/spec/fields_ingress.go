package spec

import "fmt"

// Ingress is one named ingress profile. Its selectors are strings in kubectl's syntax.
type Ingress struct {
	Name              string     `json:"name"`
	Visibility        Visibility `json:"visibility,omitzero"`
	Domain            string     `json:"domain,omitzero"`
	RouteSelector     string     `json:"routeSelector,omitzero"`
	NamespaceSelector string     `json:"namespaceSelector,omitzero"`
	Replicas          *int       `json:"replicas,omitzero"`
	CertificateSecret string     `json:"certificateSecret,omitzero"`
}

// MaxProfiles is the most that a spec may list.
const MaxProfiles = 100

var (
	// The operator names a Service router-internal-NAME, and that must fit 63 characters.
	profileFormat = newFormat(`^[a-z0-9]([-a-z0-9]{0,45}[a-z0-9])?$`, "a valid profile name",
		"use up to 47 lower-case letters, digits and hyphens, with no hyphen first or last")
	dnsNameFormat = newFormat(`^`+dnsLabel+`(\.`+dnsLabel+`)+$`, "a domain",
		"use one such as internal.example.org, in lower case and with no *.")
	certificateFormat = format{aroDomainFormat.pattern, "a Kubernetes name",
		"use the name of a TLS secret in the namespace openshift-ingress"}
)

func ingressFields() []Field {
	return []Field{
		{
			Path: "ingress", Label: "Ingress profiles", On: onAll, Mutable: onAll,
			Rule: Rule{Distinct: true, MaxItems: MaxProfiles, count: listedProfiles},
			Doc: "Each profile is a router with its own address. That address can be public or private. Profiles are matched by name. " +
				"Every cluster has one named default, which serves the console, and every route unless it has a selector.",
			Ask: Ask{Page: PageIngress, Order: 70},
		},
		{
			Path: "ingress[].name", Label: "Name", Example: "internal", Rule: profileFormat.required(),
			Doc: "The name of the profile's IngressController, or default for the one that comes with the cluster. " +
				"A renamed profile is created again, with a new address.",
			Ask: Ask{Page: PageIngress, Hint: "Lower-case letters, digits and hyphens, such as internal"},
		},
		{
			Path: "ingress[].visibility", Label: "Visibility", Mutable: onAll, FixedIf: defaultIngressIsFixed,
			Doc: "Whether the router can be reached from the internet. Default: the same as the API.",
			Ask: Ask{
				Page: PageIngress, Suggest: string(Private), Hint: "Who can reach the router.",
				Detail: "A public profile has an address on the internet. A private profile is reachable only from inside the network.",
			},
		},
		{
			Path: "ingress[].domain", Label: "Domain", Example: "internal.example.org", Rule: dnsNameFormat.optional(),
			Doc: "The domain of the profile's routes. " +
				"Every profile except default needs its own, with a wildcard DNS record that shiftwiz lists when the cluster is ready.",
			Ask: Ask{Page: PageIngress, Summary: "%s", Hint: "The domain of its routes, such as internal.example.org"},
		},
		{
			Path: "ingress[].routeSelector", Label: "Route selector", Example: "type=internal", Mutable: onAll,
			Rule: Rule{check: checkSelector},
			Doc: "A label selector for the routes that the profile serves, such as type=internal. " +
				"The default profile of ROSA classic and OSD can only exclude routes, as in type notin (internal).",
			Ask: Ask{
				Page: PageIngress, Summary: "routes %s", Hint: "Such as type=internal. If empty or *, the profile serves every route.",
				Detail: "The labels of the routes to serve, in kubectl's syntax. Every profile that matches a route serves it, so " +
					"exclude private routes from public profiles.",
			},
		},
		{
			Path: "ingress[].namespaceSelector", Label: "Namespace selector", Example: "team=payments", Mutable: onAll,
			Doc: "A label selector for the namespaces whose routes the profile serves.", Rule: Rule{check: checkSelector},
			Ask: Ask{Page: PageIngress, Summary: "namespaces %s", Hint: "Such as team=payments. If empty, every namespace is served."},
		},
		{
			Path: "ingress[].replicas", Label: "Replicas", Example: "3", Mutable: onAll, Rule: Rule{Min: 1, Max: 500},
			Doc: "The number of router pods. More pods carry more traffic, and each needs its own worker.",
			Ask: Ask{Page: PageIngress, Hint: "The number of router pods. If empty, OpenShift chooses."},
		},
		{
			Path: "ingress[].certificateSecret", Label: "Certificate secret", Example: "internal-tls", Mutable: onAll,
			Rule: certificateFormat.optional(),
			Doc: "The name of a TLS secret in the namespace openshift-ingress. " +
				"It has a wildcard certificate for the profile's domain, which otherwise gets a self-signed one.",
			Ask: Ask{Page: PageIngress, Advanced: true, Summary: "certificate %s"},
		},
	}
}

// listedProfiles does not count the default profile that resolving adds, which must not take a valid spec past the limit.
func listedProfiles(s Spec) int {
	if standard, at := s.profile(DefaultIngress); at == MaxProfiles && at == len(s.Ingress)-1 && !standard.Customized() {
		return MaxProfiles
	}
	return len(s.Ingress)
}

func checkSelector(ps *Problems, _ Spec, path, text string) {
	if s, ok := parseSelector(text); !ok {
		ps.Add(path, fmt.Sprintf("%q is not a label selector", text), "write one such as type=internal or type notin (internal)")
	} else if !s.overlaps(nil) {
		ps.Add(path, fmt.Sprintf("%q contradicts itself, so it selects nothing", text), "for either of two values, write key in (a, b)")
	}
}

func defaultIngressIsFixed(v Value) string {
	needsPublicSubnets := func(visibility Visibility) bool {
		s := *v.Spec
		s.Ingress = []Ingress{{Name: DefaultIngress, Visibility: visibility}}
		return s.NeedsPublicSubnets()
	}
	switch {
	case v.owner.Interface().(Ingress).Name != DefaultIngress:
		return ""
	case v.Spec.Offering().OnAzure():
		return "ARO's DNS would not follow the new address"
	case needsPublicSubnets(Public) != needsPublicSubnets(Private):
		return "with a private API, it decides which subnets the cluster has, and those cannot change"
	default:
		return ""
	}
}
