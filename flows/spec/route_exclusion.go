package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// On ROSA classic and OSD, OCM accepts the default profile's route selector as a map of labels. It converts each entry to a
// NotIn term, so the map can only exclude routes, and only by one value for each key.

// ExcludedLabels converts the profile's route selector to OCM's map. A stored spec may have a term key=value. OCM received
// the same entry for it as for key notin (value), so that cluster excludes the label.
func (in Ingress) ExcludedLabels() map[string]string {
	routes, _ := parseSelector(in.RouteSelector)
	excluded := map[string]string{}
	for key, r := range routes {
		for _, values := range []map[string]bool{r.allowed, r.excluded} {
			for value := range values {
				excluded[key] = value
			}
		}
	}
	return excluded
}

// excluding returns a selector that excludes the routes that have any of the labels.
func excluding(labels map[string]string) string {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		terms = append(terms, fmt.Sprintf("%s notin (%s)", key, labels[key]))
	}
	return strings.Join(terms, ",")
}

func (r requirement) excludesOne() bool { return !r.present && !r.absent && len(r.excluded) == 1 }

func (r requirement) requiresOne() bool {
	return !r.absent && len(r.allowed) == 1 && len(r.excluded) == 0
}

// every reports whether the requirement of every key passes the test.
func (s selector) every(test func(requirement) bool) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(s)), func(r requirement) bool { return !test(r) })
}

func checkExclusion(ps *Problems, path string, in Ingress, s Spec) {
	routes, _ := parseSelector(in.RouteSelector)
	switch product := s.Product.Title(); {
	case routes.every(requirement.excludesOne), !routes.overlaps(nil):
	case routes.every(requirement.requiresOne):
		message := fmt.Sprintf("%s reads %q as an exclusion: the default profile hides the routes with such a label "+
			"and serves all others, including private ones", product, in.RouteSelector)
		fix := fmt.Sprintf("to hide private routes, write `routeSelector: %s`; "+
			"to keep what a cluster with this value serves today, write `routeSelector: %s`",
			s.excludingPrivateRoutes(), excluding(in.ExcludedLabels()))
		ps.Add(path, message, fix)
	default:
		ps.Add(path, "on "+product+", the default profile's selector can only exclude routes, by one value for each label key",
			"write terms such as type notin (internal) or type!=internal")
	}
}

// excludingPrivateRoutes suggests a selector for the default profile that excludes the labels which the private profiles require.
func (s Spec) excludingPrivateRoutes() string {
	excluded := map[string]string{}
	for _, in := range s.defaultProfiles() {
		routes, _ := parseSelector(in.RouteSelector)
		if in.Name != DefaultIngress && in.Visibility == Private && routes.every(requirement.requiresOne) {
			maps.Copy(excluded, in.ExcludedLabels())
		}
	}
	if len(excluded) == 0 {
		excluded["type"] = "internal"
	}
	return excluding(excluded)
}

// routesServed returns the profile's route selector as the cluster applies it.
func (s Spec) routesServed(in Ingress) string {
	if in.Name == DefaultIngress && s.Offering().MachinePools {
		return excluding(in.ExcludedLabels())
	}
	return in.RouteSelector
}

// MisreadSelector returns a problem if a stored spec's default profile serves different routes than its selector describes.
func MisreadSelector(s Spec) (ps Problems) {
	if defaultProfile, at := s.profile(DefaultIngress); s.Offering().MachinePools {
		checkExclusion(&ps, index("ingress", at)+".routeSelector", defaultProfile, s)
	}
	return ps
}
