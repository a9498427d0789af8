package export

import (
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Subject is what an export describes.
type Subject struct {
	// Spec is resolved as far as is known. Offline it may lack what a service decides: the patch version,
	// the zones, the billing account, the subscription, the range of existing subnets, a count that
	// follows from their zones, and the path of classic roles. If it is to be made anew, it lacks ARO's
	// random domain and managed resource group too.
	Spec spec.Spec
	// Typed tells the user's own values from defaults.
	Typed spec.Spec
	// Run is the journal of what exists. It is nil if all is to be made anew.
	Run *state.Run
}

// Offline describes a valid spec to be made anew, and asks no service.
func Offline(typed spec.Spec) (Subject, error) {
	s := typed.WithDefaults()
	if s.Offering().CustomerPolicies {
		// Account roles that exist already bring their own.
		s.Roles.Path = typed.Roles.Path
	}
	for i, pool := range s.Pools {
		if s.Network.ZoneCount()+len(pool.Zones) == 0 && (i >= len(typed.Pools) || typed.Pools[i].Replicas == nil) {
			s.Pools[i].Replicas = nil
		}
	}
	if problems := spec.Validate(s); len(problems) > 0 {
		return Subject{}, problems
	}
	return Subject{Spec: s, Typed: typed}, nil
}

// FromScratch describes a spec that preflight has resolved, to be made anew.
func FromScratch(typed, resolved spec.Spec) Subject {
	if resolved.Offering().OnAzure() {
		// Random names are one run's alone, and Azure would refuse a second cluster with them.
		if typed.Domain == "" {
			resolved.Domain = ""
		}
		if typed.Azure.ManagedResourceGroup == "" {
			resolved.Azure.ManagedResourceGroup = ""
		}
	}
	return Subject{Spec: resolved, Typed: typed}
}

// Existing describes what a run has.
func Existing(run *state.Run) (Subject, error) {
	typed, resolved, err := flows.StoredSpecs(run)
	s := Subject{Spec: resolved, Typed: typed, Run: run}
	if s.Spec.Offering().OnAzure() && s.Spec.Version == "" {
		// ARO chose it after the spec was stored.
		s.Spec.Version = Find(s, azure.Cluster{}, nil).Out.Version
	}
	return s, err
}

// FirstPool is the pool that the service makes, or has made, along with the cluster. If the spec no longer
// has that one, or never had, its first stands in.
func (s Subject) FirstPool() spec.Pool {
	name := Find(s, ocm.Cluster{}, nil).In.FirstPoolName
	return s.Spec.Pools[max(slices.IndexFunc(s.Spec.Pools, func(pool spec.Pool) bool { return pool.Name == name }), 0)]
}

// RequiresIMDSv2 reports whether the user asked for IMDSv2. The resolved spec cannot tell, since that is also
// the default. Any other security setting that a format drops is off by default, so the resolved spec has it
// only if this spec or an earlier one of the run stated it.
func (s Subject) RequiresIMDSv2() bool { return s.Typed.AWS.MetadataTokens == "Required" }

// IngressKey is the path of a resolved profile. The implied default has no index, as the user's file does not list it.
func (s Subject) IngressKey(profile int) string {
	if profile >= len(s.Typed.Ingress) {
		return "ingress"
	}
	return fmt.Sprintf("ingress[%d]", profile)
}

// Unsettled says why the journal cannot vouch for what exists, or is empty. An export that
// took a resource for absent would make its twin.
func (s Subject) Unsettled() string {
	switch run := s.Run; {
	case run == nil || run.Ended(state.PhaseReady) || waitsForProfiles(run):
		return ""
	case run.Ended(state.PhaseDestroyed):
		return fmt.Sprintf("%s is destroyed, so there is nothing to take over", run.Name)
	default:
		return fmt.Sprintf("the %s of %s has not finished, so it is not sure what exists", run.Operation, run.Name)
	}
}

// waitsForProfiles reports whether all that a run lacks is ingress profiles and their records, as one
// that waits for a kubeconfig does. An export has those as YAML, which makes no twin.
func waitsForProfiles(run *state.Run) bool {
	return run.Operation == state.Apply && run.Ended(state.PhaseWaiting) && !slices.ContainsFunc(run.Steps, func(step state.Step) bool {
		// The groups are stored in journals, so they never change.
		n := run.Nodes[step.ID]
		return n.Stage != state.Done && step.Group != "Ingress profiles" && (step.Group != "DNS" || n.Live())
	})
}

// Resource is one that the run has made or stands on.
type Resource[In, Out any] struct {
	In  In
	Out Out
	// Exists is false for the zero Resource.
	Exists bool
	// Own says that the run would delete it. Any other is borrowed, or serves the whole account.
	Own bool
}

// Foreign reports whether it exists, and is not the run's to hand over.
func (r Resource[In, Out]) Foreign() bool { return r.Exists && !r.Own }

// All lists the subject's resources of a kind, in a stable order.
func All[In, Out any](s Subject, kind provision.Kind[In, Out]) []Resource[In, Out] {
	if s.Run == nil {
		return nil
	}
	var all []Resource[In, Out]
	for _, n := range s.Run.LiveNodes() {
		// What an earlier destroy or apply kept for someone else is no part of this spec.
		if in, out, ok := provision.Stored(n, kind); ok && n.Stage != state.Kept {
			all = append(all, Resource[In, Out]{In: in, Out: out, Exists: true, Own: n.Deletable()})
		}
	}
	return all
}

// Find gives the first of them whose inputs match, or the first of all for a nil match, or the zero Resource.
func Find[In, Out any](s Subject, kind provision.Kind[In, Out], match func(In) bool) Resource[In, Out] {
	all := All(s, kind)
	if i := slices.IndexFunc(all, func(r Resource[In, Out]) bool { return match == nil || match(r.In) }); i >= 0 {
		return all[i]
	}
	return Resource[In, Out]{}
}

// ByName is Find for many resources of a kind, since each Find reads the whole journal.
func ByName[In, Out any](s Subject, kind provision.Kind[In, Out], name func(In) string) map[string]Resource[In, Out] {
	named := map[string]Resource[In, Out]{}
	for _, r := range slices.Backward(All(s, kind)) {
		named[name(r.In)] = r
	}
	return named
}
