package ocm

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

const (
	maxClassicWorkers = 249
	minClassicDiskGiB = 128
)

var machinePoolID = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,28}[a-z0-9])?$`)

// fewestWorkers returns the minimum number of workers on ROSA classic and OSD.
func (k *cluster) fewestWorkers() int {
	switch s := &k.Spec; {
	case s.CCS.Enabled && s.MultiAZ:
		return 3
	case s.CCS.Enabled:
		return minWorkers
	case s.MultiAZ:
		return 9
	}
	return 4
}

// admitClassicNodes puts a new cluster's workers in the default pool.
func admitClassicNodes(c *call, k *cluster) error {
	n := &k.Spec.Nodes
	if _, _, err := k.admitCompute(k.fewestWorkers(), k.fewestWorkers()); err != nil {
		return err
	}
	_, err := k.addMachinePool(c, machinePoolSpec{
		link: link{ID: defaultPool}, InstanceType: n.MachineType.ID, Replicas: n.Compute, Autoscaling: n.Autoscale,
		Labels: n.Labels, RootVolume: n.RootVolume, AWS: awsMachinePool{Groups: k.Spec.AWS.ComputeGroups},
	})
	return err
}

// addMachinePool checks a pool, fills in its defaults and adds it to the cluster.
func (k *cluster) addMachinePool(c *call, s machinePoolSpec) (*machinePool, error) {
	if !machinePoolID.MatchString(s.ID) {
		return nil, invalid("Machine pool id '%s' is not valid: it must match '%s'", s.ID, machinePoolID)
	}
	if _, err := k.machinePool(s.ID); err == nil {
		return nil, invalid("Machine pool with id '%s' already exists in cluster '%s'", s.ID, k.Spec.ID)
	}
	s.link = linkTo("MachinePool", k.Spec.Href+"/machine_pools", s.ID)
	s.RootVolume.AWS.Size = cmp.Or(s.RootVolume.AWS.Size, defaultDiskGiB)
	if err := k.placeMachinePool(c.account, &s); err != nil {
		return nil, err
	}
	for _, zone := range s.Zones {
		if err := checkOffered(s.InstanceType, zone); err != nil {
			return nil, err
		}
	}
	if ccsOnly(instanceType(s.InstanceType)) && !k.Spec.CCS.Enabled {
		return nil, invalid("Machine type '%s' is only supported for CCS clusters", s.InstanceType)
	}
	p := &machinePool{Spec: s, machineCount: machineCount{ScalingSince: c.Now}}
	k.MachinePools = append(k.MachinePools, p)
	return p, cmp.Or(checkDisk(s.RootVolume.AWS.Size, minClassicDiskGiB), k.checkGroups(c.account, s.AWS.Groups), checkTags(s.AWS.Tags),
		k.checkMachinePool(&s))
}

// placeMachinePool spreads a pool over the cluster's zones, unless it names one zone or subnet.
func (k *cluster) placeMachinePool(account *aws.Account, s *machinePoolSpec) error {
	all := k.Spec.Nodes.Zones
	for _, id := range s.Subnets {
		if !slices.Contains(k.PrivateSubnets, id) {
			return invalid("Subnet '%s' is not one of the cluster's private subnets", id)
		}
	}
	var zones, subnets []string
	for _, id := range k.PrivateSubnets {
		subnet, _ := account.Subnet(k.Spec.Region.ID, id) // The subnet cannot be deleted while the cluster exists.
		if slices.Contains(s.Subnets, id) || len(s.Subnets) == 0 && (len(s.Zones) == 0 || slices.Contains(s.Zones, subnet.Zone)) {
			zones, subnets = append(zones, subnet.Zone), append(subnets, id)
		}
	}
	if !k.hasOwnVPC() {
		zones = slices.DeleteFunc(slices.Clone(all), func(zone string) bool { return len(s.Zones) > 0 && !slices.Contains(s.Zones, zone) })
	}
	if len(s.Zones) > 0 && setDiffers(s.Zones, zones) || len(zones) != 1 && len(zones) != len(all) {
		return invalid("A machine pool must be in one of the availability zones %v or in all, and its subnets must be in the same", all)
	}
	s.Zones, s.Subnets = distinct(zones), subnets
	return nil
}

// checkMachinePool checks what a PATCH can set, on a pool that is in the cluster.
func (k *cluster) checkMachinePool(s *machinePoolSpec) error {
	if (s.Replicas == nil) == (s.Autoscaling == nil) {
		return invalid("Exactly one of 'replicas' and 'autoscaling' is required")
	}
	fewest, most := s.bounds()
	if err := checkBounds(fewest, most, s.Autoscaling != nil); err != nil {
		return err
	}
	if zones := len(s.Zones); fewest%zones != 0 || most%zones != 0 {
		return invalid("The number of compute nodes must be a multiple of the number of availability zones, which is %d", zones)
	}
	return cmp.Or(checkScheduling(s.Labels, s.Taints), k.checkCapacity())
}

// checkCapacity checks the limit on workers, and that at least one pool can run the cluster's own workloads.
func (k *cluster) checkCapacity() error {
	room, able := maxClassicWorkers, false
	for _, p := range k.MachinePools {
		fewest, most := p.Spec.bounds()
		if room -= most; room < 0 {
			return invalid("A %s cluster can have at most %d compute nodes", k.typeName(), maxClassicWorkers)
		}
		able = able || len(p.Spec.Taints) == 0 && fewest >= k.fewestWorkers()
	}
	if !able {
		return invalid("At least one machine pool must have no taints and at least %d replicas", k.fewestWorkers())
	}
	return nil
}
