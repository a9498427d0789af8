package ocm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const defaultPool = "worker"

// machinePool is the equivalent of a node pool on ROSA classic and OSD. It may span zones.
type machinePool struct {
	Spec machinePoolSpec
	machineCount
}

type machinePoolSpec struct {
	link
	InstanceType string            `json:"instance_type"`
	Replicas     *int              `json:"replicas,omitempty"`
	Autoscaling  *autoscaling      `json:"autoscaling,omitempty"`
	Labels       map[string]string `json:"labels,omitempty"`
	Taints       []taint           `json:"taints,omitempty"`
	Zones        []string          `json:"availability_zones"`
	Subnets      []string          `json:"subnets,omitempty"`
	RootVolume   rootVolume        `json:"root_volume"`
	AWS          awsMachinePool    `json:"aws,omitzero"`
}

type awsMachinePool struct {
	link
	Groups []string          `json:"additional_security_group_ids,omitempty"`
	Tags   map[string]string `json:"tags,omitempty"`
}

// bounds returns the minimum and maximum number of machines in a validated pool, over all its zones.
func (s *machinePoolSpec) bounds() (fewest, most int) {
	if s.Autoscaling != nil {
		return s.Autoscaling.Min, s.Autoscaling.Max
	}
	return *s.Replicas, *s.Replicas
}

func (p *machinePool) wanted() int { return p.nearest(p.Spec.bounds()) }

func (k *cluster) machinePool(id string) (*machinePool, error) {
	for _, p := range k.MachinePools {
		if p.Spec.ID == id {
			return p, nil
		}
	}
	return nil, notFound("Machine pool with id '%s' not found for cluster '%s'", id, k.Spec.ID)
}

func listMachinePools(c *call, k *cluster) (wire.Reply, error) {
	var pools []machinePoolSpec
	for _, p := range k.MachinePools {
		pools = append(pools, p.Spec)
	}
	return list(c, pools, "")
}

func getMachinePool(c *call, k *cluster) (wire.Reply, error) {
	p, err := k.machinePool(c.ids[1])
	if err != nil {
		return wire.Reply{}, err
	}
	return ok(p.Spec)
}

func createMachinePool(c *call, k *cluster) (wire.Reply, error) {
	spec, err := decode[machinePoolSpec](c)
	if err != nil {
		return wire.Reply{}, err
	}
	p, err := k.addMachinePool(c, spec)
	if err != nil {
		return wire.Reply{}, err
	}
	k.occupyFor(c.account, p)
	return created(p.Spec)
}

func updateMachinePool(c *call, k *cluster) (wire.Reply, error) {
	p, missing := k.machinePool(c.ids[1])
	in, err := decode[machinePoolSpec](c)
	if err := cmp.Or(missing, err); err != nil {
		return wire.Reply{}, err
	}
	s, before := &p.Spec, p.wanted()
	if name := s.fixedFieldChangedBy(in); name != "" {
		return wire.Reply{}, invalid("Attribute '%s' of machine pool '%s' can't be changed", name, s.ID)
	}
	if in.Replicas != nil || in.Autoscaling != nil {
		s.Replicas, s.Autoscaling = in.Replicas, in.Autoscaling
	}
	// An empty map or list clears the attribute. An omitted one leaves it unchanged.
	if in.Labels != nil {
		s.Labels = in.Labels
	}
	if in.Taints != nil {
		s.Taints = in.Taints
	}
	if err := k.checkMachinePool(s); err != nil {
		return wire.Reply{}, err
	}
	if p.wanted() != before {
		p.ScalingSince = c.Now
	}
	if n := &k.Spec.Nodes; s.ID == defaultPool {
		n.Compute, n.Autoscale, n.Labels = s.Replicas, s.Autoscaling, s.Labels
	}
	return ok(s)
}

func (s *machinePoolSpec) fixedFieldChangedBy(in machinePoolSpec) string {
	switch {
	case differs(in.ID, s.ID):
		return "id"
	case differs(in.InstanceType, s.InstanceType):
		return "instance_type"
	case setDiffers(in.Zones, s.Zones):
		return "availability_zones"
	case setDiffers(in.Subnets, s.Subnets):
		return "subnets"
	case in.RootVolume != rootVolume{} && in.RootVolume != s.RootVolume:
		return "root_volume"
	case setDiffers(in.AWS.Groups, s.AWS.Groups):
		return "aws.additional_security_group_ids"
	case in.AWS.Tags != nil && !maps.Equal(in.AWS.Tags, s.AWS.Tags):
		return "aws.tags"
	}
	return ""
}

func deleteMachinePool(c *call, k *cluster) (wire.Reply, error) {
	p, err := k.machinePool(c.ids[1])
	if err != nil {
		return wire.Reply{}, err
	}
	k.MachinePools = slices.DeleteFunc(k.MachinePools, func(other *machinePool) bool { return other == p })
	if err := k.checkCapacity(); err != nil {
		return wire.Reply{}, err
	}
	c.account.RemoveInterfaces(k.Spec.Region.ID, k.ownerOf(p.Spec.ID))
	return noContent()
}
