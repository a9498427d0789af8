package ocm

import (
	"fmt"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Workers describes the machines and size of a pool.
type Workers struct {
	Size
	MachineType    string            `json:"machineType"`
	DiskGiB        int               `json:"diskGiB,omitzero"`
	Labels         map[string]string `json:"labels,omitempty"`
	Taints         []Taint           `json:"taints,omitempty"`
	SecurityGroups []string          `json:"securityGroups,omitempty"`
}

// poolKeys are the keys of Workers that can change in place.
var poolKeys = []string{"replicas", "minReplicas", "maxReplicas", "labels", "taints"}

// Size is a replica count, or an autoscaling range if MaxReplicas is above 0.
type Size struct {
	Replicas    int `json:"replicas,omitzero"`
	MinReplicas int `json:"minReplicas,omitzero"`
	MaxReplicas int `json:"maxReplicas,omitzero"`
}

func (s Size) autoscales() bool { return s.MaxReplicas > 0 }

// MinWorkers returns the replica count, or the autoscaling minimum.
func (s Size) MinWorkers() int { return max(s.Replicas, s.MinReplicas) }

// Taint is a Kubernetes taint.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitzero"`
	Effect string `json:"effect"`
}

func (w Workers) taints() []*cmv1.TaintBuilder {
	return slice.Map(w.Taints, func(t Taint) *cmv1.TaintBuilder { return cmv1.NewTaint().Key(t.Key).Value(t.Value).Effect(t.Effect) })
}

func (w Workers) rootVolume() *cmv1.RootVolumeBuilder {
	return cmv1.NewRootVolume().AWS(cmv1.NewAWSVolume().Size(w.DiskGiB))
}

// NodePoolOut is the output of every kind of pool.
type NodePoolOut struct {
	ID string `json:"id"`
	// Claimed lists the labels and taints that the spec has set, separated by spaces. They are cleared when they are removed
	// from the spec. Labels and taints that others have added are preserved.
	Claimed string `json:"claimed,omitzero"`
}

type (
	poolOp   = provision.Op[NodePoolOut]
	poolSeen = provision.Observation[NodePoolOut]
)

// compare returns the observation of a pool whose size, labels and taints should be those of want.
func (p LivePool) compare(op poolOp, want, before Workers) poolSeen {
	seen := poolSeen{Status: provision.Ready, Out: NodePoolOut{ID: p.ID}}
	if p.Size != want.Size {
		seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(p.Size, want.Size), "has a different size"
	}
	return p.metadata().drift(seen, want.metadata(), claimed(op, want, before))
}

// identify determines who owns a pool. The id proves nothing, because anyone can delete a pool and create another with the
// same id. Where the service supports tags, the run's pools have the run's tag. An untagged pool belongs to the run only
// if the journal says so and its immutable settings match.
func (p LivePool) identify(op poolOp, seen poolSeen, want LivePool, tagged bool) (poolSeen, error) {
	mismatch := p.immutableDiff(want)
	switch hasTag := p.Tags[provision.OwnerKey] != ""; {
	case op.Imported() && mismatch == "":
	case op.Imported():
		seen.Owner = provision.Other
	case hasTag && (tagged || op.OwnerOf(p.Tags) == provision.Other):
		seen.Owner = op.OwnerOf(p.Tags)
	case tagged, mismatch != "" && (op.Known != nil || op.Intent != nil):
		seen.Owner = provision.Other
	}
	switch {
	case mismatch == "" || op.Removing:
	case seen.Owner == provision.Us:
		return seen, &provision.Refusal{Reason: mismatch + ", which cannot change", Fix: "rename the pool in the spec to create a new pool"}
	default:
		seen.Status, seen.Detail, seen.Fields = provision.Drifted, mismatch, nil
	}
	return seen, nil
}

// immutableDiff describes how the pool's immutable settings differ, or returns "". It skips settings that the service does not return.
func (p LivePool) immutableDiff(want LivePool) string {
	var differences []string
	differ := func(key, have, want string) {
		if have != "" && want != "" && have != want {
			differences = append(differences, fmt.Sprintf("%s %s, not %s", key, have, want))
		}
	}
	list := func(values []string) string { return strings.Join(slice.Sorted(values), " ") }
	differ("machineType", p.MachineType, want.MachineType)
	if p.DiskGiB > 0 && want.DiskGiB > 0 {
		differ("diskGiB", fmt.Sprint(p.DiskGiB), fmt.Sprint(want.DiskGiB))
	}
	differ("securityGroups", list(p.SecurityGroups), list(want.SecurityGroups))
	differ("subnet", p.Subnet, want.Subnet)
	differ("zones", list(p.Zones), list(want.Zones))
	if len(differences) == 0 {
		return ""
	}
	return "has " + strings.Join(differences, ", and ")
}
