package fleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// newRoles returns the roles, policies and attachments that a run's plan creates: those left to another team, or else the rest.
func (r *Run) newRoles(handedOff bool) (resources []string) {
	for _, c := range r.Preview.Changes {
		kind, _, _ := strings.Cut(c.Resource, "/")
		isRole := kind == "role" || kind == "policy" || kind == "attachment"
		if isRole && c.Action == provision.Create && (c.Manual != "") == handedOff {
			resources = append(resources, c.Resource)
		}
	}
	return resources
}

// roleMakers returns the runs that start at once, and if their roles are made for a version, the newest first. Such roles suit
// the older versions too, but not the other way round.
func (f *Fleet) roleMakers() []*Run {
	makers := slice.Filter(f.Planned(), func(r *Run) bool { return r.File != nil && len(r.After) == 0 })
	versioned := func(r *Run) bool { return r.Preview.Resolved.Offering().CustomerPolicies }
	newestFirst := slice.Filter(makers, versioned)
	slices.SortStableFunc(newestFirst, func(a, b *Run) int {
		return spec.CompareVersions(b.Preview.Resolved.Version, a.Preview.Resolved.Version)
	})
	return append(newestFirst, slices.DeleteFunc(makers, versioned)...)
}

// reserveRoles gives the first turn at each shared role to the first of the runs that create it themselves.
func (f *Fleet) reserveRoles() {
	for _, r := range f.roleMakers() {
		for _, resource := range r.newRoles(false) {
			r.Runner.Peer.Reserve(resource)
		}
	}
}

// checkAwaitedRoles refuses a run that leaves its roles to another team, if another run would first create them for an older version.
func (f *Fleet) checkAwaitedRoles(r *Run, check *flows.Check) {
	awaited := r.newRoles(true)
	if len(awaited) == 0 || !r.Preview.Resolved.Offering().CustomerPolicies {
		return
	}
	needed := spec.MinorVersion(r.Preview.Resolved.Version)
	for _, maker := range f.roleMakers() {
		shared := slice.First(maker.newRoles(false), func(resource string) bool { return slices.Contains(awaited, resource) })
		if !maker.Preview.Resolved.Offering().CustomerPolicies || shared == "" {
			continue
		}
		if made := spec.MinorVersion(maker.Preview.Resolved.Version); spec.CompareVersions(made, needed) < 0 {
			problem := fmt.Sprintf("%s creates %s for OpenShift %s, but %s needs %s", maker.Name, shared, made, r.Name, needed)
			check.Problems.Add("roles.accountPrefix", problem, "choose another prefix, or use the same minor version in both specs")
		}
		return
	}
}
