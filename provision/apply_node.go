package provision

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// applyTask brings one node to Ready.
type applyTask struct {
	*task
	graphNode *node
	plan      *planned
	// writing is the context for writes. It is not cancelled when another step fails.
	writing context.Context
	// takesTurn means that another run of the command may be about to create the same resource.
	takesTurn bool

	conflicted bool
	// spentTokens counts the client tokens that the service has refused.
	spentTokens int
}

func (t *applyTask) run(ctx context.Context) error {
	next := t.fromPlan()
	if t.takesTurn {
		first, release, err := t.Peer.takeTurn(ctx, t.node.ID)
		if err != nil {
			return err
		}
		defer release()
		if !first {
			next = nil
		}
	}
	t.node.Rewrite = t.plan.rewrite
	if t.plan.outdated != nil || t.plan.lingers && t.driver.Overwrites {
		if err := t.catchUp(ctx); err != nil {
			return err
		}
		next = nil
	}
	attempts := t.writeAttempts(t.journal.Changed)
	for {
		if next == nil {
			seen, err := t.find(ctx)
			if err != nil {
				return err
			}
			next = &seen
		}
		seen := *next
		next = nil
		if stale := t.mayBeTheDeletedOne(seen); stale && t.driver.Overwrites {
			if err := t.pause(ctx, "the service still shows the resource that was deleted at "+clockTime(t.node.Deleted)); err != nil {
				return err
			}
			continue
		} else if stale {
			seen = rawObservation{Status: Absent}
		}
		if again, err := t.pauseIfStale(ctx, seen); err != nil {
			return err
		} else if again {
			continue
		}
		if seen.Status == Ready && len(t.node.Rewrite) > 0 {
			seen.Status = Drifted
		}
		if err := t.recordObservation(seen); err != nil {
			return err
		}
		var err error
		switch seen.Status {
		case Ready:
			if err := t.removeDuplicates(ctx); err != nil {
				return err
			}
			if t.node.Owner == "" {
				t.show(StepExisting, "")
			} else {
				t.show(StepDone, "")
			}
			return nil
		case Failed:
			return t.plan.failure(t.graphNode, seen.Detail)
		case Pending, Leaving, Busy:
			if t.NoWait && t.graphNode.Irreplaceable {
				t.show(StepWaiting, seen.Detail)
				return ErrAccepted
			}
			err = t.pause(ctx, seen.Detail)
		case Drifted:
			err = t.update(ctx, &attempts, seen)
		case Absent:
			next, err = t.create(ctx, &attempts, t.unproven(t.node, seen))
		}
		if err != nil {
			return err
		}
	}
}

// mayBeTheDeletedOne reports whether an observation may be a stale read of a resource that the run has just deleted.
// Only the reply to a create can then prove that a new resource exists. A kind with generated ids can tell the two apart.
func (t *applyTask) mayBeTheDeletedOne(seen rawObservation) bool {
	planned := t.plan.seen == nil || t.plan.seen.Status == Absent
	return planned && seen.Status != Absent && seen.Owner != Other && t.node.Handle == nil && !t.created && !t.conflicted &&
		t.driver.create != nil && !t.driver.NonIdempotent && !t.driver.Cluster && t.recent(t.node.Deleted)
}

// fromPlan is the observation to start from, or nil if a new one is needed.
func (t *applyTask) fromPlan() *rawObservation {
	switch p := t.plan; {
	case t.node.Intent != nil, p.seen == nil && p.question != nil:
		return nil
	case t.driver.Overwrites && (p.seen == nil || p.seen.Status == Absent):
		return nil
	case p.seen != nil && (p.seen.Status == Absent || bytes.Equal(p.inputs, t.node.Inputs)):
		return p.seen
	case p.seen == nil && !t.node.Live() && t.driver.create != nil && t.graphNode.Use != MustExist:
		// Its dependencies did not exist, so the resource cannot exist either. If it does, the create reports a conflict.
		return &rawObservation{Status: Absent}
	default:
		return nil
	}
}

