package ocm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Upgrade upgrades a cluster, a hosted control plane or a node pool to a version. It never downgrades.
type Upgrade struct {
	*Client
	// Agree lists the ids of the version gates that the user has agreed to.
	Agree []string
	// BlocksNewPools means that new pools depend on the upgrade. While the upgrade waits for the user, the pools that they
	// replace must not be deleted.
	BlocksNewPools bool
	// Reschedule means that an earlier operation has reported a cancellation. Until then, a cancelled upgrade is not scheduled
	// again, because someone stopped it on purpose.
	Reschedule bool
	// Earlier lists the run's earlier upgrades of the same pool.
	Earlier []UpgradeOut
}

// UpgradeIn names a cluster or node pool, and its minimum version.
type UpgradeIn struct {
	Cluster string `json:"cluster"`
	Pool    string `json:"pool,omitzero"`
	Version string `json:"version"`
}

// Fixed is empty, because any upgrade may follow any other.
func (UpgradeIn) Fixed() UpgradeIn { return UpgradeIn{} }

// UpgradeOut records the progress of an upgrade.
type UpgradeOut struct {
	Version string `json:"version"`
	Policy  string `json:"policy,omitzero"`
	// First and Last are the earliest and latest start times that were requested. A policy has no name or tag, so after a lost
	// reply these times distinguish the run's policy from someone else's.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Lost means that the policy disappeared before the new version appeared. Journalling this gives the version time to appear.
	Lost    bool `json:"lost,omitzero"`
	Reached bool `json:"reached,omitzero"`
}

// Created reports whether this upgrade created the policy.
func (out UpgradeOut) Created(p UpgradePolicy) bool {
	return p.ID == out.Policy ||
		!out.First.IsZero() && p.schedule == "" && p.Version == out.Version && !p.nextRun.Before(out.First) && !p.nextRun.After(out.Last)
}

// earliestStart allows twice the notice that the service requires, in case the clocks differ.
func earliestStart() time.Time { return time.Now().UTC().Add(10 * time.Minute).Truncate(time.Second) }

type (
	upgradeOp   = provision.Op[UpgradeOut]
	upgradeSeen = provision.Observation[UpgradeOut]
)

func (Upgrade) Name() string { return "ocm.upgrade" }

func (Upgrade) Traits() provision.Traits { return provision.Traits{OneOff: true} }

// Observe reports a failed upgrade as a Refusal, because the status Failed means that a resource has to be deleted.
func (k Upgrade) Observe(ctx context.Context, op upgradeOp, in UpgradeIn) (upgradeSeen, error) {
	live, err := k.release(ctx, in)
	if err != nil {
		return upgradeSeen{}, err
	}
	return k.evaluate(live, *cmp.Or(op.Known, &UpgradeOut{}), in)
}

func (k Upgrade) evaluate(live Release, known UpgradeOut, in UpgradeIn) (upgradeSeen, error) {
	seen, reached := upgradeSeen{Owner: provision.Us, Out: known}, atLeast(live.Version, in.Version)
	if i := slices.IndexFunc(live.Policies, known.Created); i >= 0 && (!reached || live.Policies[i].running()) {
		own := live.Policies[i]
		if own.Failed() {
			return seen, &provision.Refusal{Reason: "has " + own.String(), Fix: "fix the cause, delete that policy in OCM, and try again"}
		}
		seen.Out.Policy, seen.Out.Lost = own.ID, false
		seen.Status, seen.Detail = provision.Pending, fmt.Sprintf("upgrade to %s %s", own.Version, cmp.Or(own.state, "pending"))
		if !own.running() {
			seen.Detail += ", for " + own.nextRun.UTC().Format("15:04 UTC")
		}
		return seen, nil
	}
	if known.Version != in.Version {
		seen.Out = UpgradeOut{Version: in.Version}
	}
	if reached {
		seen.Status, seen.Out.Reached, seen.Out.Lost = provision.Ready, true, false
		return seen, nil
	}
	for _, p := range live.Policies {
		if !slices.ContainsFunc(k.Earlier, func(out UpgradeOut) bool { return out.Created(p) }) {
			return seen, &provision.Refusal{Reason: "cannot be scheduled, because someone else has a policy for " + p.String(),
				Fix: "wait for that policy to finish, delete it in OCM, or restore the previous version in the spec"}
		}
	}
	seen.Status, seen.Detail = provision.Drifted, "is at version "+live.Version
	seen.Fields = []provision.Field{{Path: "version", From: live.Version, To: in.Version}}
	if seen.Out.Lost = seen.Out.Policy != ""; seen.Out.Lost {
		seen.Detail += ": the upgrade to " + in.Version + " was cancelled, and resuming would schedule it again"
	}
	return seen, nil
}

// Update reads the release again, because a pool may be upgraded long after the plan.
func (k Upgrade) Update(ctx context.Context, op upgradeOp, in UpgradeIn) error {
	live, err := k.release(ctx, in)
	if err != nil {
		return err
	}
	seen, err := k.evaluate(live, *op.Known, in)
	switch {
	case err != nil || seen.Status != provision.Drifted:
		return err
	case seen.Out.Lost && !k.Reschedule:
		return &provision.Fault{Class: provision.Lagging, Message: cmp.Or(in.Pool, "the cluster") + " " + seen.Detail}
	case len(live.Policies) > 0:
		return &provision.Fault{Class: provision.Lagging, Message: "waiting for the service to finish " + live.Policies[0].String()}
	case in.Pool == "":
		if err := k.checkOffered(live, in); err != nil {
			return err
		}
		if err := k.agreeToGates(ctx, in); err != nil {
			return err
		}
	}
	out := UpgradeOut{Version: in.Version, Last: earliestStart()}
	if out.First = out.Last; seen.Out.Policy == "" && !seen.Out.First.IsZero() {
		// The policy from an earlier request, whose reply was lost, may still appear.
		out.First = seen.Out.First
	}
	if err := op.Remember(out); err != nil {
		return err
	}
	out.Policy, err = k.schedule(ctx, in, out.Last, false)
	if refusal, ok := errors.AsType[*gateError](err); ok {
		// A gate agreement takes a minute or two to take effect.
		refusal.fault.Class = provision.Lagging
	}
	if err != nil {
		return err
	}
	return op.Remember(out)
}

// checkOffered checks a version that was planned before the channel changed. An upgrade cannot be undone, so using a
// different version requires a new plan.
func (k Upgrade) checkOffered(live Release, in UpgradeIn) error {
	switch others := patchesOf(minorOf(in.Version), live.Offered); {
	case slices.Contains(others, in.Version):
		return nil
	case len(others) == 0:
		return &provision.Fault{Class: provision.Lagging, Message: "the service does not offer the upgrade to " + in.Version}
	default:
		return &provision.ActionRequired{HoldsDeletes: k.BlocksNewPools, Reason: fmt.Sprintf(
			"the service offers %s, but not the planned %s; resume to use the newest of those versions that the spec's version allows",
			strings.Join(others, ", "), in.Version)}
	}
}
