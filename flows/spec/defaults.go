package spec

import "cmp"

// WithDefaults applies the defaults that need no service call. Preflight resolves the version, zones and billing account. It
// sets the zones first, because the default worker counts depend on them.
func (s Spec) WithDefaults() Spec {
	s = s.Clone()
	offering := s.Offering()
	if s.Kind != KindRoleConfig {
		s.API.Visibility = s.apiVisibility()
		s.Ingress = s.defaultProfiles()
		if len(s.Pools) == 0 {
			s.Pools = []Pool{{Name: offering.DefaultPool}}
		}
	}
	s.Walk(func(v Value) bool {
		if text := v.Field.DefaultOn(s.Product); text != "" && !v.IsSet() && v.Field.TakenBy(s) {
			_ = v.SetText(text) // A test parses every default.
		}
		return true
	})
	if offering.STS {
		s.Roles = s.Roles.withDefaults(s.Name)
	}
	if offering.OnAzure() {
		s.defaultAzure()
	} else if s.Kind != KindRoleConfig {
		s.defaultOCM()
	}
	return s
}

func (r Roles) withDefaults(name string) Roles {
	if !r.MakesOperatorRoles() {
		return r
	}
	if r.MadeHere() {
		r.AccountPrefix, r.Path = cmp.Or(r.AccountPrefix, DefaultPrefix(name)), cmp.Or(r.Path, "/")
	}
	if r.PermissionsBoundary == NoBoundary {
		r.PermissionsBoundary = ""
	}
	r.OperatorPrefix, r.OIDC.Type = cmp.Or(r.OperatorPrefix, DefaultPrefix(name)), cmp.Or(r.OIDC.Type, Managed)
	return r
}

func (s *Spec) defaultOCM() {
	if GovCloud(s.Region) {
		s.FIPS = cmp.Or(s.FIPS, new(true))
	}
	if len(s.Network.Subnets) == 0 {
		s.Network.CIDR = cmp.Or(s.Network.CIDR, defaultCIDR)
	}
	for i, pool := range s.Pools {
		switch zones := cmp.Or(len(pool.Zones), s.Network.ZoneCount()); {
		case pool.Replicas != nil || pool.autoscales():
		case i == 0:
			s.Pools[i].Replicas = new(s.MinWorkers(zones))
		default:
			s.Pools[i].Replicas = new(max(2, zones))
		}
	}
}
