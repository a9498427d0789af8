package ocm

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

const (
	minWorkers = 2
	maxWorkers = 500
	maxGroups  = 10

	labelName = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`
)

var (
	poolID     = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`)
	labelKey   = regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?` + labelName + `$`)
	labelValue = regexp.MustCompile(`^(` + labelName + `)?$`)
)

// admitNodes spreads a new cluster's workers over a pool in each private subnet.
func admitNodes(c *call, k *cluster) error {
	n, count := &k.Spec.Nodes, len(k.PrivateSubnets)
	var fewest, most int
	switch {
	case n.Compute != nil && n.Autoscale != nil:
		return invalid("Only one of 'nodes.compute' and 'nodes.autoscale_compute' may be given")
	case n.Autoscale != nil:
		fewest, most = n.Autoscale.Min, n.Autoscale.Max
	default:
		n.Compute = cmp.Or(n.Compute, new(max(minWorkers, count)))
		fewest, most = *n.Compute, *n.Compute
	}
	if fewest < minWorkers {
		return invalid("A hosted control plane cluster needs at least %d compute nodes, but %d were requested", minWorkers, fewest)
	}
	if fewest%count != 0 || most%count != 0 {
		return invalid("The number of compute nodes must be a multiple of the number of private subnets, which is %d", count)
	}
	n.MachineType = linkTo("MachineTypeLink", clustersAPI+"/machine_types", cmp.Or(n.MachineType.ID, defaultMachineType))
	n.RootVolume.AWS.Size = cmp.Or(n.RootVolume.AWS.Size, defaultDiskGiB)
	for i, subnet := range k.PrivateSubnets {
		spec := poolSpec{
			link: link{ID: "workers"}, Subnet: subnet, Labels: n.Labels, Replicas: new(fewest / count),
			AWS: awsPool{InstanceType: n.MachineType.ID, Groups: k.Spec.AWS.ComputeGroups, RootVolume: n.RootVolume.AWS, Tags: k.Spec.AWS.Tags},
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
	p := &nodePool{Spec: s, ScalingSince: c.Now}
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
	switch {
	case !aws.Offered(a.InstanceType, s.Zone):
		return invalid("Machine type '%s' is not supported in availability zone '%s'", a.InstanceType, s.Zone)
	case a.RootVolume.Size < 75 || a.RootVolume.Size > 16384:
		return invalid("Invalid root disk size: %d GiB. Must be between 75 GiB and 16384 GiB", a.RootVolume.Size)
	case len(a.Groups) > maxGroups:
		return invalid("A node pool can have at most %d additional security groups", maxGroups)
	}
	for i, id := range a.Groups {
		if !account.HasSecurityGroup(k.Spec.Region.ID, k.VPC, id) {
			return invalid("Security group '%s' doesn't exist in VPC '%s'", id, k.VPC)
		}
		if slices.Contains(a.Groups[:i], id) {
			return invalid("Security group '%s' is listed more than once", id)
		}
	}
	return cmp.Or(checkMetadataTokens(a.MetadataTokens), checkTags(a.Tags))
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
	if fewest, most := s.bounds(); fewest < 0 || most < fewest || s.Autoscaling != nil && most == 0 {
		return invalid("Replicas can't be negative, and an autoscaling maximum must be positive and not below the minimum")
	}
	room := maxWorkers
	for _, p := range k.Pools {
		_, most := p.Spec.bounds()
		if room -= most; room < 0 {
			return invalid("A hosted control plane cluster can have at most %d compute nodes", maxWorkers)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Labels)) {
		if !labelKey.MatchString(key) || !labelValue.MatchString(s.Labels[key]) {
			return invalid("Label '%s=%s' is not a valid Kubernetes label", key, s.Labels[key])
		}
	}
	for _, t := range s.Taints {
		if !labelKey.MatchString(t.Key) || !labelValue.MatchString(t.Value) ||
			!slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, t.Effect) {
			return invalid("Taint '%s=%s:%s' is not a valid Kubernetes taint", t.Key, t.Value, t.Effect)
		}
	}
	return nil
}
