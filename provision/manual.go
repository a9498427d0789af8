package provision

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Area is a part of a cloud that another team may be responsible for. Its values are those of the spec's key manual.
type Area string

// The areas.
const (
	IAM     Area = "iam"
	Network Area = "network"
)

// Predictor is a kind whose output follows from its inputs, so that a resource and its dependents can be requested in one round.
// If a kind in a manual area is not a Predictor, each text in its output is a Placeholder.
type Predictor[In, Out any] interface {
	Predict(In) (out Out, cloudID string)
}

// Briefer is a kind for which another team needs values that only a service has, because an export works offline.
// Brief never writes. Its result is journalled as state.Manual.Values, so it must not contain secrets.
type Briefer[In, Out any] interface {
	Brief(context.Context, Op[Out], In) (map[string]string, error)
}

// UseChecker is a kind whose Delete may return an InUse. CheckUnused returns that error without writing, so that a resource
// which must be kept is never handed to another team for deletion.
type UseChecker[In, Out any] interface {
	CheckUnused(context.Context, Op[Out], In) error
}

// manualVerbs are the parts of a Driver that only a hand-off uses. A function is nil if the kind lacks the method.
type manualVerbs struct {
	// manual means that the kind's area is manual in this run.
	manual       bool
	predict      func(inputs json.RawMessage) (handle json.RawMessage, cloudID string)
	placeholders func(node string) json.RawMessage
	brief        verb[map[string]string]
	checkUnused  verb[None]
}

func manualVerbsOf[In, Out any](kind Kind[In, Out]) manualVerbs {
	v := manualVerbs{placeholders: placeholderOutput[Out]}
	if k, ok := kind.(Predictor[In, Out]); ok {
		v.predict = func(inputs json.RawMessage) (json.RawMessage, string) {
			in, _ := unmarshal[In](inputs) // The graph has just encoded them.
			out, cloudID := k.Predict(in)
			return marshal(out), cloudID
		}
	}
	if k, ok := kind.(Briefer[In, Out]); ok {
		v.brief = untyped(k.Brief)
	}
	if k, ok := kind.(UseChecker[In, Out]); ok {
		v.checkUnused = untyped(func(ctx context.Context, op Op[Out], in In) (None, error) { return None{}, k.CheckUnused(ctx, op, in) })
	}
	return v
}

// restrict takes every write away from a kind whose area is manual. Each driver that the engine uses passes through here.
func (e *Engine) restrict(d Driver) Driver {
	if d.manual || d.Area == "" || !slices.Contains(e.Manual, d.Area) {
		return d
	}
	refusal := fmt.Errorf("shiftwiz does not write %s, because the spec has manual: [%s]", d.name, d.Area)
	d.create, d.update, d.remove = refuse(d.create, refusal), refuse(d.update, refusal), refuse(d.remove, refusal)
	// A probe is a write, and duplicates only come from the engine's own creates.
	d.manual, d.probe, d.duplicates = true, nil, nil
	// The caller needs no permission for what the team does.
	d.requires = nil
	// These traits describe what the engine's own writes risk or prove.
	d.NonIdempotent, d.Overwrites, d.UniqueID, d.DeleteUnread, d.Rewrites = false, false, false, false, nil
	if list := d.unmanaged; list != nil {
		d.unmanaged = func(ctx context.Context, op rawOp, inputs json.RawMessage) ([]Unmanaged, error) {
			items, err := list(ctx, op, inputs)
			for i := range items {
				items[i].Delete = func(context.Context) error { return refusal }
			}
			return items, err
		}
	}
	return d
}

// refuse keeps a missing method nil, because a plan depends on which methods a kind has.
func refuse[Result any](write verb[Result], refusal error) verb[Result] {
	if write == nil {
		return nil
	}
	return func(context.Context, rawOp, json.RawMessage) (none Result, _ error) { return none, refusal }
}

// handedOff reports whether another team makes the node's changes. A node that is only checked has none.
func (n *node) handedOff() bool { return n.driver.manual && n.Use != MustExist }

// manualArea returns the area of a kind that another team writes, and otherwise "".
func (d Driver) manualArea() Area {
	if d.manual {
		return d.Area
	}
	return ""
}

// ManualArea returns the area of a journalled node that another team would delete, and otherwise "".
func (e *Engine) ManualArea(n state.Node) Area {
	d, _ := e.driverOf(n) // The operation reports a kind that is unknown.
	return d.manualArea()
}

// expectedOutput is the output that a node will have once it exists, or nil if that cannot be known.
func (n *node) expectedOutput(inputs json.RawMessage) (handle json.RawMessage, cloudID string) {
	switch {
	case n.driver.predict != nil:
		return n.driver.predict(inputs)
	case n.handedOff():
		return n.driver.placeholders(n.ID), ""
	default:
		return nil, ""
	}
}

// inputsFrom computes a node's inputs. Only a node that is handed off may be given an output that is merely expected.
func (p *Plan) inputsFrom(n *node, handle func(id string) json.RawMessage) json.RawMessage {
	return n.inputs(&Needs{handle: func(id string) json.RawMessage {
		if known := handle(id); known != nil || !n.handedOff() {
			return known
		}
		return p.planned[id].expected
	}})
}

// withManual marks the record of a node that is handed off, and unmarks any other.
func (n *node) withManual(r state.Node) state.Node {
	if r.HandedOff = r.HandedOff || n.handedOff() && r.Owner != ""; r.HandedOff {
		r.Format = max(r.Format, state.ManualFormat)
	}
	if !n.handedOff() {
		r.Manual = nil
		return r
	}
	if r.Format = max(r.Format, state.ManualFormat); r.Manual == nil {
		r.Manual = &state.Manual{Area: string(n.driver.Area)}
	}
	return r
}

// Awaited reports whether another team has been asked to create or change the resource. An Observe should then compare
// everything that was requested, including values that it otherwise trusts the run's own write to have set.
func (op Op[Out]) Awaited() bool { return op.awaited }

// Unaccepted reports whether another team has been asked to create the resource, and it has never matched its inputs.
// Anything beyond the inputs is then a difference, and not an unmanaged item.
func (op Op[Out]) Unaccepted() bool { return op.unaccepted }

// Prunes tells Brief whether the team is to remove the unmanaged item at this path.
func (op Op[Out]) Prunes(path string) bool {
	return slices.ContainsFunc(op.pruned, func(item state.PrunedItem) bool { return item.Path == path })
}

// mayLag reports whether reads may not show yet what another team has just done. Nobody knows when the team acted, so the wait
// is short, and starts again whenever another of the run's resources appears or disappears.
func (t *task) mayLag() bool {
	return min(time.Since(t.Began), time.Since(t.journal.Changed())) < t.Timing.GracePeriod
}

// OwnerTags are the tags that prove that a run owns a resource.
func OwnerTags(runID, name string) map[string]string {
	return map[string]string{OwnerKey: runID, nameTag: name}
}
