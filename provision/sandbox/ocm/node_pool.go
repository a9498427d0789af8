package ocm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type nodePool struct {
	Spec poolSpec
	machineCount
	Upgrade *upgrade `json:",omitempty"`
}

type poolSpec struct {
	link
	Subnet      string            `json:"subnet"`
	Zone        string            `json:"availability_zone"`
	AutoRepair  *bool             `json:"auto_repair"`
	Replicas    *int              `json:"replicas,omitempty"`
	Autoscaling *poolAutoscaling  `json:"autoscaling,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Taints      []taint           `json:"taints,omitempty"`
	Version     versionRef        `json:"version"`
	AWS         awsPool           `json:"aws_node_pool"`
}

// poolAutoscaling has singular JSON names, unlike the autoscaling of a cluster.
type poolAutoscaling struct {
	link
	Min int `json:"min_replica"`
	Max int `json:"max_replica"`
}

type taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

type awsPool struct {
	link
	InstanceType   string            `json:"instance_type"`
	Groups         []string          `json:"additional_security_group_ids,omitempty"`
	RootVolume     volume            `json:"root_volume"`
	MetadataTokens string            `json:"ec2_metadata_http_tokens"`
	Tags           map[string]string `json:"tags,omitempty"`
}

type poolStatus struct {
	CurrentReplicas int    `json:"current_replicas"`
	Message         string `json:"message,omitempty"`
}

type poolOutput struct {
	poolSpec
	Status poolStatus `json:"status"`
}

// bounds returns the minimum and maximum number of machines in a validated pool.
func (s *poolSpec) bounds() (fewest, most int) {
	if s.Autoscaling != nil {
		return s.Autoscaling.Min, s.Autoscaling.Max
	}
	return *s.Replicas, *s.Replicas
}

func (p *nodePool) wanted() int { return p.nearest(p.Spec.bounds()) }

func (k *cluster) poolOutput(p *nodePool) poolOutput {
	out := poolOutput{p.Spec, poolStatus{CurrentReplicas: p.Current}}
	out.Version.AvailableUpgrades = k.poolUpgradable(p).availableUpgrades()
	if p.Current != p.wanted() {
		out.Status.Message = fmt.Sprintf("%d of %d machines are ready", p.Current, p.wanted())
	}
	return out
}

func (k *cluster) pool(id string) (*nodePool, error) {
	for _, p := range k.Pools {
		if p.Spec.ID == id {
			return p, nil
		}
	}
	return nil, notFound("Node pool with id '%s' not found for cluster '%s'", id, k.Spec.ID)
}

func listNodePools(c *call, k *cluster) (wire.Reply, error) {
	var pools []poolOutput
	for _, p := range k.Pools {
		pools = append(pools, k.poolOutput(p))
	}
	return list(c, pools, "id subnet availability_zone aws_node_pool.instance_type")
}

func getNodePool(c *call, k *cluster) (wire.Reply, error) {
	p, err := k.pool(c.ids[1])
	if err != nil {
		return wire.Reply{}, err
	}
	return ok(k.poolOutput(p))
}

func createNodePool(c *call, k *cluster) (wire.Reply, error) {
	spec, err := decode[poolSpec](c)
	if err != nil {
		return wire.Reply{}, err
	}
	p, err := k.addPool(c, spec)
	if err != nil {
		return wire.Reply{}, err
	}
	k.occupy(c.account, k.ownerOf(p.Spec.ID), p.Spec.Subnet, p.Spec.AWS.Groups)
	return created(k.poolOutput(p))
}

func updateNodePool(c *call, k *cluster) (wire.Reply, error) {
	p, missing := k.pool(c.ids[1])
	in, err := decode[poolSpec](c)
	if err := cmp.Or(missing, err); err != nil {
		return wire.Reply{}, err
	}
	s, before := &p.Spec, p.wanted()
	if name := s.fixedFieldChangedBy(in); name != "" {
		return wire.Reply{}, invalid("Attribute '%s' of node pool '%s' can't be changed", name, s.ID)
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
	s.AutoRepair = cmp.Or(in.AutoRepair, s.AutoRepair)
	if err := k.checkChangeable(s); err != nil {
		return wire.Reply{}, err
	}
	if p.wanted() != before {
		p.ScalingSince = c.Now
	}
	return ok(k.poolOutput(p))
}

func (s *poolSpec) fixedFieldChangedBy(in poolSpec) string {
	switch {
	case differs(in.ID, s.ID):
		return "id"
	case differs(in.Subnet, s.Subnet):
		return "subnet"
	case differs(in.Zone, s.Zone):
		return "availability_zone"
	case differs(in.Version.ID, s.Version.ID):
		return "version"
	case differs(in.AWS.InstanceType, s.AWS.InstanceType):
		return "aws_node_pool.instance_type"
	case differs(in.AWS.MetadataTokens, s.AWS.MetadataTokens):
		return "aws_node_pool.ec2_metadata_http_tokens"
	case in.AWS.RootVolume != volume{} && in.AWS.RootVolume != s.AWS.RootVolume:
		return "aws_node_pool.root_volume"
	case setDiffers(in.AWS.Groups, s.AWS.Groups):
		return "aws_node_pool.additional_security_group_ids"
	case in.AWS.Tags != nil && !maps.Equal(in.AWS.Tags, s.AWS.Tags):
		return "aws_node_pool.tags"
	}
	return ""
}

func deleteNodePool(c *call, k *cluster) (wire.Reply, error) {
	p, err := k.pool(c.ids[1])
	if err != nil {
		return wire.Reply{}, err
	}
	if len(k.Pools) == 1 {
		return wire.Reply{}, invalid("The last node pool can not be deleted from a cluster")
	}
	c.account.RemoveInterfaces(k.Spec.Region.ID, k.ownerOf(p.Spec.ID))
	k.Pools = slices.DeleteFunc(k.Pools, func(other *nodePool) bool { return other == p })
	return noContent()
}
