package ocm

import (
	"cmp"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// inherit returns the typed spec, with the omitted values that an earlier apply resolved.
func inherit(env base.Env) spec.Spec {
	before := env.Before.Resolved
	if env.Creating() && len(provision.Diff(env.Before.Typed, env.Typed)) > 0 {
		// The user is correcting the spec, and a value that was removed may have been the mistake.
		// Only the account and the zones are kept, because subnets may have been created in them.
		network := spec.Network{Subnets: before.Network.Subnets}
		if len(env.Before.Typed.Network.Zones) == 0 {
			network.Zones = before.Network.Zones
		}
		before = spec.Spec{Network: network, AWS: spec.AWS{CCS: before.AWS.CCS}}
	}
	if env.Cluster.ID != "" && env.Typed.API.Visibility == spec.Public {
		// An ingress that the spec does not mention follows the API, but not from private to public.
		before.API = env.Typed.API
	}
	s := env.Typed.Inherit(before)
	if spec.MatchesVersion(before.Version, env.Typed.Version) {
		s.Version = cmp.Or(before.Version, env.Typed.Version)
	}
	return s
}

// validate checks the resolved spec. The rules of creation do not apply to a cluster that exists, or that may exist.
func validate(env base.Env, s spec.Spec, defaultPool string) spec.Problems {
	adopting := env.Adopting != provision.NotAdopting
	if env.Cluster.ID == "" {
		problems := spec.Validate(s)
		if env.Creating() && !adopting {
			return problems
		}
		creation := spec.CreationProblems(s)
		return slices.DeleteFunc(problems, func(p spec.Problem) bool { return slices.Contains(creation, p) })
	}
	// The pools are put in the file's order, so that each problem has the index of its pool in the file.
	index := func(pool spec.Pool) int {
		return slices.IndexFunc(env.Typed.Pools, func(typed spec.Pool) bool { return typed.Name == pool.Name })
	}
	s.Pools = slices.SortedStableFunc(slices.Values(s.Pools), func(a, b spec.Pool) int { return cmp.Compare(index(a), index(b)) })
	problems := spec.ValidateExisting(s, defaultPool)
	if adopting {
		return problems
	}
	return append(problems, spec.ValidateAdded(s, env.Before.Resolved).Besides(problems)...)
}
