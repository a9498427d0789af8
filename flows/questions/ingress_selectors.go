package questions

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// A router with no selector admits every route. So on ARO, a new profile is proposed a label of its own, which the default one excludes.

// everyRoute is the answer that declines a proposed selector, since an empty one goes back to the proposal.
const everyRoute = "*"

var oneLabel = regexp.MustCompile(`^(\w[-\w./]*) *==? *([A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?)$`)

// proposeOwnRoutes proposes nothing for a profile that selects by namespace.
func (f profileForm) proposeOwnRoutes() {
	f.routes.fallback = func(iv *Interview) string {
		name := iv.Value(f.name.Key)
		if own := "type=" + name; isARO(iv) && name != spec.DefaultIngress && oneLabel.MatchString(own) && iv.Value(f.namespaces.Key) == "" {
			return own
		}
		return ""
	}
}

// additionalSelectors are the route selectors of a new ARO cluster's profiles, but for the default one.
func (iv *Interview) additionalSelectors() (all []string) {
	for i := 1; i < iv.profileCount() && isARO(iv); i++ {
		all = append(all, iv.Value(Key(fmt.Sprintf("ingress[%d].routeSelector", i))))
	}
	return all
}

// addedSelectors are the route selectors of the profiles that an edit adds.
func (e *edit) addedSelectors(iv *Interview) (all []string) {
	for at, m := range e.members {
		if m.added && m.roster.section == "ingress" {
			all = append(all, iv.Value(at+".routeSelector"))
		}
	}
	return all
}

// excluding is a selector that leaves out the routes of each given selector that asks for one label.
func excluding(selectors []string) string {
	values := map[string][]string{}
	for _, selector := range selectors {
		if label := oneLabel.FindStringSubmatch(selector); label != nil {
			values[label[1]] = append(values[label[1]], label[2])
		}
	}
	return strings.Join(each(slices.Sorted(maps.Keys(values)), func(key string) string {
		return key + " notin (" + strings.Join(slices.Compact(slices.Sorted(slices.Values(values[key]))), ",") + ")"
	}), ",")
}
