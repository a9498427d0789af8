package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// On ROSA classic and OSD, OCM takes the default profile's route selector as a map of labels. It turns each
// entry into a NotIn term, so the map can only exclude routes, and only by one value for each key.

// ExcludedLabels gives the map for the profile's route selector. A stored run may have a term key=value, for
// which OCM was sent the same entry as for key notin (value), so that is what its cluster excludes.
func (in Ingress) ExcludedLabels() map[string]string {
	routes, _ := parseSelector(in.RouteSelector)
	excluded := map[string]string{}
	for key, d := range routes {
		for _, values := range []map[string]bool{d.among, d.except} {
			for value := range values {
				excluded[key] = value
			}
		}
	}
	return excluded
}

// excluding is the selector that leaves out the routes with any of the labels.
func excluding(labels map[string]string) string {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		terms = append(terms, fmt.Sprintf("%s notin (%s)", key, labels[key]))
	}
	return strings.Join(terms, ",")
}

func (d demand) excludesOne() bool { return !d.present && !d.absent && len(d.except) == 1 }

func (d demand) requiresOne() bool { return !d.absent && len(d.among) == 1 && len(d.except) == 0 }

// every reports whether each key's demand passes the test.
func (s selector) every(test func(demand) bool) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(s)), func(d demand) bool { return !test(d) })
}

func checkExclusion(ps *Problems, path string, in Ingress, s Spec) {
	routes, _ := parseSelector(in.RouteSelector)
	switch product := s.Product.Title(); {
	case routes.every(demand.excludesOne), !routes.overlaps(nil):
	case routes.every(demand.requiresOne):
		ps.Add(path, fmt.Sprintf("%s reads %q as an exclusion: the default profile hides the routes with such a label and serves all others, "+
			"including private ones", product, in.RouteSelector),
			fmt.Sprintf("to hide private routes, write `routeSelector: %s`; to keep what a cluster with this value serves today, write `routeSelector: %s`",
				s.excludingPrivateRoutes(), excluding(in.ExcludedLabels())))
	default:
		ps.Add(path, "on "+product+", the default profile's selector can only exclude routes, by one value for each label key",
			"write terms such as type notin (internal) or type!=internal")
	}
}

// excludingPrivateRoutes is a selector for the default profile, from the labels that the private profiles require.
func (s Spec) excludingPrivateRoutes() string {
	excluded := map[string]string{}
	for _, in := range s.defaultProfiles() {
		if routes, _ := parseSelector(in.RouteSelector); in.Name != DefaultIngress && in.Visibility == Private && routes.every(demand.requiresOne) {
			maps.Copy(excluded, in.ExcludedLabels())
		}
	}
	if len(excluded) == 0 {
		excluded["type"] = "internal"
	}
	return excluding(excluded)
}

// routesServed is the profile's route selector as the cluster applies it.
func (s Spec) routesServed(in Ingress) string {
	if in.Name == DefaultIngress && s.Offering().MachinePools {
		return excluding(in.ExcludedLabels())
	}
	return in.RouteSelector
}

// MisreadSelector is the problem of a stored spec whose default profile serves other routes than its selector says, if it has that.
func MisreadSelector(s Spec) (ps Problems) {
	if standard, at := s.profile(DefaultIngress); s.Offering().MachinePools {
		checkExclusion(&ps, index("ingress", at)+".routeSelector", standard, s)
	}
	return ps
}
