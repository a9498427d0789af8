package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// handOff is run for a node that another team writes. It only reads, and journals what the team has to do.
func (t *applyTask) handOff(ctx context.Context, pruned []state.PrunedItem) error {
	if t.takesTurn {
		// The team need not be asked for what another run of the command is creating. A read holds up no other run.
		_, release, err := t.Peer.takeTurn(ctx, t.node.ID)
		if err != nil {
			return err
		}
		release()
	}
	// The reads may trail a script that has just run, or a resource that has just appeared.
	patient := t.node.Awaited() != "" || t.Timing.MayMiss(t.node)
	for {
		seen := rawObservation{Status: Absent}
		if !hasPlaceholder(t.node.Inputs) {
			var err error
			if seen, err = t.find(ctx); err != nil {
				return err
			}
		}
		seen, unclaimed := t.unclaimed(t.graphNode, t.node, seen)
		detail := seen.Detail
		switch {
		case seen.Status == Failed:
			return t.plan.failure(t.graphNode, seen.Detail)
		case seen.Status == Pending, seen.Status == Busy, seen.Status == Leaving:
		case seen.Status != Ready && patient && t.mayLag():
			detail = "checking whether the other team's change has appeared"
		case seen.Status == Absent && t.node.Handle != nil && t.node.Deletable():
			// The team may have replaced the resource, and a replacement can have another id.
			t.markRequested()
			continue
		default:
			return t.recordHandOff(ctx, seen, unclaimed, pruned)
		}
		if err := t.pause(ctx, detail); err != nil {
			return err
		}
	}
}

// unclaimed reports whether a requested resource has appeared without the run's tag. The team may have left the tag out, and a
// destroy would then miss the resource, so the result is a difference. The run may still share another run's resource.
func (e *Engine) unclaimed(n *node, record state.Node, seen rawObservation) (rawObservation, bool) {
	shared := n.AccountWide || n.Use == Share && (seen.TaggedFor != "" || slices.Contains(e.Answers, AdoptNone))
	if !n.handedOff() || record.Stage != state.Requested || seen.Status == Absent || seen.Owner != Other || shared {
		return seen, false
	}
	otherwise := cmp.Or(n.Fix, "delete or rename it")
	if n.Use == Share {
		otherwise = "resume with --adopt none to use it as an existing resource"
	}
	return rawObservation{Status: Drifted, Owner: Other,
		Fields: []Field{{Path: "tags." + OwnerKey, From: seen.TaggedFor, To: record.Owner}},
		Detail: "is not tagged for " + e.Name + ", so the script does not touch it; if it was created for " + e.Name +
			", add the tag, and otherwise " + otherwise}, true
}

func (t *applyTask) recordHandOff(ctx context.Context, seen rawObservation, unclaimed bool, pruned []state.PrunedItem) error {
	n, manual := t.graphNode, state.Manual{Area: string(t.driver.Area), Prune: pruned}
	switch {
	case unclaimed:
		t.node.Handle = nil
	case seen.Status == Absent:
		if err := n.refuse(t.node, seen, foreign, false); err != nil {
			return err
		}
		t.markRequested()
		_, t.node.CloudID = n.expectedOutput(t.node.Inputs)
	default:
		if err := t.acceptObservation(seen); err != nil {
			return err
		}
	}
	if seen.Status != Ready {
		if t.action = Update; seen.Status == Absent {
			t.action = Create
		}
		manual.Action, manual.Shared = string(t.action), n.Use == Share && t.node.Stage == state.Requested
		for _, difference := range differences(seen) {
			manual.Differences = append(manual.Differences, t.events.Redact(difference))
		}
	}
	if t.driver.brief != nil && t.node.Owner != "" && !hasPlaceholder(t.node.Inputs) {
		op := t.currentOp()
		op.pruned = pruned
		var err error
		manual.Values, err = retry(ctx, t.lagBackoffFromNow(), func(ctx context.Context) (map[string]string, error) {
			return t.driver.brief(ctx, op, t.node.Inputs)
		})
		if err != nil {
			return err
		}
	}
	t.node.Manual, t.node.HandedOff = &manual, t.node.HandedOff || t.node.Owner != ""
	if err := t.save(); err != nil {
		return err
	}
	switch {
	case seen.Status != Ready:
		return awaitTeam(t.driver.Area, t.action)
	case t.node.Owner == "":
		t.show(StepExisting, "")
	default:
		t.show(StepDone, "")
	}
	return nil
}

