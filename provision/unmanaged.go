package provision

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Unmanaged is something that the spec does not describe, in a cluster or on a resource that the run manages.
// Resources that the service itself owns are never listed.
type Unmanaged struct {
	// Resource is the id that its node has, or would have.
	Resource string `json:"resource"`
	// Detail describes the resource well enough to distinguish it from another with the same name.
	Detail string `json:"detail"`
	// Group is the heading to show the resource under. It defaults to the group of the containing node.
	Group string `json:"-"`
	// Target is how the service names the resource, for another team that is asked to delete it.
	Target string `json:"-"`
	// Delete sends its delete. An error of class Missing means that it is gone.
	Delete func(context.Context) error `json:"-"`

	// team is the area, if another team would delete the resource.
	team Area
}

type graphListing struct {
	within string
	list   func(context.Context, *Needs) ([]Unmanaged, error)
}

// ListUnmanaged adds a listing of the items in a node that other nodes could describe, such as a cluster's pools.
// Items whose ids are in the graph are omitted. The listing runs only if the node is owned or imported.
func (g *Graph) ListUnmanaged(within string, list func(context.Context, *Needs) ([]Unmanaged, error)) {
	g.listings = append(g.listings, graphListing{within, list})
}

// listing reads one node's contents, and keeps its result from when the plan was made.
type listing struct {
	within *node
	list   func(context.Context) ([]Unmanaged, error)
	found  []Unmanaged
	// ofNodes means that a later spec could describe each of them with a node of its own.
	ofNodes bool
}

func (l *listing) read(ctx context.Context, attempts backoff) ([]Unmanaged, error) {
	all, err := retry(ctx, attempts, l.list)
	for i, u := range all {
		all[i].Resource, all[i].Detail, all[i].Group = Printable(u.Resource), Printable(u.Detail), cmp.Or(u.Group, l.within.Group)
	}
	slices.SortFunc(all, func(a, b Unmanaged) int { return cmp.Compare(a.Resource, b.Resource) })
	if Is(err, Missing) {
		return nil, nil
	}
	return all, err
}

// listingsOf returns the listings of a node that exists and that the run manages.
func (e *Engine) listingsOf(p *Plan, n *node) (all []*listing) {
	now := p.planned[n.ID]
	if now.seen == nil || now.claim == foreign || n.AccountWide || !now.usable && (now.seen.Status != Pending || n.Irreplaceable) {
		return nil
	}
	if n.driver.unmanaged != nil {
		record := e.observedRecord(now.record, *now.seen, now.claim)
		all = append(all, &listing{within: n, list: func(ctx context.Context) ([]Unmanaged, error) {
			inside, err := n.driver.unmanaged(ctx, e.op(record), now.inputs)
			for i := range inside {
				inside[i].Resource, inside[i].team = n.ID+"/"+inside[i].Resource, n.driver.manualArea()
			}
			return inside, err
		}})
	}
	for _, l := range p.graph.listings {
		if l.within == n.ID {
			all = append(all, &listing{within: n, ofNodes: true, list: func(ctx context.Context) ([]Unmanaged, error) {
				return l.list(ctx, &Needs{handle: func(id string) json.RawMessage { return cmp.Or(p.planned[id], &planned{}).handle }})
			}})
		}
	}
	return all
}

func (e *Engine) planListings(ctx context.Context, p *Plan) {
	var all []*listing
	var reads []func() ([]Unmanaged, error)
	for _, n := range p.graph.nodes {
		for _, l := range e.listingsOf(p, n) {
			all = append(all, l)
			reads = append(reads, inBackground(func() ([]Unmanaged, error) { return l.read(ctx, e.Timing.readBackoff()) }))
		}
	}
	actions := p.actions()
	for i, l := range all {
		found, err := reads[i]()
		if err != nil {
			p.Errors = append(p.Errors, &StepError{ID: l.within.ID, Err: err})
		}
		l.found = slices.DeleteFunc(found, func(u Unmanaged) bool {
			return p.graph.byID[u.Resource] != nil || actions[u.Resource] == Delete
		})
		if len(l.found) > 0 {
			p.listings, p.Unmanaged = append(p.listings, l), append(p.Unmanaged, l.found...)
		}
	}
	place := func(u Unmanaged) int {
		return slices.IndexFunc(p.graph.nodes, func(n *node) bool { return n.Group == u.Group })
	}
	slices.SortStableFunc(p.Unmanaged, func(a, b Unmanaged) int { return cmp.Or(place(a)-place(b), cmp.Compare(a.Group, b.Group)) })
}

