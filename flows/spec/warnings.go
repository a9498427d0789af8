package spec

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// Warnings are what a valid spec's selectors do that is seldom meant. They do not stop a run.
func Warnings(s Spec) Problems {
	ps := exposures(s)
	standard, at := s.profile(DefaultIngress)
	if terms, _ := labels.ParseToRequirements(standard.RouteSelector); !matches(terms, labels.Set{}) {
		fix := "leave routes out instead, as in type notin (internal)"
		if s.Product.ownControlPlane() {
			fix = "label them, or remove the selector"
		}
		ps.Add(index("ingress", at)+".routeSelector", "the default profile would stop serving the console and the login page, unless their routes get that label", fix)
	}
	return ps
}

// exposures names each public profile that would also serve a private one's routes.
func exposures(s Spec) Problems {
	var ps Problems
	profiles := s.defaultProfiles()
	routes, namespaces := make([][]labels.Requirement, len(profiles)), make([][]labels.Requirement, len(profiles))
	for i, in := range profiles {
		routes[i], _ = labels.ParseToRequirements(in.RouteSelector)
		namespaces[i], _ = labels.ParseToRequirements(in.NamespaceSelector)
	}
	for i, public := range profiles {
		if public.Visibility != Public {
			continue
		}
		optIn := !matches(routes[i], labels.Set{}) || !matches(namespaces[i], labels.Set{})
		var exposed []string
		for j, private := range profiles {
			// A private profile that serves everything has no routes of its own, so a label that publishes one is meant.
			meant := optIn && len(routes[j])+len(namespaces[j]) == 0
			if private.Visibility == Private && !meant &&
				satisfiable(slices.Concat(routes[i], routes[j])) && satisfiable(slices.Concat(namespaces[i], namespaces[j])) {
				exposed = append(exposed, private.Name)
			}
		}
		if len(exposed) == 0 {
			continue
		}
		fix := "give the two selectors that exclude each other, such as type=internal and type notin (internal)"
		if public.Name == DefaultIngress && s.Product == ROSAHCP {
			fix = "on ROSA HCP it takes no selector, so make it Private and add a public profile that has one"
		} else if public.Name == DefaultIngress && s.Product.ownControlPlane() {
			fix = "its selector cannot leave routes out, so make it Private and add a public profile that has one"
		}
		path := "ingress"
		if i < len(s.Ingress) {
			path = index(path, i)
		}
		ps.Add(path, fmt.Sprintf("the public profile %s would also serve routes of the private %s", public.Name, strings.Join(exposed, ", ")), fix)
	}
	return ps
}

func matches(terms []labels.Requirement, set labels.Set) bool {
	return !slices.ContainsFunc(terms, func(t labels.Requirement) bool { return !t.Matches(set) })
}

// satisfiable reports whether some set of labels meets all the terms. Keys are independent, and for
// each it is enough to try leaving it out, each value that a term names, and one that none can name.
func satisfiable(terms []labels.Requirement) bool {
	byKey := map[string][]labels.Requirement{}
	for _, t := range terms {
		byKey[t.Key()] = append(byKey[t.Key()], t)
	}
	for key, terms := range byKey {
		values := []string{"?"}
		for _, t := range terms {
			values = append(values, t.ValuesUnsorted()...)
		}
		if !matches(terms, labels.Set{}) && !slices.ContainsFunc(values, func(v string) bool { return matches(terms, labels.Set{key: v}) }) {
			return false
		}
	}
	return true
}
