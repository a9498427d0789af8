package provision

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

func (e *Engine) planNode(ctx context.Context, p *Plan, n *node, old state.Node) error {
	if _, err := e.Kinds.find(n.ID, n.Scope, n.driver.name); err != nil {
		return err
	}
	if claimOf(old) != foreign && Scope(old.Scope) != n.Scope {
		return n.cannotChange(old, []Field{{Path: "account", From: old.Scope, To: string(n.Scope)}})
	}
	now := p.planned[n.ID]
	handle := func(id string) json.RawMessage { return cmp.Or(p.planned[id], &planned{}).handle }
	now.inputs = p.inputsFrom(n, handle)
	now.expected, _ = n.expectedOutput(now.inputs)
	now.pruneAsked = old.Manual != nil && len(old.Manual.Prune) > 0
	now.deleted = old.Deleted
	if n.ID == e.Reinstall {
		now.seen, now.lingers = &rawObservation{Status: Absent}, true
		return nil
	}
	if n.assumed {
		if now.usable = old.Live(); now.usable {
			now.handle = old.Handle
		}
		return nil
	}
	needsUnknown := !n.Named && slices.ContainsFunc(n.needs, func(id string) bool { return !p.planned[id].usable })
	if !old.Live() && needsUnknown {
		return nil
	}
	if old.Stage == state.Requested {
		if hasPlaceholder(now.inputs) || needsUnknown && !n.handedOff() {
			return nil
		}
		if old.Inputs = resolvePlaceholders(old.Inputs, handle); hasPlaceholder(old.Inputs) {
			// The request needed a resource that does not exist, so it fixed no values.
			old.Inputs = now.inputs
		}
	}
	if old.Live() {
		// If this node turns out to have an error, its dependents must not report errors too.
		now.handle = old.Handle
	}
	if n.PartOf != "" && p.planned[n.PartOf].failed {
		return nil
	}
	gone, err := e.checkFixed(ctx, n, old, now.inputs)
	if unsure := slices.IndexFunc(n.needs, func(id string) bool { return p.planned[id].unproven }); err != nil && unsure >= 0 {
		// The resource still exists, and its inputs differ only because a dependency seems to be missing.
		return e.staleReadError(p.planned[n.needs[unsure]].record)
	} else if err != nil {
		return err
	}
	if gone && needsUnknown {
		// The resource was deleted with its dependencies, so its inputs have no ids to look it up by.
		now.handle = nil
		return nil
	}
	record := n.record(old, now.inputs)
	if p.adopting != NotAdopting {
		record = e.lookupRecord(p, n, record)
	}
	seen, err := e.observeForPlan(ctx, n, record)
	if err == nil {
		seen, err = e.correctForLag(ctx, n.driver, now, old, seen)
	}
	now.mayChange = n.MayChangeExisting && (old.Live() || err == nil && seen.Status == Drifted && !e.PlanNotShown)
	if isActionRequired(err) {
		now.question = err
		if old.Stage != state.Done || !bytes.Equal(old.Inputs, now.inputs) {
			// Apply asks the question again, because only then can the run be left waiting for the answer.
			return nil
		}
		// The spec does not change this node, so its question does not block other changes.
		seen, err = asJournalled(old), nil
	}
	if err != nil {
		return n.withSpecKey(err)
	}
	if seen, unclaimed := e.unclaimed(n, record, seen); unclaimed {
		now.seen, now.handle = &seen, nil
		return nil
	}
	now.record, now.claim, now.unproven = record, n.claim(record, seen, p.claimOn(n.PartOf)), e.unprovenAt(e.Began, record, seen)
	if p.adopting == Recovering {
		if now.claim, now.question = e.verifyChildClaim(p, n, now, seen); isActionRequired(now.question) {
			return nil
		}
	}
	if err := n.refuse(record, seen, now.claim, now.mayChange); err != nil {
		return e.noteIfStale(err, record, seen)
	}
	now.seen, now.handle, now.usable = &seen, nil, seen.Status == Ready || seen.Status == Drifted
	if seen.Status != Absent {
		now.handle = seen.Out
	}
	if claimOf(record) != foreign && seen.Owner != Other || now.mayChange {
		now.rewrite = e.toRewrite(n.driver, old, now.inputs)
	}
	return nil
}

// toRewrite lists the inputs that change while reads may still predate the run's last update.
// A read cannot then prove that a new value is in place, because the resource may have had that value earlier.
func (e *Engine) toRewrite(d Driver, old state.Node, inputs json.RawMessage) []string {
	if !old.Live() || !e.recent(old.Updated) {
		return nil
	}
	changes := Diff(old.Inputs, inputs)
	return slices.DeleteFunc(slices.Clone(d.Rewrites), func(key string) bool {
		return !slices.Contains(old.Rewrite, key) && !slices.ContainsFunc(changes, func(f Field) bool { return f.Within(key) })
	})
}

func asJournalled(n state.Node) rawObservation {
	seen := rawObservation{Status: Ready, Owner: Us, Out: n.Handle, CloudID: n.CloudID}
	if claimOf(n) == foreign {
		seen.Owner = Other
	}
	return seen
}