// markRequested forgets the node's earlier resource, if it had one.
func (t *applyTask) markRequested() {
	if t.node.Owner = t.currentOp().owner; t.node.Handle != nil {
		// The earlier resource may still hold a name that was derived from the token.
		t.node.Generation++
	}
	t.node.Stage, t.node.Handle, t.node.Intent, t.node.Imported = state.Requested, nil, nil, false
}

// acceptObservation is recordObservation without the write to the journal. A requested resource stays requested until it matches.
func (t *applyTask) acceptObservation(seen rawObservation) error {
	claim := t.graphNode.claim(t.node, seen, claimOf(t.journal.Node(t.node.PartOf)))
	if err := t.graphNode.refuse(t.node, seen, claim, t.plan.mayChange); err != nil {
		return err
	}
	if claimOf(t.node) == owned && claim == foreign {
		if err := t.disownParts(); err != nil {
			return err
		}
	}
	requested := t.node.Stage == state.Requested
	if requested && t.node.Handle == nil {
		// These times are those of the node's earlier resource.
		t.node.Sent, t.node.Found = time.Time{}, time.Time{}
	}
	if t.node = t.observedRecord(t.node, seen, claim); requested && seen.Status != Ready {
		t.node.Stage = state.Requested
	}
	return nil
}

// longestShownValue keeps whole policies out of a message. The observation's detail says what is wrong with one.
const longestShownValue = 200

// differences also lists the detail and fields of an absent resource, which describe what the team may have created instead.
func differences(seen rawObservation) (all []string) {
	if seen.Status != Drifted && seen.Status != Absent {
		return nil
	}
	if seen.Detail != "" {
		all = append(all, seen.Detail)
	}
	for _, f := range seen.Fields {
		if max(len(f.From), len(f.To)) > longestShownValue || strings.HasPrefix(f.To, "{") {
			all = append(all, f.Path+" differs")
		} else {
			all = append(all, fmt.Sprintf("%s is %s, but must be %s", f.Path, cmp.Or(f.From, "not set"), cmp.Or(f.To, "removed")))
		}
	}
	return all
}

// awaitTeam is the error of a step that another team has to carry out. It holds the deletes, because the steps that it
// blocks may create their replacements.
func awaitTeam(area Area, action Action) error {
	return &ActionRequired{Reason: "waiting for another team to " + string(action) + " it", Team: area, HoldsDeletes: true}
}

// showWaiting shows who a step that ended in an ActionRequired is waiting for.
func (t *task) showWaiting(err error) {
	if question, _ := errors.AsType[*ActionRequired](err); question.Team != "" {
		t.show(StepWaiting, question.Reason)
	} else {
		t.show(StepWaiting, "waiting for you")
	}
}

// prunedFrom lists the unmanaged items that are to be removed from a node.
func (p *Plan) prunedFrom(n *node) (items []state.PrunedItem) {
	for _, l := range p.listings {
		for _, u := range l.found {
			if l.within == n && p.pruning[u.Resource] {
				items = append(items, state.PrunedItem{Path: strings.TrimPrefix(u.Resource, n.ID+"/"), Target: u.Target})
			}
		}
	}
	return items
}

// awaitPrune checks that another team has removed an unmanaged item. The node that contains the item has journalled the request.
func (t *task) awaitPrune(ctx context.Context, l *listing, planned Unmanaged, askedBefore bool) error {
	for {
		all, err := l.read(ctx, t.lagBackoffFromNow())
		switch {
		case err != nil:
			return err
		case !slices.ContainsFunc(all, func(u Unmanaged) bool { return u.Resource == planned.Resource }):
			return nil
		case !askedBefore || !t.mayLag():
			return awaitTeam(l.within.driver.Area, Delete)
		}
		if err := t.pause(ctx, "checking whether the other team's change has appeared"); err != nil {
			return err
		}
	}
}
