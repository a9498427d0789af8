package provision

import (
	"context"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Adoption is a way to build a journal from what exists.
type Adoption int

// The ways.
const (
	NotAdopting Adoption = iota
	// Recovering owns what bears the engine's RunID, and what has no tags but can only have been made along with that.
	Recovering
	// Importing owns nothing. The Irreplaceable node and its parts are imported, and the rest is borrowed.
	Importing
)

// Adopt is Plan for a run that has no journal. It also gives the nodes that a journal would have.
//
// Each node is looked up as if its create had been sent and the reply lost, since every kind knows how
// it is found again then. What a service does not read back, such as a secret, is unknown.
//
// The hints are nodes that the product has found by other means. Their inputs are what the resource
// has, so a graph that differs in a fixed one is refused. Those that are Done are looked up by their
// handle. Those that the graph lacks are kept as they are, for the next apply to delete, or, if they are Kept, for a destroy.
func (e *Engine) Adopt(ctx context.Context, g *Graph, hints *state.Run, how Adoption) (*Plan, []state.Node) {
	p := e.plan(ctx, g, hints, how)
	var nodes []state.Node
	for _, n := range g.nodes {
		if now := p.planned[n.ID]; now.seen != nil && now.seen.Status != Absent {
			nodes = append(nodes, e.observedRecord(now.record, *now.seen, now.claim))
		}
	}
	nodes = append(nodes, p.obsolete...)
	nodes = append(nodes, slices.DeleteFunc(hints.LiveNodes(), func(n state.Node) bool { return n.Stage != state.Kept || g.byID[n.ID] != nil })...)
	for i, n := range nodes {
		if claimOf(n) != foreign && createdAt(n).IsZero() {
			nodes[i].Found = time.Now().UTC()
		}
	}
	return p, nodes
}

// lookupRecord gives the record by which a node is looked up.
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

// verifyChildClaim checks the claim on a child that has no tags. It is the run's if its parent is, or if the run's cluster
// is there to have used it. Otherwise only the user can tell.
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
	return foreign, &ActionRequired{Flags: "--adopt " + n.ID, Reason: "has no tags, and nothing shows whether this run or someone else created it"}
}

// impliesOwnership reports whether a resource is the run's if it is there and has no tags to tell.
func (p *Plan) impliesOwnership(n *node) bool {
	switch {
	case n.Use == MustExist, n.AccountWide:
		return false
	case n.PartOf != "":
		return p.claimOn(n.PartOf) == owned
	case n.Use == Own:
		return true
	default:
		// It joins resources of the run's own.
		return len(n.needs) > 0 && !slices.ContainsFunc(n.needs, func(id string) bool { return p.claimOn(id) != owned })
	}
}

// Hint describes a resource to Adopt. It is the run's if the owner is a run's id, and imported if that is empty.
func Hint[In, Out any](n Node, stage state.Stage, owner string, kind Kind[In, Out], in In, out Out, cloudID string) state.Node {
	hint := state.Node{ID: n.ID, Kind: kind.Name(), Group: n.Group, Stage: stage, Scope: string(n.Scope), PartOf: n.PartOf,
		Inputs: marshal(in), Handle: marshal(out), CloudID: cloudID, Owner: owner, Imported: owner == ""}
	if n.PartOf != "" {
		hint.Needs = []string{n.PartOf}
	}
	return hint
}