// catchUp waits until the service's reads show the run's own last update or delete of this node.
func (t *applyTask) catchUp(ctx context.Context) error {
	since, inputs, caughtUp := t.node.Deleted, t.node.Inputs, Absent
	if t.plan.outdated != nil {
		since, inputs, caughtUp = t.node.Updated, t.plan.outdated, Ready
	}
	for t.recent(since) {
		seen, err := t.observe(ctx, t.driver, t.currentOp(), inputs, t.lagBackoffFromNow())
		if err != nil || seen.Status == caughtUp {
			return err
		}
		if err := t.pause(ctx, "waiting for the service to show the change made at "+clockTime(since)); err != nil {
			return err
		}
	}
	return nil
}

// pauseIfStale pauses and returns true if an Absent observation may be stale, so that the task must read again before it acts.
func (t *applyTask) pauseIfStale(ctx context.Context, seen rawObservation) (again bool, err error) {
	if seen.Status != Absent || seen.Certain && !t.created {
		return false, nil
	}
	const why = "waiting for the resource to appear"
	d, known := t.driver, t.node.Handle != nil
	switch {
	case d.create == nil && t.graphNode.Use == MustExist && t.plan.seen != nil:
		return false, nil
	case d.create == nil && known:
		again = t.inGracePeriod(d, t.node)
	case d.create == nil:
		// The service creates the resource along with another one, or it existed when the plan was made.
		again = t.recent(t.journal.Changed()) && (t.graphNode.Use != MustExist || time.Since(t.journal.Changed()) < t.Timing.GracePeriod)
	case t.created, t.conflicted && t.node.Live():
		// The service's reply confirmed that the resource exists.
		again = t.recent(t.node.Sent) || t.conflicted && t.recent(t.began)
	case !known:
		again = d.NonIdempotent && t.inGracePeriod(d, t.node)
	case t.unproven(t.node, seen) && t.node.Stage != state.Deleting && (!t.acted || !d.UniqueID):
		evidence, err := t.probe(ctx, t.journal.Node(t.node.ID).Inputs)
		if err != nil || evidence == IsGone || evidence == NoEvidence && !d.harmfulToRepeat() {
			return false, err
		}
		return true, t.awaitReads(ctx)
	}
	if !again {
		return false, nil
	}
	return true, t.pause(ctx, why)
}

// recordObservation checks that the apply may continue from an observation, and journals the observed handle.
func (t *applyTask) recordObservation(seen rawObservation) error {
	claim := t.graphNode.claim(t.node, seen, claimOf(t.journal.Node(t.node.PartOf)))
	if err := t.graphNode.refuse(t.node, seen, claim, t.plan.mayChange); err != nil || seen.Status == Absent {
		return err
	}
	if claimOf(t.node) == owned && t.node.Handle != nil && claim == foreign {
		if err := t.disownParts(); err != nil {
			return err
		}
	}
	t.node = t.observedRecord(t.node, seen, claim)
	return t.save()
}

// disownParts handles a resource that someone has replaced. The run's parts were deleted with the original,
// and the parts of the replacement belong to someone else, whatever their names.
func (t *applyTask) disownParts() error {
	var records []state.Record
	for _, part := range t.journal.Run().LiveNodes() {
		if part.PartOf == t.node.ID {
			part.Stage, part.Owner, part.Intent = state.Gone, "", nil
			records = append(records, state.Record{Node: &part})
		}
	}
	return t.journal.Append(records...)
}

func (t *applyTask) update(ctx context.Context, attempts *backoff, seen rawObservation) error {
	if t.acted {
		if time.Since(t.journal.Changed()) > max(t.Timing.Lag, t.Timing.ReadLag) {
			return errors.New("the service accepted the change, but the resource still " + seen.Detail)
		}
		return t.pause(ctx, "waiting for the change to appear")
	}
	t.action = Update
	t.show(StepRunning, "")
	// Only the first attempt is journalled. Each record counts as a change, so a refusal would otherwise look like lag forever.
	first, before := attempts.failed == 0, t.node.Updated
	if first {
		t.node.Updated = time.Now().UTC()
	}
	if err := t.save(); err != nil {
		return err
	}
	op := t.currentOp()
	op.rewrite = t.node.Rewrite
	if _, err := t.driver.update(t.writing, op, t.node.Inputs); first && Is(err, Permanent) {
		// The service refused the change, and might also refuse a forced update that reverts it.
		t.node.Updated = before
		return errors.Join(err, t.save())
	} else if err != nil {
		return attempts.again(ctx, err)
	}
	t.acted, t.node.Updated, t.node.Rewrite = true, time.Now().UTC(), nil
	t.node.Accepted = t.node.Updated
	return nil
}
