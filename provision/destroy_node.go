package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// outcome is what a node's removal means for its dependencies.
type outcome int

const (
	blocked outcome = iota
	cleared
	kept
	// handedOff means that another team has been asked to delete the resource, or one that depends on it.
	handedOff
)

// removeTask is the task of deleting one node.
type removeTask struct {
	*task
	outcome    outcome
	dependents []string
	parts      []*removeTask
	// deletedWithParent is set if deleting the node that this one is part of also deletes this one.
	deletedWithParent bool
	// replaced means that someone else's resource has its name.
	replaced bool
	// untouched means that every delete so far is known to have been refused.
	untouched bool
	// withdrawn means that the resource was requested from another team, and does not exist.
	withdrawn bool
	// idNeeded means that another requested resource can only be looked up with this one's output.
	idNeeded bool
}

// resolveIntent finds out whether a create whose reply was lost has taken effect so far.
func (t *removeTask) resolveIntent(ctx context.Context) error {
	if t.node.Stage == state.Requested && (!t.deletedWithParent || t.idNeeded) && t.node.Deletable() {
		return t.resolveRequest(ctx)
	}
	if t.node.Stage != state.Intended || t.deletedWithParent || !t.node.Deletable() {
		return nil
	}
	for {
		seen, err := t.observeOwned(ctx)
		switch {
		case err != nil:
			return err
		case seen.Status != Absent:
			t.node.Stage, t.node.Intent = state.Created, nil
			return t.save()
		case t.replaced || !t.inGracePeriod(t.driver, t.node):
			return nil
		}
		if err := t.pause(ctx, "making sure that it does not exist"); err != nil {
			return err
		}
	}
}

func (t *removeTask) run(ctx context.Context, keptFor string, guard guard) error {
	switch {
	case !t.node.Live():
		t.outcome = cleared
		return nil
	case t.withdrawn:
		return t.gone()
	case keptFor != "" && (t.deletedWithParent || !t.node.Deletable()):
		t.outcome = kept
		if !t.deletedWithParent {
			t.show(StepExisting, "")
		}
		return nil
	case t.deletedWithParent:
		t.outcome = cleared
		return nil
	case !t.node.Deletable():
		return t.release()
	}
	// The first read runs concurrently with the guard's.
	verdict, first := inBackground(guard.shared), t.firstObservation(ctx, keptFor)
	waited := time.Since(t.began) > t.Timing.GracePeriod
	usedBy, err := verdict()
	if waited && err == nil {
		// A cluster may have started to use the group since the guard was called.
		usedBy, err = guard.ask()
	}
	if usedBy != "" && t.Peer.mayWait() {
		if err := t.awaitPeers(ctx); err != nil {
			return err
		}
		if usedBy, err = guard.afterPeers(); usedBy == "" && err == nil && waited {
			usedBy, err = guard.ask()
		}
	}
	switch {
	case !first.at.IsZero() && first.err == nil && first.Status == Absent && (t.replaced || t.node.Handle == nil):
		// The run has no resource to keep.
		return t.gone()
	case err != nil:
		return fmt.Errorf("could not make sure that nothing else uses it: %w", err)
	case usedBy != "":
		return t.keep("used by " + usedBy)
	case keptFor != "":
		return t.keep("needed by " + keptFor)
	}
	err = t.delete(ctx, first)
	if inUse, ok := errors.AsType[*InUse](err); ok {
		return t.keep(inUse.Reason)
	} else if errors.Is(err, errNeverShown) {
		return t.leaveOpen()
	} else if err != nil {
		return err
	}
	return t.gone()
}

func (t *removeTask) firstObservation(ctx context.Context, keptFor string) timedObservation {
	switch {
	case keptFor != "" || t.driver.remove == nil:
		return timedObservation{}
	case t.driver.DeleteUnread && t.node.Stage == state.Done:
		return timedObservation{rawObservation: rawObservation{Status: Ready}, unread: true, at: time.Now()}
	default:
		return t.observeBeforeDelete(ctx)
	}
}

