package spec

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

// spelled gives the values that Azure takes in any letter case their usual one.
func (s Spec) spelled() Spec {
	a := &s.Azure
	s.Region = AzureRegion(s.Region)
	for _, value := range []*string{&a.Subscription, &a.ManagedResourceGroup, &a.ServicePrincipal.ClientID, &a.DNSZone.Name, &a.DNSZone.Subscription} {
		*value = strings.ToLower(*value)
	}
	for _, id := range []*string{&a.ControlPlaneSubnet, &a.WorkerSubnet, &a.RouteTable, &a.DiskEncryptionSet} {
		*id = usualID(*id)
	}
	a.ControlPlaneMachineType = cmp.Or(FindAzureSize(a.ControlPlaneMachineType).Name, a.ControlPlaneMachineType)
	s.Pools = slices.Clone(s.Pools)
	for i, pool := range s.Pools {
		s.Pools[i].MachineType = cmp.Or(FindAzureSize(pool.MachineType).Name, pool.MachineType)
	}
	return s
}

func (a Azure) inherit(before Azure) Azure {
	for value, old := range map[*string]string{
		&a.Subscription: before.Subscription, &a.ResourceGroup: before.ResourceGroup, &a.ManagedResourceGroup: before.ManagedResourceGroup,
		&a.ControlPlaneMachineType: before.ControlPlaneMachineType, &a.ControlPlaneSubnet: before.ControlPlaneSubnet,
		&a.WorkerSubnet: before.WorkerSubnet, &a.RouteTable: before.RouteTable, &a.DiskEncryptionSet: before.DiskEncryptionSet,
	} {
		// Azure's names and ids ignore letter case, so another spelling is no change.
		if *value == "" || strings.EqualFold(*value, old) {
			*value = old
		}
	}
	if strings.EqualFold(a.DNSZone.ResourceGroup, before.DNSZone.ResourceGroup) {
		a.DNSZone.ResourceGroup = before.DNSZone.ResourceGroup
	}
	a.Cloud = cmp.Or(a.Cloud, before.Cloud)
	a.OutboundType = cmp.Or(a.OutboundType, before.OutboundType)
	a.PreconfiguredNSG = cmp.Or(a.PreconfiguredNSG, before.PreconfiguredNSG)
	a.EncryptionAtHost = cmp.Or(a.EncryptionAtHost, before.EncryptionAtHost)
	a.PullSecret = cmp.Or(a.PullSecret, before.PullSecret)
	a.ServicePrincipal = cmp.Or(a.ServicePrincipal, before.ServicePrincipal)
	return a
}

// cloudOf is the cloud that has the region.
func cloudOf(region string) AzureCloud {
	if region = AzureRegion(region); strings.HasPrefix(region, "usgov") || strings.HasPrefix(region, "usdod") {
		return AzureUSGovernment
	}
	return AzurePublic
}

// makesVnet reports whether no subnet names an existing vnet.
func (a Azure) makesVnet() bool {
	return !IsAzureID(a.ControlPlaneSubnet) && !IsAzureID(a.WorkerSubnet)
}

// withAzureDefaults leaves the subscription, version, domain and managed resource group to preflight.
func (s Spec) withAzureDefaults() Spec {
	s = s.spelled()
	a, n := &s.Azure, &s.Network
	a.Cloud = cmp.Or(a.Cloud, cloudOf(s.Region))
	a.ResourceGroup = cmp.Or(a.ResourceGroup, s.defaultResourceGroup())
	a.ControlPlaneMachineType = cmp.Or(a.ControlPlaneMachineType, DefaultControlPlaneSize)
	a.OutboundType = cmp.Or(a.OutboundType, LoadBalancer)
	n.PodCIDR = cmp.Or(n.PodCIDR, defaultPodCIDR)
	n.ServiceCIDR = cmp.Or(n.ServiceCIDR, defaultServiceCIDR)
	if a.makesVnet() {
		n.CIDR = cmp.Or(n.CIDR, defaultCIDR)
		a.ControlPlaneSubnet = cmp.Or(a.ControlPlaneSubnet, freeSubnet(n.CIDR, a.WorkerSubnet))
		a.WorkerSubnet = cmp.Or(a.WorkerSubnet, freeSubnet(n.CIDR, a.ControlPlaneSubnet))
	}
	if len(s.Pools) == 0 {
		s.Pools = []Pool{{Name: s.Offering().DefaultPool}}
	}
	pool := &s.Pools[0]
	pool.MachineType = cmp.Or(pool.MachineType, DefaultWorkerSize)
	pool.Replicas = cmp.Or(pool.Replicas, new(3))
	pool.DiskGiB = cmp.Or(pool.DiskGiB, new(leastAzureDisk))
	return s
}

// freeSubnet is the first /23 of a vnet, or half of a smaller one, that is clear of the other subnet.
// It is empty if there is none.
func freeSubnet(vnet, other string) string {
	space, err := netip.ParsePrefix(vnet)
	if err != nil || !space.Addr().Is4() || space.Bits() >= smallestAzureSubnet {
		return ""
	}
	taken, _ := netip.ParsePrefix(other)
	bits := max(23, space.Bits()+1)
	for at := space.Masked().Addr(); space.Contains(at); {
		subnet := netip.PrefixFrom(at, bits)
		if !subnet.Overlaps(taken) {
			return subnet.String()
		}
		if taken.Bits() < bits {
			subnet = taken.Masked()
		}
		at = lastAddress(subnet).Next()
	}
	return ""
}

func lastAddress(p netip.Prefix) netip.Addr {
	bytes := p.Addr().As4()
	for bit := p.Bits(); bit < 32; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	return netip.AddrFrom4(bytes)
}
