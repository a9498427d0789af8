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
		return fmt.Sprintf("an upgrade to %s at %s (policy %s, %s)", p.Version, p.nextRun.UTC().Format("2006-01-02 15:04 UTC"), p.ID, p.state)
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
func openPolicies[P sdkPolicy](secrets *provision.Redactor, listed []P, sort cmv1.UpgradeType, stateOf func(P) (*cmv1.UpgradePolicyState, error)) ([]UpgradePolicy, error) {
	var open []UpgradePolicy
	for _, p := range listed {
		if p.UpgradeType() != sort {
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

func (c *Client) upgradePolicies(ctx context.Context, in UpgradeIn) ([]UpgradePolicy, error) {
	cluster := c.cluster(in.Cluster)
	switch {
	case in.Pool != "":
		listed, err := listAll(func(page, size int) (*cmv1.NodePoolUpgradePoliciesListResponse, error) {
			return cluster.NodePools().NodePool(in.Pool).UpgradePolicies().List().Page(page).Size(size).SendContext(ctx)
		})
		if err != nil {
			return nil, err
		}
		return openPolicies(c.vault.Redactor, listed, cmv1.UpgradeTypeNodePool, ownState)
	case c.product == HCP:
		listed, err := listAll(func(page, size int) (*cmv1.ControlPlaneUpgradePoliciesListResponse, error) {
			return cluster.ControlPlane().UpgradePolicies().List().Page(page).Size(size).SendContext(ctx)
		})
		if err != nil {
			return nil, err
		}
		return openPolicies(c.vault.Redactor, listed, cmv1.UpgradeTypeControlPlane, ownState)
	}
	listed, err := listAll(func(page, size int) (*cmv1.UpgradePoliciesListResponse, error) {
		return cluster.UpgradePolicies().List().Page(page).Size(size).SendContext(ctx)
	})
	if err != nil {
		return nil, err
	}
	return openPolicies(c.vault.Redactor, listed, cmv1.UpgradeTypeOSD, func(p *cmv1.UpgradePolicy) (*cmv1.UpgradePolicyState, error) {
		reply, err := cluster.UpgradePolicies().UpgradePolicy(p.ID()).State().Get().SendContext(ctx)
		if provision.Is(err, provision.Missing) {
			// It has ended since it was listed.
			return nil, nil
		}
		return reply.Body(), err
	})
}

// schedule adds a manual policy, and gives its id. A dry run is for a cluster, and not for a pool.
func (c *Client) schedule(ctx context.Context, in UpgradeIn, at time.Time, dryRun bool) (string, error) {
	cluster := c.cluster(in.Cluster)
	switch {
	case in.Pool != "":
		body, err := cmv1.NewNodePoolUpgradePolicy().UpgradeType(cmv1.UpgradeTypeNodePool).NodePoolID(in.Pool).
			ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at).Build()
		if err != nil {
			return "", err
		}
		reply, err := cluster.NodePools().NodePool(in.Pool).UpgradePolicies().Add().Body(body).SendContext(ctx)
		return reply.Body().ID(), err
	case c.product == HCP:
		body, err := cmv1.NewControlPlaneUpgradePolicy().UpgradeType(cmv1.UpgradeTypeControlPlane).
			ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at).Build()
		if err != nil {
			return "", err
		}
		request := cluster.ControlPlane().UpgradePolicies().Add().Body(body)
		if dryRun {
			request.Parameter("dryRun", true)
		}
		reply, err := request.SendContext(ctx)
		return reply.Body().ID(), err
	}
	body, err := cmv1.NewUpgradePolicy().UpgradeType(cmv1.UpgradeTypeOSD).ScheduleType(cmv1.ScheduleTypeManual).Version(in.Version).NextRun(at).Build()
	if err != nil {
		return "", err
	}
	request := cluster.UpgradePolicies().Add().Body(body)
	if dryRun {
		request.Parameter("dryRun", true)
	}
	reply, err := request.SendContext(ctx)
	return reply.Body().ID(), err
}
