package spec

import (
	"cmp"
	"slices"
	"strings"
)

// Inherit fills in omitted keys from the spec that the run resolved earlier. Each value is resolved only once, so the
// defaults of a later release cannot change it.
func (s Spec) Inherit(before Spec) Spec {
	s, before = s.Clone(), before.Clone()
	s.walkWith(&before, func(v Value) bool {
		f := v.Field
		if v.before.IsValid() && (f.Sticky && !v.IsSet() || f.IgnoreCase && !f.IsList() && strings.EqualFold(v.Text(), textOf(v.before))) {
			v.v.Set(v.before)
		}
		return true
	})
	// On ROSA, PrivateLink follows the API's visibility, which can change.
	if s.Offering().Subscription {
		s.AWS.PrivateLink = cmp.Or(s.AWS.PrivateLink, before.AWS.PrivateLink)
	}
	// An inherited false would turn off the protection that someone has enabled since.
	if On(before.DeleteProtection) {
		s.DeleteProtection = cmp.Or(s.DeleteProtection, before.DeleteProtection)
	}
	// A profile that was removed from the list must be deleted, so only visibilities are inherited.
	s.Ingress = s.profilesWithVisibility(func(name string) Visibility {
		if name == DefaultIngress && s.API != before.API {
			return ""
		}
		old, _ := before.profile(name)
		return old.Visibility
	})
	s.Roles, s.Network, s.Pools = s.Roles.inherit(before.Roles), s.Network.inherit(before.Network), inheritPools(s.Pools, before.Pools)
	return s
}

func (r Roles) inherit(before Roles) Roles {
	if r.MakesOperatorRoles() {
		r.OperatorPrefix = cmp.Or(r.OperatorPrefix, before.OperatorPrefix)
		r.PermissionsBoundary = cmp.Or(r.PermissionsBoundary, before.PermissionsBoundary)
		r.OIDC = cmp.Or(r.OIDC, before.OIDC)
	}
	if r.MadeHere() {
		r.AccountPrefix = cmp.Or(r.AccountPrefix, before.AccountPrefix)
		r.Path = cmp.Or(r.Path, before.Path)
		r.ExternalID = cmp.Or(r.ExternalID, before.ExternalID)
	}
	return r
}

// inherit keeps the CIDR and the zones only if the subnets that they came from are unchanged.
func (n Network) inherit(before Network) Network {
	if !slices.Equal(slices.Sorted(slices.Values(n.Subnets)), slices.Sorted(slices.Values(before.Subnets))) {
		return n
	}
	n.CIDR = cmp.Or(n.CIDR, before.CIDR)
	if len(n.Zones)+len(before.Zones) == 0 {
		// A cluster in Red Hat's account has no list of zones from which to derive multiAZ.
		n.MultiAZ = cmp.Or(n.MultiAZ, before.MultiAZ)
	}
	if len(n.Zones) == 0 && (n.MultiAZ == nil || *n.MultiAZ == (len(before.Zones) > 1)) {
		n.Zones = before.Zones
	}
	return n
}

func inheritPools(pools, before []Pool) []Pool {
	if len(pools) == 0 {
		return before
	}
	known := map[string]Pool{}
	for _, pool := range before {
		known[pool.Name] = pool
	}
	var inherited []Pool
	for _, pool := range pools {
		if old := known[pool.Name]; pool.Replicas == nil && !pool.autoscales() {
			pool.Replicas, pool.MinReplicas, pool.MaxReplicas = old.Replicas, old.MinReplicas, old.MaxReplicas
		}
		// The pool that became the service's default pool stays first.
		if len(before) > 0 && pool.Name == before[0].Name {
			inherited = slices.Insert(inherited, 0, pool)
		} else {
			inherited = append(inherited, pool)
		}
	}
	return inherited
}
