package provision

import (
	"encoding/json"
	"slices"

	"github.com/shiftwiz/shiftwiz/state"
)

// Use says what a node does about a resource that already exists.
type Use int

// The uses.
const (
	// Own creates the resource. It is an error if someone else's resource has its name.
	Own Use = iota
	// Share uses the resource if it exists, and otherwise creates it.
	Share
	// MustExist only checks that the resource exists.
	MustExist
)

// Node describes one resource's place in a graph.
type Node struct {
	// ID is stable across runs, and is shown to people: role/demo-HCP-ROSA-Installer-Role.
	ID string
	// Group is the heading under which the node is shown. A destroy keeps all of a group or none of it.
	Group string
	Use   Use
	// Scope is the account that the resource is in. The kind that is given to Add must have a client for that account.
	Scope Scope
	// PartOf names the node whose deletion also deletes this one.
	PartOf string
	// DeleteBefore names a node that this one need not wait for, but that must outlive it.
	DeleteBefore string
	// Named nodes can be looked up before their dependencies exist, so that a plan finds name conflicts early.
	Named bool
	// AccountWide resources serve other clusters too, and are never deleted.
	AccountWide bool
	// Irreplaceable resources are reported, and not recreated, when they no longer exist.
	Irreplaceable bool
	// MayChangeExisting resources may be changed even if the run did not create them, once a plan has shown the change.
	MayChangeExisting bool
	// Revisit has an apply read the resource once more at its end, for outputs that depend on later nodes.
	Revisit bool
	// Key is the spec key that a conflict is reported under, and Fix says how to resolve the conflict.
	Key, Fix string
	// ReplaceAdvice says how to make a change that is not possible in place, if that does not require a new run.
	ReplaceAdvice string
	// Limit explains why the change is not possible in place, if that is not obvious.
	Limit string
}

type node struct {
	Node
	driver Driver
	needs  []string
	inputs func(*Needs) json.RawMessage
	// assumed is set by Assume.
	assumed bool
}

// Graph is the resources that a spec asks for. A node can only need earlier ones, so it has no cycles.
type Graph struct {
	nodes    []*node
	byID     map[string]*node
	listings []graphListing
}

// Ref refers to a node's output.
type Ref[Out any] struct{ ID string }

// Needs gives a node's input function the outputs of other nodes. Add runs that
// function once to see what it asks for, and those become the node's edges.
type Needs struct {
	asked  []string
	handle func(id string) json.RawMessage
}

// After orders the node after others whose outputs it does not use.
func (n *Needs) After(ids ...string) { n.asked = append(n.asked, ids...) }

// Get is the node's output, or the zero Out while a plan cannot know it.
func (r Ref[Out]) Get(n *Needs) Out {
	n.After(r.ID)
	var out Out
	if n.handle != nil {
		// The handle was encoded from this very type.
		_ = json.Unmarshal(n.handle(r.ID), &out)
	}
	return out
}

// Add puts a resource in the graph.
func Add[In, Out any](g *Graph, n Node, kind Kind[In, Out], inputs func(*Needs) In) Ref[Out] {
	if g.byID[n.ID] != nil {
		panic("provision: two nodes are named " + n.ID)
	}
	var needs Needs
	inputs(&needs)
	if n.PartOf != "" {
		needs.After(n.PartOf)
	}
	added := &node{Node: n, driver: Drive(kind), needs: slices.Compact(slices.Sorted(slices.Values(needs.asked))),
		inputs: func(n *Needs) json.RawMessage { return marshal(inputs(n)) }}
	if g.byID == nil {
		g.byID = map[string]*node{}
	}
	g.nodes, g.byID[n.ID] = append(g.nodes, added), added
	return Ref[Out]{ID: n.ID}
}

// Given is the input function of a node that uses no other's output, though it may wait for some.
func Given[In any](in In, after ...string) func(*Needs) In {
	return func(n *Needs) In {
		n.After(after...)
		return in
	}
}

// Assume makes a plan take it on trust that the MustExist nodes under a spec key are right, because another run has yet to
// create or change their resources. Such a plan is only for showing.
func (g *Graph) Assume(key string) {
	for _, n := range g.nodes {
		n.assumed = n.assumed || n.Key == key && n.Use == MustExist
	}
}

func (g *Graph) IDs() []string {
	ids := make([]string, len(g.nodes))
	for i, n := range g.nodes {
		ids[i] = n.ID
	}
	return ids
}

// Stored reads a live node's inputs and output from a journal.
func Stored[In, Out any](n state.Node, kind Kind[In, Out]) (in In, out Out, ok bool) {
	ok = n.Live() && n.Kind == kind.Name() && json.Unmarshal(n.Inputs, &in) == nil && json.Unmarshal(n.Handle, &out) == nil
	return in, out, ok
}