// withSpecKey adds the node's spec key to a kind's refusal.
func (n *node) withSpecKey(err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Key == "" {
		return &Refusal{Key: n.Key, Reason: refusal.Reason, Fix: refusal.Fix}
	}
	return err
}

// observeForPlan observes a node. It never returns an unproven absence that an apply could neither verify nor safely act on.
func (e *Engine) observeForPlan(ctx context.Context, n *node, record state.Node) (rawObservation, error) {
	for began, d := time.Now(), n.driver; ; ctx = Fresh(ctx) {
		seen, err := e.find(ctx, d, record, false)
		safeToApply := !d.harmfulToRepeat() || d.probe != nil || n.Irreplaceable || record.Stage == state.Deleting
		if err != nil || safeToApply || !e.unproven(record, seen) {
			return seen, err
		}
		if time.Since(began) > e.planPatience() {
			return seen, e.staleReadError(record)
		}
		if err := sleep(ctx, e.Timing.poll(time.Since(began))); err != nil {
			return seen, err
		}
	}
}

// correctForLag stops a plan from relying on a read that predates the run's last delete or update.
func (e *Engine) correctForLag(ctx context.Context, d Driver, now *planned, old state.Node, seen rawObservation) (rawObservation, error) {
	switch {
	case old.Stage == state.Gone && seen.Status != Absent && e.recent(old.Deleted) && old.Kind == "" && d.create != nil:
		// The resource was pruned. If someone has recreated it, the create reports a conflict.
		now.lingers = true
		return rawObservation{Status: Absent}, nil
	case old.Stage == state.Gone && seen.Status != Absent && e.recent(old.Deleted) && seen.CloudID == old.CloudID && d.create != nil:
		old.Stage = state.Done
		former, err := e.observeStored(Fresh(ctx), d, old, true)
		// If the second read misses it, one of the two is stale.
		if now.lingers = former.Owner != Other; now.lingers {
			seen = rawObservation{Status: Absent}
		}
		return seen, err
	case old.Stage == state.Done && seen.Status == Ready && e.recent(old.Updated) && !bytes.Equal(old.Inputs, now.inputs):
		// A spec that reverts to an earlier value would appear to be applied already.
		applied, err := e.observeStored(Fresh(ctx), d, old, false)
		if applied.Status == Drifted {
			now.outdated = old.Inputs
		}
		return seen, err
	default:
		return seen, nil
	}
}

// checkFixed refuses a change to the fixed inputs of an owned or imported resource, unless that resource is gone.
func (e *Engine) checkFixed(ctx context.Context, n *node, old state.Node, inputs json.RawMessage) (gone bool, err error) {
	if claimOf(old) == foreign {
		return false, nil
	}
	fields, err := n.driver.fixedDiff(old.Inputs, inputs)
	if err != nil || len(fields) == 0 {
		return false, err
	}
	seen, err := e.observeForPlan(ctx, n, old)
	if !isActionRequired(err) && (err != nil || seen.Status == Absent || seen.Owner == Other) {
		return err == nil, n.withSpecKey(err)
	}
	refusal := n.cannotChange(old, fields)
	if seen.Status == Failed && n.driver.Cluster && old.Stage != state.Done {
		refusal.Fix = "the install has failed, so add --reinstall to delete only the cluster and install it from this spec"
	}
	return false, refusal
}

func (n *node) cannotChange(old state.Node, fields []Field) *Refusal {
	changes := make([]string, len(fields))
	for i, f := range fields {
		changes[i] = fmt.Sprintf("%s from %s to %s", f.Path, cmp.Or(f.From, "none"), cmp.Or(f.To, "another"))
	}
	fix := "put the value back"
	if !old.Imported {
		fix += ", or " + cmp.Or(n.ReplaceAdvice, "apply the spec under another name to create a replacement")
	}
	return &Refusal{Key: n.Key, Reason: strings.TrimSuffix("cannot change "+strings.Join(changes, ", ")+": "+n.Limit, ": "), Fix: fix,
		Fixed: &FixedInputs{Cluster: n.driver.Cluster, Limit: n.Limit}}
}

// record returns the node as it will be journalled, with what is known about it so far.
func (n *node) record(old state.Node, inputs json.RawMessage) state.Node {
	r := old
	if claimOf(old) == foreign {
		// A foreign resource is looked up from scratch, because the spec may now name a different one.
		r = state.Node{Generation: old.Generation, Deleted: old.Deleted, HandedOff: old.HandedOff}
	}
	r.ID, r.Kind, r.Group, r.Needs, r.PartOf = n.ID, n.driver.name, n.Group, n.needs, n.PartOf
	if n.DeleteBefore != "" {
		r.Needs = slices.Sorted(slices.Values(append(slices.Clone(n.needs), n.DeleteBefore)))
	}
	r.AccountWide, r.Inputs, r.Note = n.AccountWide, inputs, ""
	r.Scope, r.Format = string(n.Scope), max(n.driver.Format, n.driver.format(inputs))
	if n.Scope != MainScope {
		r.Format = max(r.Format, scopeFormat)
	}
	return n.withManual(r)
}
