package provision

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/state"
)

// Permission is an action that the caller must be allowed on a resource.
type Permission struct {
	Action, Resource string
	// Guessed means that the resource's name is not known yet, so a policy that allows only some names may seem to deny the action.
	Guessed bool
	// Context has the request's condition keys. A key without values is known to be absent.
	Context map[string][]string
	// Area is that of the kind that needs the permission. The engine sets it.
	Area Area
}

// Denial is a permission that the caller lacks, according to a simulation or to a refused request.
type Denial struct {
	Permission
	// By names the policy that denies the action, unless that is one of the caller's own.
	By string
	// Doubt says why a simulation's result may not hold. Hint says what else a policy asks for.
	Doubt, Hint string
	// Read means that the refused request changes nothing, so shiftwiz would send it even if another team made the changes.
	Read bool
}

// Write is a planned change to one resource.
type Write struct {
	Action Action
	// Fields are what an update changes.
	Fields []Field
	// Pruned is set for an update that deletes one of a Container's items. It is the item's path within the node.
	Pruned string
}

// Changes reports whether the write changes that key, or one nested in it.
func (w Write) Changes(key string) bool {
	return slices.ContainsFunc(w.Fields, func(f Field) bool { return f.Within(key) })
}

// Privileged is a kind that declares the permissions that its writes need, including implied ones such as tagging a new resource.
// It omits those for work that is rarely needed, such as a probe. Inputs that come from other nodes may still be zero.
type Privileged[In, Out any] interface {
	Requires(Write, Op[Out], In) []Permission
}

// required returns the permissions for a write, or none if the kind has no method for that write.
func (e *Engine) required(d Driver, w Write, n state.Node, inputs json.RawMessage) []Permission {
	sends := map[Action]bool{Create: d.create != nil, Update: d.update != nil, Delete: d.remove != nil}
	if d.requires == nil || !sends[w.Action] {
		return nil
	}
	all := d.requires(w, e.op(n), inputs)
	for i := range all {
		all[i].Area = d.Area
	}
	return all
}

// LikelyPermissions predicts a plan's permissions before anything is read: those that create the nodes that the journal lacks.
// It leaves out account-wide resources, which usually exist.
func (e *Engine) LikelyPermissions(g *Graph, run *state.Run) (all []Permission) {
	for _, n := range g.nodes {
		if n.driver.requires != nil && n.Use != MustExist && !n.AccountWide && !run.Nodes[n.ID].Live() {
			inputs := n.inputs(&Needs{handle: func(id string) json.RawMessage { return run.Nodes[id].Handle }})
			all = append(all, e.required(e.restrict(n.driver), Write{Action: Create}, state.Node{}, inputs)...)
		}
	}
	return all
}

// PlanPermissions lists the permissions that a plan needs, if it also deletes the unmanaged resources that pruned chooses.
func (e *Engine) PlanPermissions(p *Plan, pruned func(resource string) bool) (all []Permission) {
	for _, c := range p.Changes {
		switch n, now := p.graph.byID[c.Resource], p.planned[c.Resource]; c.Action {
		case Create:
			all = append(all, e.required(n.driver, Write{Action: Create}, state.Node{}, now.inputs)...)
		case Update:
			all = append(all, e.required(n.driver, Write{Action: Update, Fields: c.Fields}, now.observed(), now.inputs)...)
		}
	}
	for _, l := range p.listings {
		for _, u := range l.found {
			if item, inside := strings.CutPrefix(u.Resource, l.within.ID+"/"); inside && pruned(u.Resource) {
				now := p.planned[l.within.ID]
				all = append(all, e.required(l.within.driver, Write{Action: Update, Pruned: item}, now.observed(), now.inputs)...)
			}
		}
	}
	actions := p.actions()
	deleted := slices.DeleteFunc(slices.Clone(p.obsolete), func(n state.Node) bool { return actions[n.ID] != Delete })
	return append(all, e.DeletePermissions(deleted)...)
}

// observed returns the node with the handle that the plan saw.
func (p *planned) observed() state.Node {
	n := p.record
	n.Stage, n.Handle = state.Done, p.handle
	return n
}

// DeletePermissions lists the permissions that deleting the nodes needs. It skips those whose kinds the engine does not have.
func (e *Engine) DeletePermissions(nodes []state.Node) (all []Permission) {
	for _, n := range nodes {
		withParent := slices.ContainsFunc(nodes, func(parent state.Node) bool { return parent.ID == n.PartOf && parent.Deletable() })
		if d, err := e.driverOf(n); err == nil && n.Deletable() && !withParent {
			all = append(all, e.required(d, Write{Action: Delete}, n, n.Inputs)...)
		}
	}
	return all
}

// DenialOf returns the permission whose lack caused an error, or nil.
func DenialOf(err error) *Denial {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Denied
	}
	return nil
}
