package provision

import (
	"context"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Adoption is a way to build a journal from existing resources.
type Adoption int

// The adoption modes.
const (
	NotAdopting Adoption = iota
	// Recovering owns the resources tagged with the engine's RunID, and untagged ones that can only have been created with them.
	Recovering
	// Importing owns nothing. The Irreplaceable node and its parts are imported, and all other resources are only checked.
	Importing
)

// Adopt is Plan for a run that has no journal. It also returns the nodes that a journal would contain.
//
// Each node is looked up as if its create had been sent and the reply lost, because every kind can find its
// resource in that case. Values that a service does not return, such as secrets, are unknown.
//
// The hints are nodes that the product found by other means. Their inputs are the resource's actual values, so a graph
// that differs in a fixed input is refused. Hints that are Done are looked up by their handle. Hints that are not in
// the graph are returned unchanged, for the next apply to delete or, if they are Kept, for the next destroy.
func (e *Engine) Adopt(ctx context.Context, g *Graph, hints *state.Run, how Adoption) (*Plan, []state.Node) {
	p := e.plan(ctx, g, hints, how)
	var nodes []state.Node
	for _, n := range g.nodes {
		if now := p.planned[n.ID]; now.seen != nil && now.seen.Status != Absent {
			nodes = append(nodes, e.observedRecord(now.record, *now.seen, now.claim))
		}
	}
	nodes = append(nodes, p.obsolete...)
	kept := slices.DeleteFunc(hints.LiveNodes(), func(n state.Node) bool { return n.Stage != state.Kept || g.byID[n.ID] != nil })
	nodes = append(nodes, kept...)
	for i, n := range nodes {
		if claimOf(n) != foreign && createdAt(n).IsZero() {
			nodes[i].Found = time.Now().UTC()
		}
	}
	return p, nodes
}

// lookupRecord returns the record with which an adoption looks up a node.
func (e *Engine) lookupRecord(p *Plan, n *node, record state.Node) state.Node {
	if record.Stage == state.Done || n.driver.unnamed != nil {
		return record
	}
	record.Stage, record.Handle, record.Owner = state.Intended, nil, ""
	if p.adopting == Importing {
		record.Imported = n.Irreplaceable || p.claimOn(n.PartOf) == imported && !n.MayChangeExisting
	} else if p.impliesOwnership(n) {
		record.Owner = e.RunID
	}
	record.Intent = &state.Intent{}
	return record
}

// verifyChildClaim checks the claim on an untagged child. The run owns the child if it owns the parent, or if the run's
// cluster exists and so must have used the child. Otherwise only the user can decide.
func (e *Engine) verifyChildClaim(p *Plan, n *node, now *planned, seen rawObservation) (claim, error) {
	if now.claim != owned || seen.Owner != Untagged || n.driver.parent == nil || p.hasCluster || slices.Contains(e.Answers, n.ID) {
		return now.claim, nil
	}
	parent := n.driver.parent(now.inputs)
	for _, id := range n.needs {
		if other := p.planned[id]; other.claim == owned && other.seen.CloudID == parent {
			return owned, nil
		}
	}
	if len(e.Answers) > 0 {
		return foreign, nil
	}
	return foreign, &ActionRequired{Flags: "--adopt " + n.ID, Reason: "has no tags, so shiftwiz cannot tell who created it"}
}

// impliesOwnership reports whether the node's place in the graph shows that the run owns its resource, if that has no tags.
func (p *Plan) impliesOwnership(n *node) bool {
	switch {
	case n.Use == MustExist, n.AccountWide:
		return false
	case n.PartOf != "":
		return p.claimOn(n.PartOf) == owned
	case n.Use == Own:
		return true
	default:
		// The resource only connects resources that the run owns.
		return len(n.needs) > 0 && !slices.ContainsFunc(n.needs, func(id string) bool { return p.claimOn(id) != owned })
	}
}

// Hint describes a resource to Adopt. The owner is the id of the run that created it, or empty for an imported resource.
func Hint[In, Out any](n Node, stage state.Stage, owner string, kind Kind[In, Out], in In, out Out, cloudID string) state.Node {
	hint := state.Node{ID: n.ID, Kind: kind.Name(), Group: n.Group, Stage: stage, Scope: string(n.Scope), PartOf: n.PartOf,
		Inputs: marshal(in), Handle: marshal(out), CloudID: cloudID, Owner: owner, Imported: owner == ""}
	if n.PartOf != "" {
		hint.Needs = []string{n.PartOf}
	}
	return hint
}