// Prune adds deletes for the chosen unmanaged resources to the plan, and returns their ids.
func (p *Plan) Prune(chosen func(resource string) bool) (ids []string) {
	p.pruning = map[string]bool{}
	for _, u := range p.Unmanaged {
		if chosen(u.Resource) {
			ids, p.pruning[u.Resource] = append(ids, u.Resource), true
			p.Changes = append(p.Changes, Deletion(u.Resource, u.Group).By(u.team))
		}
	}
	return ids
}

// prune deletes a node's items one at a time, because some are deleted by rewriting the list of the others.
func (e *Engine) prune(ctx context.Context, p *Plan, journal *state.Journal, events *Stream) StepErrors {
	failed := make([]StepErrors, len(p.listings))
	var all sync.WaitGroup
	for i, l := range p.listings {
		all.Go(func() {
			for _, u := range l.found {
				if !p.pruning[u.Resource] || ctx.Err() != nil {
					continue
				}
				t := &task{Engine: e, journal: journal, events: events,
					node: state.Node{ID: u.Resource, Group: u.Group}, action: Delete, began: time.Now()}
				var err error
				if u.team != "" {
					t.driver = l.within.driver
					err = t.awaitPrune(ctx, l, u, p.planned[l.within.ID].pruneAsked)
				} else {
					err = t.prune(ctx, l, u)
				}
				switch {
				case err == nil:
					t.show(StepDone, "")
				case isActionRequired(err):
					t.showWaiting(err)
					failed[i] = append(failed[i], &StepError{ID: u.Resource, Err: err})
				case ctx.Err() == nil:
					t.show(StepFailed, err.Error())
					failed[i] = append(failed[i], &StepError{ID: u.Resource, Err: err})
				}
			}
		})
	}
	all.Wait()
	return slices.Concat(failed...)
}

func (t *task) prune(ctx context.Context, l *listing, planned Unmanaged) error {
	t.show(StepRunning, "")
	// The operation's first record names what it prunes.
	if err := t.journal.Sync(); err != nil {
		return err
	}
	attempts := t.lagBackoffFromNow()
	attempts.notify = t.tryingAgain
	for {
		all, err := l.read(ctx, t.lagBackoffFromNow())
		if err != nil {
			return err
		}
		at := slices.IndexFunc(all, func(u Unmanaged) bool { return u.Resource == planned.Resource })
		switch {
		case at < 0 && t.acted:
			return nil
		case at >= 0 && all[at].Detail != planned.Detail && t.acted:
			// Someone has created another resource with the same name.
			return nil
		case at >= 0 && all[at].Detail != planned.Detail:
			return errors.New("not deleted, because it has changed since the plan was made; it is now " + all[at].Detail)
		case t.acted && time.Since(t.began) > 3*max(t.Timing.Lag, t.Timing.ReadLag):
			return errors.New("the service accepted the delete, but the resource still exists")
		case t.acted:
			err = t.pause(ctx, "waiting for it to be deleted")
		default:
			// The delete is sent even if the listing lacks the resource, because the listing may be stale.
			if err = planned.Delete(ctx); err == nil || Is(err, Missing) {
				t.acted, err = true, t.recordPruned(l)
			} else {
				err = attempts.again(ctx, err)
			}
		}
		if err != nil {
			return err
		}
	}
}

// recordPruned journals the time of the delete, so that a spec that then adds the resource does not rely on a stale read.
func (t *task) recordPruned(l *listing) error {
	old := t.journal.Node(t.node.ID)
	if !l.ofNodes || old.Live() {
		return nil
	}
	t.node.Stage, t.node.Inputs, t.node.Generation, t.node.Deleted = state.Gone, marshal(None{}), old.Generation, time.Now().UTC()
	return t.save()
}
