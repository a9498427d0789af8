package ocm

import "slices"

const multiAZZones = 3

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

func (k *cluster) zoneCount() int {
	if k.Spec.MultiAZ {
		return multiAZZones
	}
	return 1
}

// admitInstallerZones chooses and checks the zones of a cluster whose VPC the installer creates.
func admitInstallerZones(c *call, k *cluster) error {
	region, _ := c.account.Region(k.Spec.Region.ID) // The region has been admitted.
	n := &k.Spec.Nodes
	if len(n.Zones) == 0 {
		n.Zones = region.Zones()[:k.zoneCount()]
	}
	if k.Spec.AWS.PrivateLink {
		return invalid("A PrivateLink cluster needs 'aws.subnet_ids'")
	}
	if len(n.Zones) != k.zoneCount() || len(distinct(n.Zones)) != k.zoneCount() {
		return invalid("A cluster whose 'multi_az' is %t needs %d distinct availability zones, not %v", k.Spec.MultiAZ,
			k.zoneCount(), n.Zones)
	}
	for _, zone := range n.Zones {
		if !slices.Contains(region.Zones(), zone) {
			return invalid("Availability zone '%s' doesn't exist in region '%s'", zone, region.Name)
		}
	}
	return nil
}

// checkClassicSubnets checks the layout of the subnets, given the zone of each private and each public subnet.
func (k *cluster) checkClassicSubnets(private, public []string) error {
	zones := k.zoneCount()
	spread := len(private) == zones && len(distinct(private)) == zones
	switch {
	case k.Spec.AWS.PrivateLink && len(public) > 0:
		return invalid("A PrivateLink cluster must have only private subnets")
	case k.Spec.AWS.PrivateLink && !spread:
		return invalid("A PrivateLink cluster whose 'multi_az' is %t needs %d private subnets, one in each availability zone",
			k.Spec.MultiAZ, zones)
	case k.Spec.AWS.PrivateLink && k.Ingress.Listening == external:
		return invalid("A public ingress needs a public subnet, and a PrivateLink cluster has none")
	case !k.Spec.AWS.PrivateLink && (!spread || len(public) != zones || !slices.Equal(distinct(private), distinct(public))):
		return invalid("A cluster whose 'multi_az' is %t needs %d subnets: a private and a public subnet in each availability zone",
			k.Spec.MultiAZ, 2*zones)
	}
	return nil
}

func (k *cluster) checkHostedSubnets() error {
	private := k.Spec.API.Listening == internal && k.Ingress.Listening == internal
	switch {
	case len(k.PrivateSubnets) == 0:
		return invalid("Attribute 'aws.subnet_ids' must have at least one private subnet for hosted control plane clusters")
	case private && k.hasPublicSubnet():
		return invalid("A cluster with a private API and a private ingress must have only private subnets")
	case !private && !k.hasPublicSubnet():
		return invalid("A cluster with a public API or a public ingress must have at least one public subnet")
	}
	return nil
}
