package ocm

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

func admitCIDRs(_ *call, k *cluster) error {
	n, d := &k.Spec.Network, defaultNetwork
	*n = network{
		cmp.Or(n.Type, d.Type), cmp.Or(n.MachineCIDR, d.MachineCIDR), cmp.Or(n.ServiceCIDR, d.ServiceCIDR),
		cmp.Or(n.PodCIDR, d.PodCIDR), cmp.Or(n.HostPrefix, d.HostPrefix),
	}
	if n.Type != d.Type && (n.Type != "Other" || !k.hosted()) {
		return invalid("Network type '%s' is not supported for %s clusters", n.Type, k.typeName())
	}
	if n.HostPrefix < 23 || n.HostPrefix > 26 {
		return invalid("Host prefix %d is not valid: it must be between 23 and 26", n.HostPrefix)
	}
	// The pod range must be large enough for 32 nodes.
	const nodeBits = 5
	smallestMachineBlock := 25
	if k.Spec.MultiAZ {
		smallestMachineBlock = 24
	}
	var blocks []netip.Prefix
	for _, each := range []struct {
		name, value       string
		shortest, longest int
	}{
		{"Machine", n.MachineCIDR, 16, smallestMachineBlock},
		{"Service", n.ServiceCIDR, 1, 24},
		{"Pod", n.PodCIDR, 1, min(21, n.HostPrefix-nodeBits)},
	} {
		block, err := netip.ParsePrefix(each.value)
		if err != nil || !block.Addr().Is4() || block != block.Masked() {
			return invalid("%s CIDR '%s' is not a valid IPv4 block", each.name, each.value)
		}
		if block.Bits() < each.shortest || block.Bits() > each.longest {
			return invalid("%s CIDR '%s' must have a prefix length between %d and %d", each.name, each.value, each.shortest, each.longest)
		}
		if i := slices.IndexFunc(blocks, block.Overlaps); i >= 0 {
			return invalid("%s CIDR '%s' overlaps with '%s'", each.name, each.value, blocks[i])
		}
		blocks = append(blocks, block)
	}
	return nil
}

// subnet returns a subnet that the cluster can use.
func (k *cluster) subnet(account *aws.Account, id string) (aws.Subnet, error) {
	s, found := account.Subnet(k.Spec.Region.ID, id)
	switch {
	case !found:
		return s, invalid("Failed to find subnet with ID '%s' in region '%s'", id, k.Spec.Region.ID)
	case k.VPC != "" && s.VPC != k.VPC:
		return s, invalid("All subnets must belong to the same VPC: '%s' is in '%s', not '%s'", id, s.VPC, k.VPC)
	case !aws.Within(s.CIDR, netip.MustParsePrefix(k.Spec.Network.MachineCIDR)):
		return s, invalid("Subnet '%s' has CIDR '%s', which is outside the machine CIDR '%s'", id, s.CIDR, k.Spec.Network.MachineCIDR)
	case !s.DNS:
		return s, invalid("VPC '%s' must have both enableDnsSupport and enableDnsHostnames set", s.VPC)
	}
	return s, nil
}

func admitSubnets(c *call, k *cluster) error {
	if !k.hosted() && !k.hasOwnVPC() {
		return admitInstallerZones(c, k)
	}
	var zones, publicZones []string
	for i, id := range k.Spec.AWS.SubnetIDs {
		s, err := k.subnet(c.account, id)
		switch {
		case err != nil:
			return err
		case slices.Contains(k.Spec.AWS.SubnetIDs[:i], id):
			return invalid("Subnet '%s' is listed more than once", id)
		case s.Local:
			return invalid("Subnet '%s' is in a Local Zone, where a cluster can't be installed", id)
		case s.Public:
			publicZones = append(publicZones, s.Zone)
		default:
			k.PrivateSubnets, zones = append(k.PrivateSubnets, id), append(zones, s.Zone)
		}
		k.VPC = s.VPC
	}
	err := cmp.Or(k.checkHostedSubnets(), k.checkBalancerTags(c.account))
	if !k.hosted() {
		err = k.checkClassicSubnets(zones, publicZones)
	}
	if err != nil {
		return err
	}
	if len(k.Spec.Nodes.Zones) > 0 && !slices.Equal(distinct(k.Spec.Nodes.Zones), distinct(zones)) {
		return invalid("Availability zones %v don't match those of the private subnets, %v", k.Spec.Nodes.Zones, distinct(zones))
	}
	k.Spec.Nodes.Zones = distinct(zones)
	return nil
}

// checkBalancerTags requires a subnet that is tagged for a hosted cluster's load balancers.
func (k *cluster) checkBalancerTags(account *aws.Account) error {
	public, reach, tag := false, "private", "kubernetes.io/role/internal-elb"
	if k.hasPublicSubnet() {
		public, reach, tag = true, "public", "kubernetes.io/role/elb"
	}
	for _, s := range k.givenSubnets(account) {
		if value, tagged := s.Tags[tag]; tagged && s.Public == public && (value == "" || value == "1") {
			return nil
		}
	}
	return invalid("The VPC needs to contain a %s subnet with the tag '%s'", reach, tag)
}

func (k *cluster) hasOwnVPC() bool { return len(k.Spec.AWS.SubnetIDs) > 0 }

// hasPublicSubnet is always true for a VPC that the installer creates.
func (k *cluster) hasPublicSubnet() bool {
	return !k.hasOwnVPC() || len(k.Spec.AWS.SubnetIDs) > len(k.PrivateSubnets)
}

// hasEgress reports whether machines in a subnet can reach the internet, directly or through a proxy.
func (k *cluster) hasEgress(account *aws.Account, subnetID string) bool {
	s, _ := account.Subnet(k.Spec.Region.ID, subnetID)
	return s.Egress || k.proxy().HTTP+k.proxy().HTTPS != ""
}

// occupy adds a network interface to a subnet, which prevents the subnet from being deleted.
func (k *cluster) occupy(account *aws.Account, owner, subnetID string, groups []string) {
	account.PlaceInterface(k.Spec.Region.ID, owner, subnetID, groups,
		map[string]string{"red-hat-managed": "true", "api.openshift.com/id": k.Spec.ID, "api.openshift.com/name": k.Spec.Name})
}

func (k *cluster) ownerOf(poolID string) string { return k.Spec.ID + "-" + poolID }

func (k *cluster) occupyFor(account *aws.Account, p *machinePool) {
	for _, subnet := range p.Spec.Subnets {
		k.occupy(account, k.ownerOf(p.Spec.ID), subnet, p.Spec.AWS.Groups)
	}
}

func (k *cluster) vacate(account *aws.Account) {
	account.RemoveInterfaces(k.Spec.Region.ID, k.Spec.ID)
	for _, p := range k.Pools {
		account.RemoveInterfaces(k.Spec.Region.ID, k.ownerOf(p.Spec.ID))
	}
	for _, p := range k.MachinePools {
		account.RemoveInterfaces(k.Spec.Region.ID, k.ownerOf(p.Spec.ID))
	}
}
