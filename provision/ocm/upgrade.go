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

// Upgrade brings a cluster, a hosted control plane or a node pool up to a version. It never lowers one.
type Upgrade struct {
	*Client
	// Agree has the ids of the gates that the user has agreed to.
	Agree []string
	// HoldsUpPools says that new pools wait for the upgrade, so those that they replace must stay while it waits for the user.
	HoldsUpPools bool
	// Again says that an earlier operation has reported a cancellation. Until one has, the upgrade is not
	// scheduled anew, since someone meant to stop it.
	Again bool
	// Stopovers are the run's upgrades of the same pool that come before this one.
	Stopovers []UpgradeOut
}

// UpgradeIn is the least version that it must have.
type UpgradeIn struct {
	Cluster string `json:"cluster"`
	Pool    string `json:"pool,omitzero"`
	Version string `json:"version"`
}

// Fixed is empty, since any upgrade may follow any other.
func (UpgradeIn) Fixed() UpgradeIn { return UpgradeIn{} }

// UpgradeOut is how far the upgrade to a version has come.
type UpgradeOut struct {
	Version string `json:"version"`
	Policy  string `json:"policy,omitzero"`
	// First and Last bound the start times that were asked for. A policy takes no name or tag, so
	// after a lost reply these tell the run's from someone else's.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Lost says that the policy has gone before the version came. Journalling that gives the version time to show.
	Lost    bool `json:"lost,omitzero"`
	Reached bool `json:"reached,omitzero"`
}

// Made reports whether the policy is this upgrade's.
func (out UpgradeOut) Made(p UpgradePolicy) bool {
	return p.ID == out.Policy ||
		!out.First.IsZero() && p.schedule == "" && p.Version == out.Version && !p.nextRun.Before(out.First) && !p.nextRun.After(out.Last)
}

// soonest is twice the notice that the service demands, in case the clocks differ.
func soonest() time.Time { return time.Now().UTC().Add(10 * time.Minute).Truncate(time.Second) }

type (
	upgradeOp   = provision.Op[UpgradeOut]
	upgradeSeen = provision.Observation[UpgradeOut]
)

func (Upgrade) Name() string { return "ocm.upgrade" }

func (Upgrade) Traits() provision.Traits { return provision.Traits{OneOff: true} }

// Observe reports a failed upgrade as a refusal, since Failed is for a resource that has to be deleted.
func (k Upgrade) Observe(ctx context.Context, op upgradeOp, in UpgradeIn) (upgradeSeen, error) {
	live, err := k.release(ctx, in)
	if err != nil {
		return upgradeSeen{}, err
	}
	return k.judge(live, *cmp.Or(op.Known, &UpgradeOut{}), in)
}

func (k Upgrade) judge(live Release, known UpgradeOut, in UpgradeIn) (upgradeSeen, error) {
	seen, reached := upgradeSeen{Owner: provision.Us, Out: known}, atLeast(live.Version, in.Version)
	if i := slices.IndexFunc(live.Policies, known.Made); i >= 0 && (!reached || live.Policies[i].running()) {
		own := live.Policies[i]
		if own.Failed() {
			return seen, &provision.Refusal{Reason: "has " + own.String(), Fix: "mend the cause, delete that policy in OCM, and try again"}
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
		if !slices.ContainsFunc(k.Stopovers, func(out UpgradeOut) bool { return out.Made(p) }) {
			return seen, &provision.Refusal{Reason: "cannot be scheduled beside a policy of someone else's, for " + p.String(),
				Fix: "let that finish or delete it in OCM, or put the version back"}
		}
	}
	seen.Status, seen.Detail = provision.Drifted, "is at "+live.Version
	seen.Fields = []provision.Field{{Path: "version", From: live.Version, To: in.Version}}
	if seen.Out.Lost = seen.Out.Policy != ""; seen.Out.Lost {
		seen.Detail += ": the upgrade to " + in.Version + " was cancelled, and a resume would schedule it again"
	}
	return seen, nil
}

// Update looks again first: a pool's turn comes long after the plan.
func (k Upgrade) Update(ctx context.Context, op upgradeOp, in UpgradeIn) error {
	live, err := k.release(ctx, in)
	if err != nil {
		return err
	}
	seen, err := k.judge(live, *op.Known, in)
	switch {
	case err != nil || seen.Status != provision.Drifted:
		return err
	case seen.Out.Lost && !k.Again:
		return &provision.Fault{Class: provision.Lagging, Message: "it " + seen.Detail}
	case len(live.Policies) > 0:
		return &provision.Fault{Class: provision.Lagging, Message: "the service has not closed " + live.Policies[0].String()}
	case in.Pool == "":
		if err := k.checkOffered(live, in); err != nil {
			return err
		}
		if err := k.passGates(ctx, in); err != nil {
			return err
		}
	}
	out := UpgradeOut{Version: in.Version, Last: soonest()}
	if out.First = out.Last; seen.Out.Policy == "" && !seen.Out.First.IsZero() {
		// An earlier request, whose reply was lost, may yet show.
		out.First = seen.Out.First
	}
	if err := op.Remember(out); err != nil {
		return err
	}
	out.Policy, err = k.schedule(ctx, in, out.Last, false)
	if refusal, ok := errors.AsType[*gated](err); ok {
		// An agreement takes a minute or two to count.
		refusal.fault.Class = provision.Lagging
	}
	if err != nil {
		return err
	}
	return op.Remember(out)
}

// checkOffered is for a version that the plan named before the channel changed.
// An upgrade cannot be undone, so another version takes its place only through a new plan.
func (k Upgrade) checkOffered(live Release, in UpgradeIn) error {
	switch others := patchesOf(minorOf(in.Version), live.Offered); {
	case slices.Contains(others, in.Version):
		return nil
	case len(others) == 0:
		return &provision.Fault{Class: provision.Lagging, Message: "the service does not offer the upgrade to " + in.Version}
	default:
		return &provision.ActionRequired{HoldsDeletes: k.HoldsUpPools, Reason: fmt.Sprintf("the service offers %s, and not %s as planned; "+
			"resume to take the newest of those that the spec's version allows", strings.Join(others, ", "), in.Version)}
	}
}
