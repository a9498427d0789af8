package ocm

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

const (
	maxWorkers       = 500
	minHostedDiskGiB = 75
)

var poolID = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`)

// admitHostedNodes spreads a new cluster's workers over a pool in each private subnet.
func admitHostedNodes(c *call, k *cluster) error {
	n, count := &k.Spec.Nodes, len(k.PrivateSubnets)
	if len(n.Labels) > 0 {
		return invalid("Attribute 'nodes.compute_labels' is not supported for hosted control plane clusters")
	}
	fewest, most, err := k.admitCompute(minWorkers, max(minWorkers, count))
	if err != nil {
		return err
	}
	if fewest%count != 0 || most%count != 0 {
		return invalid("The number of compute nodes must be a multiple of the number of private subnets, which is %d", count)
	}
	for i, subnet := range k.PrivateSubnets {
		spec := poolSpec{
			link: link{ID: "workers"}, Subnet: subnet, Replicas: new(fewest / count),
			AWS: awsPool{InstanceType: n.MachineType.ID, Groups: k.Spec.AWS.ComputeGroups, RootVolume: n.RootVolume.AWS,
				Tags: k.Spec.AWS.Tags},
		}
		if count > 1 {
			spec.ID = fmt.Sprintf("workers-%d", i)
		}
		if n.Autoscale != nil {
			spec.Replicas, spec.Autoscaling = nil, &poolAutoscaling{Min: fewest / count, Max: most / count}
		}
		if _, err := k.addPool(c, spec); err != nil {
			return err
		}
	}
	return nil
}

// addPool checks a pool, fills in its defaults and adds it to the cluster.
func (k *cluster) addPool(c *call, s poolSpec) (*nodePool, error) {
	if !poolID.MatchString(s.ID) {
		return nil, invalid("Node pool id '%s' is not valid: it must match '%s'", s.ID, poolID)
	}
	if _, err := k.pool(s.ID); err == nil {
		return nil, invalid("Node pool with id '%s' already exists in cluster '%s'", s.ID, k.Spec.ID)
	}
	s.link = linkTo("NodePool", k.Spec.Href+"/node_pools", s.ID)
	s.AutoRepair = cmp.Or(s.AutoRepair, new(true))
	if err := k.placePool(c.account, &s); err != nil {
		return nil, err
	}
	p := &nodePool{Spec: s, machineCount: machineCount{ScalingSince: c.Now}}
	k.Pools = append(k.Pools, p)
	return p, cmp.Or(k.admitMachines(c.account, &p.Spec), k.admitPoolVersion(&p.Spec), k.checkChangeable(&p.Spec))
}

func (k *cluster) placePool(account *aws.Account, s *poolSpec) error {
	if s.Subnet == "" {
		if len(k.PrivateSubnets) > 1 {
			return invalid("Attribute 'subnet' is required, since the cluster has several private subnets")
		}
		s.Subnet = k.PrivateSubnets[0]
	}
	subnet, err := k.subnet(account, s.Subnet)
	switch {
	case err != nil:
		return err
	case subnet.Public:
		return invalid("Subnet '%s' is public, and a node pool needs a private one", s.Subnet)
	case s.Zone != "" && s.Zone != subnet.Zone:
		return invalid("Subnet '%s' is not in availability zone '%s'", s.Subnet, s.Zone)
	}
	s.Zone = subnet.Zone
	return nil
}

func (k *cluster) admitMachines(account *aws.Account, s *poolSpec) error {
	a := &s.AWS
	a.RootVolume.Size, a.MetadataTokens = cmp.Or(a.RootVolume.Size, defaultDiskGiB), cmp.Or(a.MetadataTokens, k.Spec.AWS.MetadataTokens)
	return cmp.Or(checkOffered(a.InstanceType, s.Zone), checkDisk(a.RootVolume.Size, minHostedDiskGiB), k.checkGroups(account, a.Groups),
		checkMetadataTokens(a.MetadataTokens), checkTags(a.Tags))
}

func (k *cluster) admitPoolVersion(s *poolSpec) error {
	id := cmp.Or(s.Version.ID, k.Spec.Version.ID)
	v, found := findVersion(id)
	if !found || !v.Enabled || !v.HCPEnabled || semver.MustParse(v.RawID).GreaterThan(semver.MustParse(k.Spec.Version.RawID)) {
		return invalid("Version '%s' doesn't exist, or is newer than the control plane's", id)
	}
	s.Version = versionRef{link: v.link, RawID: v.RawID}
	return nil
}

// checkChangeable checks what a PATCH can set, on a pool that is in the cluster.
func (k *cluster) checkChangeable(s *poolSpec) error {
	if (s.Replicas == nil) == (s.Autoscaling == nil) {
		return invalid("Exactly one of 'replicas' and 'autoscaling' is required")
	}
	fewest, most := s.bounds()
	if err := checkBounds(fewest, most, s.Autoscaling != nil); err != nil {
		return err
	}
	room := maxWorkers
	for _, p := range k.Pools {
		_, most := p.Spec.bounds()
		if room -= most; room < 0 {
			return invalid("A hosted control plane cluster can have at most %d compute nodes", maxWorkers)
		}
	}
	return checkScheduling(s.Labels, s.Taints)
}
