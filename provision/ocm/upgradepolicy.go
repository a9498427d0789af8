package ocm

import (
	"cmp"
	"context"
	"fmt"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// UpgradePolicy is a one-time or recurring upgrade that is scheduled in the service.
type UpgradePolicy struct {
	ID, Version string

	// schedule is the cron expression of a recurring policy.
	schedule string
	nextRun  time.Time
	state    cmv1.UpgradePolicyStateValue
	reason   string
}

// Failed reports whether the service has marked the upgrade as failed.
func (p UpgradePolicy) Failed() bool { return p.state == cmv1.UpgradePolicyStateValueFailed }

func (p UpgradePolicy) running() bool {
	return p.state == cmv1.UpgradePolicyStateValueStarted || p.state == cmv1.UpgradePolicyStateValueDelayed
}

func (p UpgradePolicy) String() string {
	switch {
	case p.schedule != "":
		return fmt.Sprintf("automatic upgrades at %q (policy %s)", p.schedule, p.ID)
	case p.Failed():
		return fmt.Sprintf("an upgrade to %s that failed (policy %s): %s", p.Version, p.ID, p.reason)
	default:
		at := p.nextRun.UTC().Format("2006-01-02 15:04 UTC")
		return fmt.Sprintf("an upgrade to %s at %s (policy %s, %s)", p.Version, at, p.ID, p.state)
	}
}

// sdkPolicy has the methods that the SDK's three policy types share.
type sdkPolicy interface {
	ID() string
	Version() string
	Schedule() string
	NextRun() time.Time
	UpgradeType() cmv1.UpgradeType
}

// openPolicies omits completed and cancelled policies, and those for add-ons and for the service's own patching.
func openPolicies[P sdkPolicy](secrets *provision.Redactor, listed []P, upgradeType cmv1.UpgradeType,
	stateOf func(P) (*cmv1.UpgradePolicyState, error),
) (open []UpgradePolicy, _ error) {
	for _, p := range listed {
		if p.UpgradeType() != upgradeType {
			continue
		}
		state, err := stateOf(p)
		if err != nil {
			return nil, err
		}
		if v := state.Value(); state != nil && v != cmv1.UpgradePolicyStateValueCompleted && v != cmv1.UpgradePolicyStateValueCancelled {
			open = append(open, UpgradePolicy{p.ID(), p.Version(), p.Schedule(), p.NextRun(), v, secrets.Quote(state.Description())})
		}
	}
	return open, nil
}

// ownState returns an empty state for a policy that has none yet.
func ownState[P interface {
	State() *cmv1.UpgradePolicyState
}](p P) (*cmv1.UpgradePolicyState, error) {
	return cmp.Or(p.State(), &cmv1.UpgradePolicyState{}), nil
}

func (k Upgrade) policies(ctx context.Context, in UpgradeIn) ([]UpgradePolicy, error) {
	cluster := k.cluster(in.Cluster)
	switch {
	case in.Pool != "":
		listed, err := listAll(ctx, cluster.NodePools().NodePool(in.Pool).UpgradePolicies().List())
		if err != nil {
			return nil, err
		}
		return openPolicies(k.vault.Redactor, listed, cmv1.UpgradeTypeNodePool, ownState)
	case k.product == HCP:
		listed, err := listAll(ctx, cluster.ControlPlane().UpgradePolicies().List())
		if err != nil {
			return nil, err
		}
		return openPolicies(k.vault.Redactor, listed, cmv1.UpgradeTypeControlPlane, ownState)
	}
	listed, err := listAll(ctx, cluster.UpgradePolicies().List())
	if err != nil {
		return nil, err
	}
	return openPolicies(k.vault.Redactor, listed, cmv1.UpgradeTypeOSD, func(p *cmv1.UpgradePolicy) (*cmv1.UpgradePolicyState, error) {
		reply, err := cluster.UpgradePolicies().UpgradePolicy(p.ID()).State().Get().SendContext(ctx)
		if provision.Is(err, provision.Missing) {
			// The policy ended after it was listed.
			return nil, nil
		}
		return reply.Body(), err
	})
}

// schedule adds a manual upgrade policy and returns its id. dryRun is only supported for clusters, not for pools.
func (k Upgrade) schedule(ctx context.Context, in UpgradeIn, at time.Time, dryRun bool) (string, error) {
	cluster := k.cluster(in.Cluster)
	switch {
	case in.Pool != "":
		reply, err := send(ctx, cluster.NodePools().NodePool(in.Pool).UpgradePolicies().Add(), cmv1.NewNodePoolUpgradePolicy().
			UpgradeType(cmv1.UpgradeTypeNodePool).NodePoolID(in.Pool).ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at))
		return reply.Body().ID(), err
	case k.product == HCP:
		request := cluster.ControlPlane().UpgradePolicies().Add()
		if dryRun {
			request.Parameter("dryRun", true)
		}
		reply, err := send(ctx, request, cmv1.NewControlPlaneUpgradePolicy().
			UpgradeType(cmv1.UpgradeTypeControlPlane).ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at))
		return reply.Body().ID(), err
	}
	request := cluster.UpgradePolicies().Add()
	if dryRun {
		request.Parameter("dryRun", true)
	}
	reply, err := send(ctx, request, cmv1.NewUpgradePolicy().
		UpgradeType(cmv1.UpgradeTypeOSD).ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at))
	return reply.Body().ID(), err
}
