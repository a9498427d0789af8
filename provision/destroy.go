package provision

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Destroy deletes the resources that the run created or may have created, in reverse dependency order.
// A failure blocks only the dependencies of the failed node.
func (e *Engine) Destroy(ctx context.Context, journal *state.Journal, events *Stream) error {
	ctx, stop := fenced(ctx, journal)
	defer stop()
	return e.remove(ctx, journal.Run().LiveNodes(), journal, events)
}

func (e *Engine) remove(ctx context.Context, nodes []state.Node, journal *state.Journal, events *Stream) error {
	ids, tasks := make([]string, len(nodes)), map[string]*removeTask{}
	clusters := map[string]bool{}
	for i, n := range nodes {
		driver, err := e.driverOf(n)
		if err != nil {
			return err
		}
		ids[i], clusters[n.ID] = n.ID, driver.Cluster
		tasks[n.ID] = &removeTask{task: &task{Engine: e, journal: journal, events: events, driver: driver, node: n, removing: true}}
		if n.Deletable() && !driver.OneOff {
			tasks[n.ID].action = Delete
		}
	}
	for _, n := range nodes {
		needs := n.Needs
		if clusters[n.ID] {
			// The journal has no edges to resources that were discovered later.
			needs = clusterDependencies(clusters, nodes)
		}
		for _, id := range needs {
			if needed := tasks[id]; needed != nil {
				needed.dependents = append(needed.dependents, n.ID)
			}
		}
		if parent := tasks[n.PartOf]; parent != nil && parent.node.Deletable() {
			parent.parts, tasks[n.ID].deletedWithParent = append(parent.parts, tasks[n.ID]), true
		}
	}
	each := func(waitsFor func(string) []string, step func(*removeTask) error) error {
		failed := walk(ids, waitsFor, func(id string) error {
			t := tasks[id]
			t.began = time.Now()
			err := step(t)
			if isActionRequired(err) {
				t.showWaiting(err)
			} else if err != nil && ctx.Err() == nil {
				t.show(StepFailed, err.Error())
			}
			return err
		})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return failed.orNil()
	}

	// Open intents are resolved first, because the guards need all the cloud ids.
	sources := map[string][]string{}
	for _, n := range nodes {
		sources[n.ID] = placeholderSources(n, tasks)
		for _, id := range sources[n.ID] {
			tasks[id].idNeeded = true
		}
	}
	if err := each(func(id string) []string { return sources[id] }, func(t *removeTask) error { return t.resolveIntent(ctx) }); err != nil {
		return err
	}
	e.noteClusters(journal)
	guards := e.guards(ctx, journal.Run().LiveNodes(), tasks)
	return each(func(id string) []string { return tasks[id].dependents }, func(t *removeTask) error {
		keptFor, awaitsTeam := "", false
		for _, id := range t.dependents {
			switch tasks[id].outcome {
			case blocked:
				return nil
			case kept:
				keptFor = id
			case handedOff:
				awaitsTeam = true
			}
		}
		if t.driver.Cluster {
			defer e.noteClusters(journal)
		}
		// A team deletes a resource and its dependencies in one round. Any other dependency stays until the team has finished.
		if deletes := t.node.Deletable() && !t.deletedWithParent; awaitsTeam && deletes && !t.driver.manual {
			return nil
		} else if awaitsTeam && !deletes && keptFor == "" {
			t.outcome = handedOff
			return nil
		}
		return t.run(ctx, keptFor, guards[t.node.Group])
	})
}

