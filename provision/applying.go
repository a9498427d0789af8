package provision

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// mostSpentTokens ends the search for a client token that the service has not seen.
const mostSpentTokens = 20

// applying brings one node to Ready.
type applying struct {
	*task
	graphNode *node
	plan      *planned
	// writing outlives a halt.
	writing context.Context

	clashed bool
	// spentTokens counts the client tokens that the service has refused.
	spentTokens int
}

func (t *applying) run(ctx context.Context) error {
	next := t.fromPlan()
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
			if err := t.pause(ctx, "the service shows it, though it was deleted at "+clockTime(t.node.Deleted)); err != nil {
				return err
			}
			continue
		} else if stale {
			seen = rawObservation{Status: Absent}
		}
		if again, err := t.doubt(ctx, seen); err != nil {
			return err
		} else if again {
			continue
		}
		if seen.Status == Ready && len(t.node.Rewrite) > 0 {
			seen.Status = Drifted
		}
		if err := t.note(seen); err != nil {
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

// mayBeTheDeletedOne reports whether an observation may be a stale one of the resource that the run has just deleted.
// Only the reply to a create can then show that there is a new one. A kind with ids of its own can tell the two apart.
func (t *applying) mayBeTheDeletedOne(seen rawObservation) bool {
	planned := t.plan.seen == nil || t.plan.seen.Status == Absent
	return planned && seen.Status != Absent && seen.Owner != Other && t.node.Handle == nil && !t.created && !t.clashed &&
		t.driver.create != nil && !t.driver.NonIdempotent && !t.driver.Cluster && t.recent(t.node.Deleted)
}

// fromPlan is the observation to start from, or nil if a new one is needed.
func (t *applying) fromPlan() *rawObservation {
	switch p := t.plan; {
	case t.node.Intent != nil, p.seen == nil && p.question != nil:
		return nil
	case t.driver.Overwrites && (p.seen == nil || p.seen.Status == Absent):
		return nil
	case p.seen != nil && (p.seen.Status == Absent || bytes.Equal(p.inputs, t.node.Inputs)):
		return p.seen
	case p.seen == nil && !t.node.Live() && t.driver.create != nil && t.graphNode.Use != MustExist:
		// What it needs did not exist, so neither does it. If that is wrong, the create says so.
		return &rawObservation{Status: Absent}
	default:
		return nil
	}
}

// catchUp waits until the service's reads show the run's own last update or delete of this node.
func (t *applying) catchUp(ctx context.Context) error {
	since, inputs, caughtUp := t.node.Deleted, t.node.Inputs, Absent
	if t.plan.outdated != nil {
		since, inputs, caughtUp = t.node.Updated, t.plan.outdated, Ready
	}
	for t.recent(since) {
		seen, err := t.observe(ctx, t.driver, t.currentOp(), inputs, t.patientFromNow())
		if err != nil || seen.Status == caughtUp {
			return err
		}
		if err := t.pause(ctx, "waiting for the service to show the change that this run made at "+clockTime(since)); err != nil {
			return err
		}
	}
	return nil
}

// doubt pauses and reports true if "absent" is a reason to look again rather than to act.
func (t *applying) doubt(ctx context.Context, seen rawObservation) (again bool, err error) {
	if seen.Status != Absent || seen.Certain && !t.created {
		return false, nil
	}
	const why = "waiting for it to show"
	d, known := t.driver, t.node.Handle != nil
	switch {
	case d.create == nil && t.graphNode.Use == MustExist && t.plan.seen != nil:
		return false, nil
	case d.create == nil && known:
		again = t.inGracePeriod(d, t.node)
	case d.create == nil:
		// It comes with another resource, or was there when the plan was made.
		again = t.recent(t.journal.Changed()) && (t.graphNode.Use != MustExist || time.Since(t.journal.Changed()) < t.Timing.GracePeriod)
	case t.created, t.clashed && t.node.Live():
		// The service's reply has said that it exists.
		again = t.recent(t.node.Sent) || t.clashed && t.recent(t.began)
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

// note judges an observation, and journals the handle that it brought.
func (t *applying) note(seen rawObservation) error {
	claim := t.graphNode.claim(t.node, seen, claimOf(t.journal.Node(t.node.PartOf)))
	if err := t.graphNode.refuse(t.node, seen, claim, t.plan.mayChange); err != nil || seen.Status == Absent {
		return err
	}
	if claimOf(t.node) == owned && t.node.Handle != nil && claim == borrowed {
		if err := t.disownParts(); err != nil {
			return err
		}
	}
	t.node = t.noted(t.node, seen, claim)
	return t.save()
}

// disownParts is for a resource that someone has replaced. What the run had put on its own went with that,
// and what is on this one is not the run's, whatever its name.
func (t *applying) disownParts() error {
	var records []state.Record
	for _, part := range t.journal.Run().LiveNodes() {
		if part.PartOf == t.node.ID {
			part.Stage, part.Owner, part.Intent = state.Gone, "", nil
			records = append(records, state.Record{Node: &part})
		}
	}
	return t.journal.Append(records...)
}

// create makes one attempt. It returns the new resource, or nil if the next step is to observe.
// If the earlier resource is not proven to be gone, the reply will tell.
func (t *applying) create(ctx context.Context, attempts *backoff, unproven bool) (*rawObservation, error) {
	if t.created || t.driver.create == nil {
		return nil, errors.New("the service does not have it, though it should by now")
	}
	t.action, t.acted = Create, false
	t.show(StepRunning, "")
	known, stored := t.node, t.journal.Node(t.node.ID)
	if t.node.Handle != nil {
		// The earlier resource is gone, and its client token would only bring back its record.
		t.node.Generation++
		t.node.Stage, t.node.Handle, t.node.CloudID, t.node.Owner, t.node.Imported = state.Gone, nil, "", "", false
		t.node.Found = time.Time{}
	}
	before := t.node
	intent, repeated := state.Intent{}, unsettled(t.node) != nil
	if repeated {
		intent = *unsettled(t.node)
	}
	if t.driver.unnamed != nil {
		var release func()
		ids, err := retry(ctx, t.patient(t.journal.Changed), func(ctx context.Context) (ids []string, err error) {
			ids, release, err = t.driver.unnamed.ListIDs(ctx)
			return ids, err
		})
		if err != nil {
			return nil, err
		}
		defer release()
		if repeated && len(intent.Asked) > 0 {
			ids = intent.Asked
		}
		// Those that the user has disowned are not asked about again.
		if !repeated || slices.Contains(t.currentOp().answers, AdoptNone) {
			intent.Before = slices.Compact(slices.Sorted(slices.Values(slices.Concat(intent.Before, ids))))
		}
		// Nor is the node's earlier resource, which a stale listing may still show.
		if known.CloudID != "" && !slices.Contains(intent.Before, known.CloudID) {
			intent.Before = append(slices.Clone(intent.Before), known.CloudID)
		}
	}
	token := t.currentOp().Token
	if unproven || repeated && intent.Token != token {
		// A resource that shows up may be from an earlier create, with other inputs.
		token = ""
	}
	intent.Last, intent.Token, intent.Replied = time.Now().UTC(), token, false
	if repeated && t.driver.duplicates != nil {
		t.node.Earlier = &intent
	}
	t.node.Stage, t.node.Owner, t.node.Intent, t.node.Sent = state.Intended, t.currentOp().owner, &intent, intent.Last
	if err := t.save(); err != nil {
		return nil, err
	}

	seen, err := t.driver.create(t.writing, t.currentOp(), t.node.Inputs)
	// It may have taken effect at any moment until now.
	t.node.Sent = time.Now().UTC()
	if err == nil {
		if t.created, t.node.Rewrite = true, nil; t.node.Earlier != nil {
			replied := *t.node.Earlier
			replied.Replied = true
			t.node.Earlier = &replied
		}
		// Noted here, so that a unnamed resource is in the journal before another run's census.
		return &seen, t.note(seen)
	}
	if fault, ok := errors.AsType[*Fault](err); ok && fault.Class != Transient {
		// This attempt made nothing, so it must not let us claim what someone else makes later.
		if t.node = before; unproven {
			t.node = known
		} else if !before.Live() {
			t.node.Stage = state.Gone
		}
		if fixed, _ := t.driver.fixedDiff(stored.Inputs, t.node.Inputs); unproven && fault.Class == Conflict && len(fixed) > 0 {
			t.node = stored
			return nil, errors.Join(t.save(), t.graphNode.cannotChange(stored, fixed))
		}
	}
	// A recovered or out-of-date journal does not know of every resource that the node has had.
	newToken := Is(err, SpentToken) && t.spentTokens < mostSpentTokens
	if newToken {
		t.spentTokens++
		t.node.Generation++
	}
	if err := t.save(); err != nil || newToken {
		return nil, err
	}
	if Is(err, Lagging) {
		t.show(StepWaiting, "waiting for earlier changes to spread")
	}
	if Is(err, Conflict) && !t.clashed {
		// Whoever holds the name, an observation will tell.
		t.clashed = true
		return nil, nil
	}
	return nil, attempts.again(ctx, err)
}

func (t *applying) update(ctx context.Context, attempts *backoff, seen rawObservation) error {
	if t.acted {
		if time.Since(t.journal.Changed()) > max(t.Timing.Lag, t.Timing.ReadLag) {
			return errors.New("the service took the change, but it still " + seen.Detail)
		}
		return t.pause(ctx, "waiting for the change to show")
	}
	t.action = Update
	t.show(StepRunning, "")
	// A record for each attempt would count as a change, and so keep a refusal looking like lag forever.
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
		// The service refused the change, and might also refuse a forced update that takes it back.
		t.node.Updated = before
		return errors.Join(err, t.save())
	} else if err != nil {
		return attempts.again(ctx, err)
	}
	t.acted, t.node.Updated, t.node.Rewrite = true, time.Now().UTC(), nil
	return nil
}
