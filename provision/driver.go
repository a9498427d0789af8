package provision

import (
	"context"
	"encoding/json"
	"fmt"
)

type (
	rawOp          = Op[json.RawMessage]
	rawObservation = Observation[json.RawMessage]
	// verb is one of a kind's methods, on inputs and handles in their stored form.
	verb[Result any] func(context.Context, rawOp, json.RawMessage) (Result, error)
)

// Driver calls a kind with inputs and handles in their stored form, so that the same
// code serves the nodes of a graph and the nodes that exist only in the journal.
type Driver struct {
	Traits
	manualVerbs
	name    string
	observe verb[rawObservation]
	// fixedDiff lists the differences that cannot be applied to an existing resource.
	fixedDiff func(from, to json.RawMessage) ([]Field, error)
	// format returns the state format that the inputs need, and knows fails if they have an unknown key.
	format func(inputs json.RawMessage) int
	knows  func(inputs json.RawMessage) error

	// These are nil if the kind lacks the method.
	create     verb[rawObservation]
	update     verb[None]
	remove     verb[bool]
	listed     verb[bool]
	probe      verb[Evidence]
	duplicates verb[duplicates]
	unmanaged  verb[[]Unmanaged]
	requires   func(Write, rawOp, json.RawMessage) []Permission
	parent     func(inputs json.RawMessage) string
	unnamed    Unnamed
}

// duplicates is the result of a Deduplicator.
type duplicates struct {
	handles []json.RawMessage
	current bool
}

// Drive returns a kind's Driver.
func Drive[In, Out any](kind Kind[In, Out]) Driver {
	d := Driver{name: kind.Name(), observe: observing(kind.Observe), fixedDiff: fixedDiff[In],
		format: formatOfInputs[In], knows: DecodeKnown[In]}
	d.unnamed, _ = kind.(Unnamed)
	d.manualVerbs = manualVerbsOf(kind)
	if k, ok := kind.(interface{ Traits() Traits }); ok {
		d.Traits = k.Traits()
	}
	if k, ok := kind.(Creator[In, Out]); ok {
		d.create = journalledFirst(observing(k.Create))
	}
	if k, ok := kind.(Updater[In, Out]); ok {
		d.update = untyped(func(ctx context.Context, op Op[Out], in In) (None, error) { return None{}, k.Update(ctx, op, in) })
		d.update = journalledFirst(d.update)
	}
	if k, ok := kind.(Deleter[In, Out]); ok {
		d.remove = journalledFirst(untyped(k.Delete))
	}
	if k, ok := kind.(Lister[In, Out]); ok {
		d.listed = untyped(k.Listed)
	}
	if k, ok := kind.(Prober[In, Out]); ok {
		d.probe = untyped(k.Probe)
	}
	if k, ok := kind.(Container[In, Out]); ok {
		d.unmanaged = untyped(k.Unmanaged)
	}
	if k, ok := kind.(Deduplicator[In, Out]); ok {
		d.duplicates = untyped(func(ctx context.Context, op Op[Out], in In) (found duplicates, err error) {
			var outs []Out
			outs, found.current, err = k.Duplicates(ctx, op, in)
			for _, out := range outs {
				found.handles = append(found.handles, marshal(out))
			}
			return found, err
		})
	}
	if k, ok := kind.(Privileged[In, Out]); ok {
		d.requires = func(w Write, op rawOp, inputs json.RawMessage) []Permission {
			// The plan or the destroy reports a node that cannot be decoded.
			all, _ := untyped(func(_ context.Context, op Op[Out], in In) ([]Permission, error) {
				return k.Requires(w, op, in), nil
			})(context.Background(), op, inputs)
			return all
		}
	}
	if k, ok := kind.(Child[In]); ok {
		d.parent = func(inputs json.RawMessage) string {
			in, _ := unmarshal[In](inputs) // The observation has already decoded them.
			return k.Parent(in)
		}
	}
	d.create, d.update, d.remove = inArea(d.Area, d.create), inArea(d.Area, d.update), inArea(d.Area, d.remove)
	return d
}

// inArea adds the kind's area to the denial of one of its writes.
//
//go:noinline
func inArea[Result any](area Area, write verb[Result]) verb[Result] {
	if write == nil {
		return nil
	}
	return func(ctx context.Context, op rawOp, inputs json.RawMessage) (Result, error) {
		result, err := write(ctx, op, inputs)
		if denial := DenialOf(err); denial != nil && !denial.Read {
			denial.Area = area
		}
		return result, err
	}
}

// untyped turns a kind's method into a verb. It and the other wrappers of verbs are not inlined, because
// the compiler would copy their closures for each use and each kind, which adds about 0.7 MB to the binary.
//
//go:noinline
func untyped[In, Out, Result any](method func(context.Context, Op[Out], In) (Result, error)) verb[Result] {
	return func(ctx context.Context, raw rawOp, inputs json.RawMessage) (none Result, _ error) {
		in, err := unmarshal[In](inputs)
		if err != nil {
			return none, err
		}
		op := Op[Out]{Token: raw.Token, Intent: raw.Intent, Removing: raw.Removing, LogSeen: raw.LogSeen, Acted: raw.Acted,
			Created: raw.Created, Repeated: raw.Repeated, Adopting: raw.Adopting, Undecided: raw.Undecided, opInternals: raw.opInternals}
		if raw.Known != nil {
			if op.Known, err = unmarshal[*Out](*raw.Known); err != nil {
				return none, err
			}
		}
		return method(ctx, op, in)
	}
}

//go:noinline
func observing[In, Out any](method func(context.Context, Op[Out], In) (Observation[Out], error)) verb[rawObservation] {
	return untyped(func(ctx context.Context, op Op[Out], in In) (rawObservation, error) {
		seen, err := method(ctx, op, in)
		return rawObservation{Status: seen.Status, Certain: seen.Certain, Owner: seen.Owner, Out: marshal(seen.Out), CloudID: seen.CloudID,
			TaggedFor: seen.TaggedFor, Detail: seen.Detail, Fields: seen.Fields, Log: seen.Log}, err
	})
}

func fixedDiff[In any](from, to json.RawMessage) ([]Field, error) {
	var sides [2]In
	for i, raw := range []json.RawMessage{from, to} {
		in, err := unmarshal[In](raw)
		if err != nil {
			return nil, err
		}
		if partly, ok := any(in).(interface{ Fixed() In }); ok {
			in = partly.Fixed()
		}
		sides[i] = in
	}
	return Diff(sides[0], sides[1]), nil
}

func unmarshal[T any](raw json.RawMessage) (T, error) {
	var value T
	if err := json.Unmarshal(raw, &value); err != nil {
		return value, fmt.Errorf("read the journalled node: %w", err)
	}
	return value, nil
}
