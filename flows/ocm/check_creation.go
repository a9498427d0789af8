package ocm

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// creating reports whether the cluster is yet to be requested. One whose reply was lost may exist.
func (f *preflight) creating() bool {
	return !f.established && !f.Run.Nodes[clusterNode(f.spec.Name)].Live()
}

// validateNew checks the spec of a cluster that the service is not known to have. One that may exist is not held to the rules of creation.
func (f *preflight) validateNew() spec.Problems {
	problems := spec.Validate(f.spec)
	if f.creating() && f.Adopting == provision.NotAdopting {
		return problems
	}
	settled := spec.CreationProblems(f.spec)
	return slices.DeleteFunc(problems, func(p spec.Problem) bool { return slices.Contains(settled, p) })
}

// validateAdded checks what an existing cluster is to gain.
func (f *preflight) validateAdded(s spec.Spec) spec.Problems {
	if f.Adopting != provision.NotAdopting {
		return nil
	}
	return spec.ValidateAdded(s, f.Before.Resolved)
}
