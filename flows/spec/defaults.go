package spec

import (
	"cmp"
	"slices"
)

const (
	defaultCIDR        = "10.0.0.0/16"
	defaultServiceCIDR = "172.30.0.0/16"
	defaultPodCIDR     = "10.128.0.0/14"
	defaultHostPrefix  = 23
)

// DefaultMachineType is the instance type of a pool that names none.
const DefaultMachineType = "m5.xlarge"

// Inherit fills what s leaves open from the spec that its run resolved before, so that
// a value is resolved once and a later release's defaults cannot move it.
func (s Spec) Inherit(before Spec) Spec {
	s.Domain = cmp.Or(s.Domain, before.Domain)
	s.API.Visibility = cmp.Or(s.API.Visibility, before.API.Visibility)
	s.AWS.BillingAccount = cmp.Or(s.AWS.BillingAccount, before.AWS.BillingAccount)
	s.AWS.MetadataTokens = cmp.Or(s.AWS.MetadataTokens, before.AWS.MetadataTokens)
	s.AWS.KMSKeyARN = cmp.Or(s.AWS.KMSKeyARN, before.AWS.KMSKeyARN)
	s.AWS.EtcdKMSKeyARN = cmp.Or(s.AWS.EtcdKMSKeyARN, before.AWS.EtcdKMSKeyARN)
	if s.Offering().Subscription {
		s.AWS.CCS, s.AWS.PrivateLink = cmp.Or(s.AWS.CCS, before.AWS.CCS), cmp.Or(s.AWS.PrivateLink, before.AWS.PrivateLink)
	}
	s.FIPS = cmp.Or(s.FIPS, before.FIPS)
	// An inherited false would turn off the protection that someone has enabled since.
	if On(before.DeleteProtection) {
		s.DeleteProtection = cmp.Or(s.DeleteProtection, before.DeleteProtection)
	}
	s.Azure = s.Azure.inherit(before.Azure)
	// A profile that has left the list is to go, so only visibilities carry over.
	s.Ingress = s.profiles(func(name string) Visibility {
		if name == DefaultIngress && s.API != before.API {
			return ""
		}
		old, _ := before.profile(name)
		return old.Visibility
	})
	if r, old := &s.Roles, before.Roles; r.MakesOperatorRoles() {
		r.OperatorPrefix = cmp.Or(r.OperatorPrefix, old.OperatorPrefix)
		r.PermissionsBoundary = cmp.Or(r.PermissionsBoundary, old.PermissionsBoundary)
		r.OIDC = cmp.Or(r.OIDC, old.OIDC)
		if r.MadeHere() {
			r.AccountPrefix = cmp.Or(r.AccountPrefix, old.AccountPrefix)
			r.Path = cmp.Or(r.Path, old.Path)
			r.ExternalID = cmp.Or(r.ExternalID, old.ExternalID)
		}
	}
	s.Network = s.Network.inherit(before.Network)
	s.Pools = inheritPools(s.Pools, before.Pools)
	return s
}

func (n Network) inherit(before Network) Network {
	n.PodCIDR = cmp.Or(n.PodCIDR, before.PodCIDR)
	n.ServiceCIDR = cmp.Or(n.ServiceCIDR, before.ServiceCIDR)
	n.HostPrefix = cmp.Or(n.HostPrefix, before.HostPrefix)
	if !slices.Equal(slices.Sorted(slices.Values(n.Subnets)), slices.Sorted(slices.Values(before.Subnets))) {
		return n
	}
	n.CIDR = cmp.Or(n.CIDR, before.CIDR)
	if len(n.Zones)+len(before.Zones) == 0 {
		// In Red Hat's account there are no zones to carry this.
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
		old := known[pool.Name]
		pool.MachineType = cmp.Or(pool.MachineType, old.MachineType)
		pool.DiskGiB = cmp.Or(pool.DiskGiB, old.DiskGiB)
		if pool.Replicas == nil && !pool.autoscales() {
			pool.Replicas, pool.MinReplicas, pool.MaxReplicas = old.Replicas, old.MinReplicas, old.MaxReplicas
		}
		// Pools are matched by name: the one that became the default pool stays it.
		if len(before) > 0 && pool.Name == before[0].Name {
			inherited = slices.Insert(inherited, 0, pool)
		} else {
			inherited = append(inherited, pool)
		}
	}
	return inherited
}

// WithDefaults fills what needs no service. The version, zones and billing account
// come from preflight, which sets the zones first because the counts follow them.
func (s Spec) WithDefaults() Spec {
	if s.Kind != KindRoleConfig {
		s.API.Visibility = s.apiVisibility()
		s.Ingress = s.defaultProfiles()
	}
	if s.Offering().OnAzure() {
		return s.withAzureDefaults()
	}
	if r := &s.Roles; r.MakesOperatorRoles() && s.Offering().STS {
		if r.MadeHere() {
			r.AccountPrefix, r.Path = cmp.Or(r.AccountPrefix, DefaultPrefix(s.Name)), cmp.Or(r.Path, "/")
		}
		r.OperatorPrefix = cmp.Or(r.OperatorPrefix, DefaultPrefix(s.Name))
		if r.PermissionsBoundary == NoBoundary {
			r.PermissionsBoundary = ""
		}
		r.OIDC.Type = cmp.Or(r.OIDC.Type, Managed)
	}
	if s.Kind == KindRoleConfig {
		return s
	}
	if s.OwnAccount() {
		s.AWS.MetadataTokens = cmp.Or(s.AWS.MetadataTokens, tokensRequired)
	}
	if GovCloud(s.Region) {
		s.FIPS = cmp.Or(s.FIPS, new(true))
	}
	s.IdentityProviders = slices.Clone(s.IdentityProviders)
	for i, p := range s.IdentityProviders {
		s.IdentityProviders[i] = p.withDefaults()
	}

	n := &s.Network
	if len(n.Subnets) == 0 {
		n.CIDR = cmp.Or(n.CIDR, defaultCIDR)
	}
	n.PodCIDR = cmp.Or(n.PodCIDR, defaultPodCIDR)
	n.ServiceCIDR = cmp.Or(n.ServiceCIDR, defaultServiceCIDR)
	n.HostPrefix = cmp.Or(n.HostPrefix, new(defaultHostPrefix))

	if s.Pools = slices.Clone(s.Pools); len(s.Pools) == 0 {
		s.Pools = []Pool{{Name: s.Offering().DefaultPool}}
	}
	for i := range s.Pools {
		pool := &s.Pools[i]
		pool.MachineType = cmp.Or(pool.MachineType, DefaultMachineType)
		switch zones := cmp.Or(len(pool.Zones), n.ZoneCount()); {
		case pool.Replicas != nil || pool.autoscales():
		case i == 0:
			pool.Replicas = new(s.MinWorkers(zones))
		default:
			pool.Replicas = new(max(2, zones))
		}
	}
	return s
}
