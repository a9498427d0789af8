package ocm

import (
	"context"
	"fmt"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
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
}

// policies omits completed and cancelled policies, and those for add-ons and for the service's own patching.
func (c *Client) policies(ctx context.Context, in UpgradeIn) (open []UpgradePolicy, _ error) {
	add := func(p sdkPolicy, state *cmv1.UpgradePolicyState) {
		if v := state.Value(); v != cmv1.UpgradePolicyStateValueCompleted && v != cmv1.UpgradePolicyStateValueCancelled {
			open = append(open, UpgradePolicy{p.ID(), p.Version(), p.Schedule(), p.NextRun(), v, c.vault.Quote(state.Description())})
		}
	}
	cluster := c.cluster(in.Cluster)
	switch {
	case in.Pool != "":
		listed, err := listAll(ctx, cluster.NodePools().NodePool(in.Pool).UpgradePolicies().List())
		for _, p := range listed {
			if p.UpgradeType() == cmv1.UpgradeTypeNodePool {
				add(p, p.State())
			}
		}
		return open, err
	case c.product == HCP:
		listed, err := listAll(ctx, cluster.ControlPlane().UpgradePolicies().List())
		for _, p := range listed {
			if p.UpgradeType() == cmv1.UpgradeTypeControlPlane {
				add(p, p.State())
			}
		}
		return open, err
	}
	listed, err := listAll(ctx, cluster.UpgradePolicies().List())
	for _, p := range listed {
		if p.UpgradeType() != cmv1.UpgradeTypeOSD {
			continue
		}
		state, err := get(ctx, cluster.UpgradePolicies().UpgradePolicy(p.ID()).State().Get())
		if unlessMissing(err) != nil {
			return nil, err
		}
		// A policy has no state if it ended after it was listed.
		if state != nil {
			add(p, state)
		}
	}
	return open, err
}

// schedule adds a manual upgrade policy and returns its id. dryRun is only supported for clusters, not for pools.
func (c *Client) schedule(ctx context.Context, in UpgradeIn, at time.Time, dryRun bool) (string, error) {
	cluster := c.cluster(in.Cluster)
	switch {
	case in.Pool != "":
		reply, err := send(ctx, cluster.NodePools().NodePool(in.Pool).UpgradePolicies().Add(), cmv1.NewNodePoolUpgradePolicy().
			UpgradeType(cmv1.UpgradeTypeNodePool).NodePoolID(in.Pool).ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at))
		return reply.Body().ID(), err
	case c.product == HCP:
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
