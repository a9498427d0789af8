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

// parentReplaced reports whether the run made the resource that the node is within, and someone else's has its name now.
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
			err = &Fault{Class: Transient, Message: "the service shows it, but not " + parent.ID + ", which holds it; try again in a few minutes"}
		}
		return seen.Owner == Other, err
	}
	return false, nil
}

// timedObservation is an observation, with its time.
type timedObservation struct {
	rawObservation
	// unread says that no read has shown the resource, and that the delete's own reply is to tell whether it is there.
	unread bool
	err    error
	at     time.Time
}

var errNeverShown = errors.New("its create got no reply, and the service does not show it")

// freshFor is how long a sighting counts as made just before the delete. A guard can take minutes.
const freshFor = 2 * time.Second

// observeBeforeDelete is Absent only if there is evidence, beyond the reads, that the resource is gone.
func (t *removeTask) observeBeforeDelete(ctx context.Context) timedObservation {
	for {
		// Asked first, since only a read that was sent after the lag ended cannot be stale.
		recent := t.Timing.MayMiss(t.node) && !t.node.Deleted.After(createdAt(t.node))
		seen, err := t.observeOwned(ctx)
		found := timedObservation{rawObservation: seen, err: err, at: time.Now()}
		if err == nil && seen.Status != Absent && t.recent(t.node.Deleted) && t.node.Deleted.After(createdAt(t.node)) {
			// The read may show what an earlier destroy has deleted, and hide what someone has given its name since.
			if evidence, err := t.probe(ctx, t.node.Inputs); err != nil || evidence == IsGone {
				return timedObservation{err: err, at: found.at}
			}
			if found.err = t.pause(ctx, "the service shows it, though it was deleted at "+clockTime(t.node.Deleted)); found.err != nil {
				return found
			}
			continue
		}
		if err != nil || seen.Status != Absent || seen.Certain {
			return found
		}
		// The first delete's reply is the best evidence of all, where that can be sent without a read.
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
