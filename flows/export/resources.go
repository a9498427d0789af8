package export

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Resource is one that a run has created or uses.
type Resource[In, Out any] struct {
	In     In
	Out    Out
	Exists bool
	// Own means that the export manages the resource: the subject is new, or the run would delete the resource.
	// Any other is someone else's, or serves the whole account.
	Own bool
}

// Foreign reports whether the resource exists, and must not be handed over.
func (r Resource[In, Out]) Foreign() bool { return r.Exists && !r.Own }

// All lists the subject's resources of a kind, in a stable order.
func All[In, Out any](s Subject, kind provision.Kind[In, Out]) (all []Resource[In, Out]) {
	if s.IsNew() {
		return nil
	}
	for _, n := range s.Run.LiveNodes() {
		// A resource that an earlier destroy or apply kept for someone else is not part of this spec.
		if in, out, ok := provision.Stored(n, kind); ok && n.Stage != state.Kept {
			all = append(all, Resource[In, Out]{In: in, Out: out, Exists: true, Own: n.Deletable()})
		}
	}
	return all
}

// Find returns the first resource whose inputs match, or one that does not exist. A nil match accepts any.
func Find[In, Out any](s Subject, kind provision.Kind[In, Out], match func(In) bool) Resource[In, Out] {
	for _, r := range All(s, kind) {
		if match == nil || match(r.In) {
			return r
		}
	}
	return Resource[In, Out]{Own: s.IsNew()}
}

// ByName indexes the existing resources of a kind. Use it for many lookups, because each Find reads the whole journal.
func ByName[In, Out any](s Subject, kind provision.Kind[In, Out], name func(In) string) map[string]Resource[In, Out] {
	named := map[string]Resource[In, Out]{}
	for _, r := range slices.Backward(All(s, kind)) {
		named[name(r.In)] = r
	}
	return named
}

// RolesOf returns the roles that a cluster was created with, as a spec would name them.
func RolesOf(in ocm.ClusterIn) spec.ExistingRoles {
	roles := spec.ExistingRoles{InstallerRoleARN: in.InstallerRole, SupportRoleARN: in.SupportRole, WorkerRoleARN: in.WorkerRole,
		ControlPlaneRoleARN: in.ControlPlaneRole, OIDCID: in.OIDCID, ExternalID: in.ExternalID}
	for _, role := range in.OperatorRoles {
		roles.OperatorRoles = append(roles.OperatorRoles, spec.OperatorRole(role))
	}
	return roles
}
