package export

import (
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Subject is what an export describes: something that exists, or something to create from scratch.
type Subject struct {
	// Spec is resolved as far as is known. Offline it may lack what a service decides: the patch version,
	// the zones, the billing account, the subscription, the range of existing subnets, a count that
	// follows from their zones, and the path of classic roles. For a new cluster, it also lacks ARO's
	// random domain and managed resource group.
	Spec spec.Spec
	// Typed distinguishes the user's own values from defaults.
	Typed spec.Spec
	// Run is the journal of what exists, or nil.
	Run *state.Run
	// Whole makes the Terraform module of a run with the key manual describe everything, and not only the other team's resources.
	Whole bool
}

// Offline describes a valid spec to create from scratch. It calls no service.
func Offline(typed spec.Spec) (Subject, error) {
	s := typed.WithDefaults()
	if s.Offering().CustomerPolicies {
		// The policies use the path of any account roles that already exist, so the default may be wrong.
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

// FromScratch describes a spec that preflight has resolved, to create from scratch.
func FromScratch(typed, resolved spec.Spec) Subject {
	// Random names belong to one run, and Azure would refuse a second cluster with them.
	if resolved.Offering().OnAzure() && typed.Domain == "" {
		resolved.Domain = ""
	}
	if typed.Azure.ManagedResourceGroup == "" {
		resolved.Azure.ManagedResourceGroup = ""
	}
	return Subject{Spec: resolved, Typed: typed}
}

// Existing describes the resources of a run.
func Existing(run *state.Run) (Subject, error) {
	typed, resolved, err := flows.StoredSpecs(run)
	s := Subject{Spec: resolved, Typed: typed, Run: run}
	if s.Spec.Offering().OnAzure() && s.Spec.Version == "" {
		// ARO chose the version after the spec was stored.
		s.Spec.Version = Find(s, azure.Cluster{}, nil).Out.Version
	}
	return s, err
}

// IsNew reports whether the export creates everything from scratch.
func (s Subject) IsNew() bool { return s.Run == nil }

// Outcome is the last sentence of a note about a setting that the format cannot express.
func (s Subject) Outcome(onNewCluster string) string {
	if s.IsNew() {
		return onNewCluster
	}
	return "The cluster keeps its current setting."
}

// FirstPool is the pool that the service creates together with the cluster, or the spec's first if the spec does not have that pool.
func (s Subject) FirstPool() spec.Pool {
	name := Find(s, ocm.Cluster{}, nil).In.FirstPoolName
	return s.Spec.Pools[max(slices.IndexFunc(s.Spec.Pools, func(pool spec.Pool) bool { return pool.Name == name }), 0)]
}

// PoolZones lists the zones that any pool names, sorted.
func (s Subject) PoolZones() (zones []string) {
	for _, pool := range s.Spec.Pools {
		zones = append(zones, pool.Zones...)
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

// RequiresIMDSv2 reports whether the user asked for IMDSv2. The resolved spec cannot tell, since that is also
// the default. Any other security setting that a format drops is off by default, so the resolved spec has it
// only if this spec or an earlier one of the run stated it.
func (s Subject) RequiresIMDSv2() bool { return s.Typed.AWS.MetadataTokens == "Required" }

// IngressKey is the path of a resolved profile. The implied default has no index, because the user's file does not list it.
func (s Subject) IngressKey(profile int) string {
	if profile >= len(s.Typed.Ingress) {
		return "ingress"
	}
	return fmt.Sprintf("ingress[%d]", profile)
}

// Unsettled says why the journal may not list everything that exists, or is empty. An export that
// missed a resource would create a duplicate.
func (s Subject) Unsettled() string {
	switch run := s.Run; {
	case run == nil || run.Ended(state.PhaseReady) || waitsForProfiles(run):
		return ""
	case run.Ended(state.PhaseDestroyed):
		return fmt.Sprintf("%s is destroyed, so there is nothing to take over", run.Name)
	default:
		return fmt.Sprintf("the %s of %s has not finished, so shiftwiz cannot tell which resources exist", run.Operation, run.Name)
	}
}

// waitsForProfiles reports whether a run lacks only ingress profiles and their records, as when it waits
// for a kubeconfig. Profiles are exported as YAML, and applying that creates no duplicate.
func waitsForProfiles(run *state.Run) bool {
	return run.Operation == state.Apply && run.Ended(state.PhaseWaiting) && !slices.ContainsFunc(run.Steps, func(step state.Step) bool {
		// The group names are stored in journals, so they never change.
		n := run.Nodes[step.ID]
		return n.Stage != state.Done && step.Group != "Ingress profiles" && (step.Group != "DNS" || n.Live())
	})
}
