package spec

import (
	"fmt"
	"strings"
)

// Warnings are what a valid spec's selectors do that is seldom meant. They do not stop a run.
func Warnings(s Spec) Problems {
	ps := exposures(s)
	standard, at := s.profile(DefaultIngress)
	if routes, _ := parseSelector(s.routesServed(standard)); routes.needsLabel() {
		ps.Add(index("ingress", at)+".routeSelector", "the default profile would stop serving the console and the login page, unless their routes get that label",
			"leave routes out instead, as in type notin (internal)")
	}
	return ps
}

// exposures names each public profile that would also serve a private one's routes.
func exposures(s Spec) Problems {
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
			// A private profile that serves everything has no routes of its own, so a label that publishes one is meant.
			meant := optIn && len(routes[j])+len(namespaces[j]) == 0
			if private.Visibility == Private && !meant && routes[i].overlaps(routes[j]) && namespaces[i].overlaps(namespaces[j]) {
				exposed = append(exposed, private.Name)
			}
		}
		if len(exposed) == 0 {
			continue
		}
		fix := "give the two selectors that exclude each other, such as type=internal and type notin (internal)"
		if public.Name == DefaultIngress && s.Offering().DefaultIngress == VisibilityOnly {
			fix = "on ROSA HCP it takes no selector, so make it Private and add a public profile that has one"
		} else if public.Name == DefaultIngress && s.Offering().MachinePools {
			fix = "give each private profile a selector such as type=internal, and the default profile one that excludes it, such as " +
				s.excludingPrivateRoutes()
		}
		path := "ingress"
		if i < len(s.Ingress) {
			path = index(path, i)
		}
		ps.Add(path, fmt.Sprintf("the public profile %s would also serve routes of the private %s", public.Name, strings.Join(exposed, ", ")), fix)
	}
	return ps
}
