package spec

import (
	"fmt"
	"strings"
)

// Warnings lists the effects of a valid spec's selectors that are probably unintended. Warnings do not stop a run.
func Warnings(s Spec) Problems {
	ps := exposedRoutes(s)
	defaultProfile, at := s.profile(DefaultIngress)
	if routes, _ := parseSelector(s.routesServed(defaultProfile)); routes.needsLabel() {
		ps.Add(index("ingress", at)+".routeSelector",
			"the default profile would stop serving the console and the login page, unless their routes get that label",
			"exclude routes instead, as in type notin (internal)")
	}
	return ps
}

// exposedRoutes warns about each public profile that would also serve the routes of a private profile.
func exposedRoutes(s Spec) Problems {
	var ps Problems
	profiles := s.defaultProfiles()
	routes, namespaces := make([]selector, len(profiles)), make([]selector, len(profiles))
	for i, in := range profiles {
		routes[i], _ = parseSelector(s.routesServed(in))
		namespaces[i], _ = parseSelector(in.NamespaceSelector)
	}
	for i, public := range profiles {
		if public.Visibility != Public {
			continue
		}
		optIn := routes[i].needsLabel() || namespaces[i].needsLabel()
		var exposed []string
		for j, private := range profiles {
			// A private profile without selectors has no routes of its own, so publishing a route by label is intentional.
			intended := optIn && len(routes[j])+len(namespaces[j]) == 0
			if private.Visibility == Private && !intended && routes[i].overlaps(routes[j]) && namespaces[i].overlaps(namespaces[j]) {
				exposed = append(exposed, private.Name)
			}
		}
		if len(exposed) == 0 {
			continue
		}
		fix := "use selectors that exclude each other, such as type=internal and type notin (internal)"
		if public.Name == DefaultIngress && s.Offering().DefaultIngress == VisibilityOnly {
			fix = "on ROSA HCP the default profile cannot have a selector, so set it to Private and add a public profile that has one"
		} else if public.Name == DefaultIngress && s.Offering().MachinePools {
			fix = "give each private profile a selector such as type=internal, and the default profile one that excludes it, such as " +
				s.excludingPrivateRoutes()
		}
		path := "ingress"
		if i < len(s.Ingress) {
			path = index(path, i)
		}
		noun := "profile"
		if len(exposed) > 1 {
			noun = "profiles"
		}
		names := strings.Join(exposed, ", ")
		ps.Add(path, fmt.Sprintf("the public profile %s would also serve routes of the private %s %s", public.Name, noun, names), fix)
	}
	return ps
}
