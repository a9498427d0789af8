package provision

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// placeholderSources lists the nodes being removed whose outputs a requested node needs before it can be looked up.
func placeholderSources(n state.Node, tasks map[string]*removeTask) (ids []string) {
	if n.Stage != state.Requested {
		return nil
	}
	for _, p := range Placeholders(string(n.Inputs)) {
		if tasks[p.Node] != nil && p.Node != n.ID {
			ids = append(ids, p.Node)
		}
	}
	return ids
}

// resolveRequest finds out whether another team has created a requested resource. If not, the request is withdrawn.
func (t *removeTask) resolveRequest(ctx context.Context) error {
	t.node.Inputs = resolvePlaceholders(t.node.Inputs, func(id string) json.RawMessage { return t.journal.Node(id).Handle })
	// A resource cannot exist without the resource whose id it needs.
	for !hasPlaceholder(t.node.Inputs) {
		seen, err := t.observeOwned(ctx)
		switch {
		case err != nil:
			return err
		case seen.Status != Absent:
			t.node.Stage = state.Created
			return t.save()
		case t.replaced || !t.mayLag() && !t.Timing.MayMiss(t.node):
			t.withdrawn = true
			return nil
		}
		if err := t.pause(ctx, "making sure that the other team has not created it"); err != nil {
			return err
		}
	}
	t.withdrawn = true
	return nil
}

// handOffDelete is delete for a resource that another team deletes. It returns nil only once the resource is seen to be gone.
// The stage Deleting is journalled only after a read has shown the resource, so a later "not found" is not a stale read.
func (t *removeTask) handOffDelete(ctx context.Context, seen timedObservation) error {
	askedBefore := t.node.Awaited() == string(Delete)
	for seen.err == nil && seen.Status != Absent && (seen.Status == Leaving || askedBefore && t.mayLag()) {
		if err := t.pause(ctx, "checking whether the other team has deleted it"); err != nil {
			return err
		}
		seen = t.observeBeforeDelete(ctx)
	}
	if seen.err != nil || seen.Status == Absent {
		return seen.err
	}
	if err := t.checkUnused(ctx); err != nil {
		return err
	}
	t.node.Stage, t.node.Intent, t.node.Note = state.Deleting, nil, ""
	t.node.Manual = &state.Manual{Area: string(t.driver.Area), Action: string(Delete)}
	t.node.HandedOff, t.node.Format = true, max(t.node.Format, state.ManualFormat)
	if err := t.save(); err != nil {
		return err
	}
	t.outcome = handedOff
	return awaitTeam(t.driver.Area, Delete)
}

// checkUnused returns an InUse if the resource has users other than those that the team is to delete first, or has just deleted.
func (t *removeTask) checkUnused(ctx context.Context) error {
	if t.driver.checkUnused == nil {
		return nil
	}
	_, err := retry(ctx, t.lagBackoffFromNow(), func(ctx context.Context) (None, error) {
		return t.driver.checkUnused(ctx, t.currentOp(), t.node.Inputs)
	})
	if users, inUse := errors.AsType[*InUse](err); inUse && len(users.By) > 0 {
		staying := slices.Clone(users.By)
		for _, n := range t.journal.Run().LiveNodes() {
			staying = slices.DeleteFunc(staying, func(id string) bool { return id == n.CloudID && n.Awaited() == string(Delete) })
		}
		if len(staying) == 0 || t.recentlyDeleted(staying) {
			return nil
		}
	} else if Is(err, Missing) {
		return nil
	}
	return err
}
