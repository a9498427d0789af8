package rosa

import (
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// creating reports whether the cluster is yet to be requested. One whose reply was lost may exist.
func (f *preflight) creating() bool {
	return !f.established && !f.Run.Nodes[clusterNode(f.spec.Name)].Live()
}

// validateNew checks the spec of a cluster that the service is not known to have. What the run cannot change by now,
// it leaves for the service to refuse.
func (f *preflight) validateNew() spec.Problems {
	problems := spec.Validate(f.spec)
	settled := spec.CreationProblems(f.spec)
	if f.creating() && f.Adopting == provision.NotAdopting {
		// The run's VPC has the tags too, and keeps them.
		tagged := f.Run.Nodes["vpc/"+f.spec.Name].Live() && maps.Equal(f.spec.Tags, f.Before.Resolved.Tags)
		settled = slices.DeleteFunc(settled, func(p spec.Problem) bool { return !tagged || !strings.HasPrefix(p.Path, "tags") })
	}
	return slices.DeleteFunc(problems, func(p spec.Problem) bool { return slices.Contains(settled, p) })
}

// validateAdded checks what an existing cluster is to gain.
func (f *preflight) validateAdded(s spec.Spec) spec.Problems {
	if f.Adopting != provision.NotAdopting {
		return nil
	}
	return spec.ValidateAdded(s, f.Before.Resolved)
}
