package provision

import (
	"context"
	"errors"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// observeOwned observes the node. Someone else's resource in its place counts as Absent.
func (t *removeTask) observeOwned(ctx context.Context) (rawObservation, error) {
	seen, err := t.find(ctx)
	if err != nil || seen.Status == Absent {
		return seen, err
	}
	if t.replaced = seen.Owner == Other; seen.Owner == Untagged && t.driver.parent != nil {
		if t.replaced, err = t.parentReplaced(ctx); err != nil {
			return seen, err
		}
	}
	if t.replaced {
		return rawObservation{Status: Absent, Certain: true}, nil
	}
	t.node.Handle, t.node.CloudID = seen.Out, seen.CloudID
	return seen, nil
}

// parentReplaced reports whether the run created the node's parent, and someone else's resource now has the parent's name.
func (t *removeTask) parentReplaced(ctx context.Context) (bool, error) {
	id := t.driver.parent(t.node.Inputs)
	for _, need := range t.node.Needs {
		parent := t.journal.Node(need)
		if parent.CloudID != id || !parent.Deletable() {
			continue
		}
		d, err := t.driverOf(parent)
		if err != nil {
			return false, err
		}
		seen, err := t.Engine.find(ctx, d, parent, true)
		if err == nil && seen.Status == Absent {
			err = &Fault{Class: Transient,
				Message: "the service shows the resource, but not its parent " + parent.ID + "; try again in a few minutes"}
		}
		return seen.Owner == Other, err
	}
	return false, nil
}

// timedObservation is an observation, with its time.
type timedObservation struct {
	rawObservation
	// unread means that no read has shown the resource, so the reply to the delete must show whether it exists.
	unread bool
	err    error
	at     time.Time
}

var errNeverShown = errors.New("its create got no reply, and the service does not show the resource")

// freshFor is how long an observation is recent enough to justify a delete. A guard can take minutes.
const freshFor = 2 * time.Second

// observeBeforeDelete returns Absent only if there is evidence, other than the reads, that the resource is gone.
func (t *removeTask) observeBeforeDelete(ctx context.Context) timedObservation {
	for {
		// Computed before the read, because only a read that was sent after the lag ended cannot be stale.
		recent := t.Timing.MayMiss(t.node) && !t.node.Deleted.After(createdAt(t.node))
		seen, err := t.observeOwned(ctx)
		found := timedObservation{rawObservation: seen, err: err, at: time.Now()}
		if err == nil && seen.Status != Absent && t.recent(t.node.Deleted) && t.node.Deleted.After(createdAt(t.node)) {
			// The read may show a resource that an earlier destroy deleted, and hide someone else's new resource of that name.
			if evidence, err := t.probe(ctx, t.node.Inputs); err != nil || evidence == IsGone {
				return timedObservation{err: err, at: found.at}
			}
			found.err = t.pause(ctx, "the service still shows the resource that was deleted at "+clockTime(t.node.Deleted))
			if found.err != nil {
				return found
			}
			continue
		}
		if err != nil || seen.Status != Absent || seen.Certain {
			return found
		}
		// The reply to the first delete is the best evidence, if the delete can be sent without a read.
		blind := t.driver.UniqueID && t.node.Handle != nil
		if gone := !recent; !blind || t.acted {
			if !gone {
				gone, found.err = t.provenGone(ctx)
			}
			if gone || found.err != nil {
				return found
			}
		}
		if blind {
			found.Status, found.unread = Ready, true
			return found
		}
		if t.node.Handle == nil && !t.driver.Cluster && time.Since(t.node.Sent) > t.unansweredPatience() {
			found.err = errNeverShown
			return found
		}
		if found.err = t.awaitReads(ctx); found.err != nil {
			return found
		}
	}
}

// provenGone looks for evidence that a resource is gone, while reads that miss it may be stale.
func (t *removeTask) provenGone(ctx context.Context) (bool, error) {
	d := t.driver
	if t.acted && !d.Cluster {
		return true, nil
	}
	evidence, err := t.probe(ctx, t.node.Inputs)
	if err != nil || evidence != NoEvidence {
		return evidence == IsGone, err
	}
	if d.LaggingWrites && t.untouched {
		// One replica may miss what another has just shown.
		return false, nil
	}
	// A delete is journalled only after a read has shown the resource, so the reads had caught up with its create.
	return d.Enclosed || t.node.Stage == state.Deleting && !d.Cluster, nil
}
