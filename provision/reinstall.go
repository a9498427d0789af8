package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// ErrInstalled is the refusal to reinstall a cluster that may contain someone's data.
var ErrInstalled = errors.New("the cluster has been installed")

// failedInstallStep is the id of the step that deletes a failed cluster. The cluster's own step creates the new one.
func failedInstallStep(cluster string) string { return cluster + "/failed-install" }

// ReinstallBegun reports whether the last operation was a reinstall that has not finished deleting the failed cluster.
func ReinstallBegun(run *state.Run) bool {
	return slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool {
		deletesIt := func(s state.Step) bool { return s.ID == failedInstallStep(n.ID) }
		return n.Stage == state.Deleting && slices.ContainsFunc(run.Steps, deletesIt)
	})
}

// installed reports whether the journal shows that a cluster has ever been ready. The cluster's own stage is not enough,
// because it reverts while the cluster is busy. But nothing is added to a cluster before it is ready.
func installed(run *state.Run, cluster state.Node) bool {
	if cluster.ID == "" {
		return false
	}
	return cluster.Stage == state.Done || cluster.Imported || slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool {
		return n.Handle != nil && (n.PartOf == cluster.ID || slices.Contains(n.Needs, cluster.ID))
	})
}

// FailedInstall returns the node of the run's cluster if its install has failed, or if it has since been deleted.
// It returns the zero Node if the run has no cluster yet, or the install is in progress. The returned node is Gone if a
// reinstall has progressed further than the journal records. It writes nothing.
func (e *Engine) FailedInstall(ctx context.Context, run *state.Run) (state.Node, error) {
	for _, n := range run.LiveNodes() {
		d, err := e.driverOf(n)
		switch {
		case err != nil:
			return state.Node{}, err
		case !d.Cluster:
			continue
		case installed(run, n) || !n.Deletable():
			return state.Node{}, ErrInstalled
		}
		switch healthy, err := e.hasHealthyCluster(ctx, d, n); {
		case err != nil:
			return state.Node{}, fmt.Errorf("read %s: %w", n.ID, err)
		case healthy && n.Stage == state.Deleting:
			n.Stage = state.Gone
			return n, nil
		case healthy:
			return state.Node{}, nil
		case n.Stage == state.Deleting:
			return n, nil
		}
		switch seen, err := e.find(ctx, d, n, false); {
		case err != nil:
			return state.Node{}, fmt.Errorf("read %s: %w", n.ID, err)
		case seen.Status == Failed && seen.Owner == Us:
			return e.observedRecord(n, seen, owned), nil
		case seen.Status == Absent && n.Handle != nil:
			return n, e.provenGone(ctx, d, n, seen)
		}
	}
	return state.Node{}, nil
}

// hasHealthyCluster looks up the cluster by its name and the run's tag. An out-of-date journal may describe a failed
// cluster that has since been replaced, and on Azure a delete would then reach the replacement.
func (e *Engine) hasHealthyCluster(ctx context.Context, d Driver, n state.Node) (bool, error) {
	n.Handle, n.Intent = nil, nil
	seen, err := e.observeStored(ctx, d, n, false)
	return seen.Owner == Us && seen.Status != Absent && seen.Status != Failed, err
}

// provenGone stops a stale read from making a cluster that is still installing look deleted.
func (e *Engine) provenGone(ctx context.Context, d Driver, n state.Node, seen rawObservation) error {
	if !e.unproven(n, seen) {
		return nil
	}
	if d.probe != nil {
		if evidence, err := d.probe(ctx, e.op(n), n.Inputs); evidence == IsGone || Is(err, Missing) {
			return nil
		}
	}
	return e.staleReadError(n)
}

// removeFailedInstall deletes the cluster that Engine.Reinstall names, so that the plan can create it again.
func (e *Engine) removeFailedInstall(ctx context.Context, p *Plan, journal *state.Journal, events *Stream) error {
	if err := e.remove(ctx, []state.Node{journal.Node(e.Reinstall)}, journal, events); err != nil {
		return err
	}
	n := journal.Node(e.Reinstall)
	if n.Live() {
		return fmt.Errorf("%s was not deleted: %s", n.ID, n.Note)
	}
	p.planned[n.ID].deleted = n.Deleted
	return nil
}
