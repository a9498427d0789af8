package ocm

import (
	"cmp"
	"context"
	"fmt"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// UpgradePolicy is an upgrade that the service has been told to make, once or on a schedule.
type UpgradePolicy struct {
	ID, Version string

	// schedule is the cron expression of an automatic one.
	schedule string
	nextRun  time.Time
	state    cmv1.UpgradePolicyStateValue
	why      string
}

// Failed reports whether the service has given up on it.
func (p UpgradePolicy) Failed() bool { return p.state == cmv1.UpgradePolicyStateValueFailed }

func (p UpgradePolicy) running() bool {
	return p.state == cmv1.UpgradePolicyStateValueStarted || p.state == cmv1.UpgradePolicyStateValueDelayed
}

func (p UpgradePolicy) String() string {
	switch {
	case p.schedule != "":
		return fmt.Sprintf("automatic upgrades at %q (policy %s)", p.schedule, p.ID)
	case p.Failed():
		return fmt.Sprintf("an upgrade to %s that failed (policy %s): %s", p.Version, p.ID, p.why)
	default:
		at := p.nextRun.UTC().Format("2006-01-02 15:04 UTC")
		return fmt.Sprintf("an upgrade to %s at %s (policy %s, %s)", p.Version, at, p.ID, p.state)
	}
}

// sdkPolicy is what the SDK's three types of policy share.
type sdkPolicy interface {
	ID() string
	Version() string
	Schedule() string
	NextRun() time.Time
	UpgradeType() cmv1.UpgradeType
}

// openPolicies leaves out those of add-ons and of the service's own patching, and those that are over.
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

// ownState gives a policy that has none yet an empty one.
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
			// It has ended since it was listed.
			return nil, nil
		}
		return reply.Body(), err
	})
}

// schedule adds a manual policy, and gives its id. A dry run is for a cluster, and not for a pool.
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