// clusterDependencies lists the nodes that a cluster may depend on: those that are not clusters and do not depend on one.
// An out-of-date journal can contain a second cluster, and the two must not wait for each other.
func clusterDependencies(clusters map[string]bool, all []state.Node) (ids []string) {
	above := maps.Clone(clusters)
	for grew := true; grew; {
		grew = false
		for _, n := range all {
			if !above[n.ID] && slices.ContainsFunc(n.Needs, func(id string) bool { return above[id] }) {
				above[n.ID], grew = true, true
			}
		}
	}
	for _, n := range all {
		if !above[n.ID] {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// guard asks the engine's Guard about one group. The group's members share one answer, and ask again if it is too old.
// They share a second answer, afterPeers, once the command's other destroys have deleted their clusters.
type guard struct {
	shared, afterPeers, ask func() (usedBy string, err error)
}

// guards returns the guard of each group.
func (e *Engine) guards(ctx context.Context, live []state.Node, tasks map[string]*removeTask) map[string]guard {
	cloudIDs, staying := map[string][]string{}, map[string]string{}
	for _, n := range live {
		if t := tasks[n.ID]; t == nil {
			staying[n.CloudID] = n.ID
		} else if t.node.Deletable() {
			cloudIDs[n.Group] = append(cloudIDs[n.Group], n.CloudID)
		}
	}
	guards := map[string]guard{}
	for group, members := range cloudIDs {
		members = slices.DeleteFunc(members, func(id string) bool { return id == "" })
		ask := func() (string, error) {
			// If the spec starts to refer by id to a resource that it created, the old node looks obsolete but is still in use.
			for _, id := range members {
				if staying[id] != "" {
					return staying[id], nil
				}
			}
			// A listing may show a cluster that was just deleted for as long as any read may be stale.
			attempts, ends := e.lagBackoffFromNow(), time.Now().Add(max(e.Timing.Lag, e.Timing.ReadLag))
			attempts.lagEnds = func() time.Time { return ends }
			return retry(ctx, attempts, func(ctx context.Context) (string, error) {
				return e.Guard(ctx, group, members)
			})
		}
		askOnce := func() func() (string, error) {
			start := sync.OnceValue(func() func() (string, error) { return inBackground(ask) })
			return func() (string, error) { return start()() }
		}
		guards[group] = guard{shared: askOnce(), afterPeers: askOnce(), ask: ask}
	}
	return guards
}

// lagBackoffFromNow suits a destroy, in which the service releases a deleted cluster's resources after a delay.
func (e *Engine) lagBackoffFromNow() backoff {
	now := time.Now()
	return e.lagBackoff(func() time.Time { return now })
}

// lingering is a resource that still exists although the journal has it as gone.
// An untagged one is the run's only if its parent, whose cloud id is in within, also lingers.
type lingering struct {
	state.Node
	within string
}

// Lingering returns the nodes that the journal has as gone, but whose resources still exist and belong to the run.
// It lets a repeated destroy correct an earlier one that relied on a stale read.
func (e *Engine) Lingering(ctx context.Context, run *state.Run) ([]state.Node, error) {
	var reads []func() (lingering, error)
	for _, id := range slices.Sorted(maps.Keys(run.Nodes)) {
		n := run.Nodes[id]
		d, err := e.driverOf(n)
		// A part is deleted with its parent. For a unique id, the reply to a recent delete is better evidence than a read.
		deletable := err == nil && n.Owner != "" && !n.AccountWide && n.PartOf == "" && d.remove != nil
		if !deletable || n.Live() || n.Handle == nil || d.UniqueID && e.recent(n.Deleted) {
			continue
		}
		n.Stage = state.Created
		reads = append(reads, inBackground(func() (lingering, error) {
			seen, err := e.observeStored(ctx, d, n, true)
			switch {
			case err != nil, seen.Status == Absent, seen.Owner == Other:
				return lingering{}, err
			case seen.Owner == Us || d.UniqueID:
				return lingering{Node: n}, nil
			case d.parent != nil:
				return lingering{Node: n, within: d.parent(n.Inputs)}, nil
			default:
				// A name alone proves nothing, because someone else may have reused it since.
				return lingering{}, nil
			}
		}))
	}
	var nodes []state.Node
	var children []lingering
	var errs []error
	for _, read := range reads {
		found, err := read()
		if !isActionRequired(err) {
			errs = append(errs, err)
		}
		if found.within != "" {
			children = append(children, found)
		} else if found.Live() {
			nodes = append(nodes, found.Node)
		}
	}
	for _, child := range children {
		if slices.ContainsFunc(nodes, func(n state.Node) bool { return n.CloudID == child.within }) {
			nodes = append(nodes, child.Node)
		}
	}
	return nodes, cmp.Or(errs...)
}

// AccountsFor reports whether the journal accounts for a tagged resource: the resource is live, or was only just deleted.
func (e *Engine) AccountsFor(run *state.Run, cloudID string) bool {
	for _, n := range run.Nodes {
		if n.CloudID == cloudID && n.Owner != "" && (n.Live() || e.recent(n.Deleted)) {
			return true
		}
	}
	return false
}