func (t *removeTask) delete(ctx context.Context, last timedObservation) error {
	if t.driver.remove == nil {
		// A setting that was removed from the spec is left unchanged.
		return nil
	}
	if t.driver.manual {
		return t.handOffDelete(ctx, last)
	}
	t.show(StepRunning, "")
	if t.node.Handle != nil {
		if err := t.removeDuplicates(ctx); err != nil {
			return err
		}
	}
	began := time.Now()
	t.untouched = t.node.Stage != state.Deleting
	attempts, spread := t.writeAttempts(func() time.Time { return began }), t.journal.Changed().Add(t.Timing.GracePeriod)
	for mayWait := t.Peer.mayWait(); ; {
		if time.Since(last.at) > freshFor {
			last = t.observeBeforeDelete(ctx)
		}
		seen := last
		last.at = time.Time{}
		if seen.err != nil || seen.Status == Absent {
			return seen.err
		}
		t.node.Stage, t.node.Intent, t.node.Note = state.Deleting, nil, ""
		if err := t.save(); err != nil {
			return err
		}
		var err error
		if seen.unread || !t.acted && seen.Status != Leaving && seen.Status != Busy {
			var gone bool
			if gone, err = t.driver.remove(ctx, t.currentOp(), t.node.Inputs); err == nil {
				if t.acted, t.actedAt = true, time.Now(); gone {
					return nil
				}
				// The detail described the resource before the delete.
				seen.Detail, t.node.Accepted = "", t.actedAt.UTC()
			}
			t.untouched = t.untouched && err != nil && !Is(err, Transient)
		}
		switch users, inUse := errors.AsType[*InUse](err); {
		case seen.unread && Is(err, Missing) && !t.acted && t.driver.LaggingWrites && t.Timing.MayMiss(t.node):
			err = t.awaitReads(ctx)
		case seen.unread && Is(err, Missing) && (t.acted || !t.inGracePeriod(t.driver, t.node)):
			return nil
		case err == nil, seen.unread && t.acted && Is(err, Permanent):
			// A service may refuse a second delete while the first is in progress.
			err = t.pause(ctx, seen.Detail)
		case inUse && mayWait:
			// Another destroy of this command may be about to delete the user.
			err = t.awaitPeers(ctx)
			mayWait, began, spread = false, time.Now(), time.Now().Add(t.Timing.GracePeriod)
		case inUse && (time.Now().Before(spread) || t.recentlyDeleted(users.By)):
			// A stale read may still show a user that the run has just deleted.
			t.show(StepWaiting, "making sure that it is still in use")
			err = sleep(ctx, t.Timing.GracePeriod/4)
		default:
			if Is(err, Throttled) {
				// The read is still valid, and another one would only use up more of the rate limit.
				last.at = seen.at
			}
			// A read showed the resource, so even "not found" is retried: it may refer to something else that the delete touched.
			err = attempts.again(ctx, err)
			if attempts.failed == 1 && (Is(err, Conflict) || Is(err, Lagging)) && ctx.Err() == nil {
				// The kind may just have removed the obstacle, so even a slow first try gets a second.
				err = nil
			}
		}
		if err != nil {
			return err
		}
	}
}

// recentlyDeleted reports whether there are ids, and the run has deleted all of them so recently that a read may still show them.
func (t *removeTask) recentlyDeleted(cloudIDs []string) bool {
	deleted := map[string]bool{}
	for _, n := range t.journal.Run().Nodes {
		deleted[n.CloudID] = deleted[n.CloudID] || !n.Live() && t.recent(n.Deleted)
	}
	return len(cloudIDs) > 0 && !slices.ContainsFunc(cloudIDs, func(id string) bool { return !deleted[id] })
}

// finish journals the node's final stage, after that of its parts.
func (t *removeTask) finish(stage state.Stage, shown StepState, note string) error {
	var records []state.Record
	all := append(slices.Clone(t.parts), t)
	for _, each := range all {
		n := each.node
		if n.Manual = nil; n.Stage == state.Requested && n.Handle == nil && stage == state.Gone {
			// The id was only predicted. Without it, a later destroy recognizes a resource that the team creates after all.
			n.CloudID = ""
		}
		if stage == state.Gone {
			n.Stage, n.Intent = stage, nil
			if n.Generation++; t.replaced {
				n.Owner = ""
			} else if t.node.Stage == state.Deleting {
				n.Deleted = time.Now().UTC()
			}
		} else if n.Stage != state.Intended {
			n.Stage = stage
		}
		n.Note = t.events.Redact(note)
		each.node = n
		records = append(records, state.Record{Node: &n})
	}
	if err := t.journal.Note(records...); err != nil {
		return err
	}
	for _, each := range all {
		each.show(shown, note)
	}
	if t.outcome = cleared; stage == state.Kept {
		t.outcome = kept
	}
	return nil
}

func (t *removeTask) gone() error {
	if t.replaced && t.node.Handle != nil && !t.acted {
		return t.finish(state.Gone, StepKept, "someone else has replaced it, so it was not deleted")
	}
	return t.finish(state.Gone, StepDone, "")
}

func (t *removeTask) keep(why string) error { return t.finish(state.Kept, StepKept, why) }

// leaveOpen reports an intent that stays in the journal for the next command. It blocks nothing, because nothing uses the resource.
func (t *removeTask) leaveOpen() error {
	until := clockTime(t.node.Sent.Add(t.Timing.ReadLag))
	err := t.keep(errNeverShown.Error() + "; to make sure that it does not exist, run this command again after " + until)
	if err == nil {
		t.outcome = cleared
	}
	return err
}

// release removes a node from the run without deleting its resource, which the run may not delete.
func (t *removeTask) release() error {
	if t.node.Owner == "" {
		return t.finish(state.Gone, StepExisting, "")
	} else if t.node.Stage == state.Requested {
		return t.finish(state.Gone, StepKept, "it serves the whole account, if the other team has created it")
	}
	return t.finish(state.Gone, StepKept, "it serves the whole account")
}
