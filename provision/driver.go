package provision

import (
	"context"
	"encoding/json"
	"fmt"
)

type (
	rawOp          = Op[json.RawMessage]
	rawObservation = Observation[json.RawMessage]
)

// Driver runs a kind on inputs and handles as the journal holds them, so that one
// code path serves a node of the graph and a node that only the journal remembers.
type Driver struct {
	name    string
	observe func(context.Context, rawOp, json.RawMessage) (rawObservation, error)
	// These are nil if the kind lacks the verb.
	create func(context.Context, rawOp, json.RawMessage) (rawObservation, error)
	update func(context.Context, rawOp, json.RawMessage) (rawObservation, error)
	// remove answers Absent or Leaving.
	remove   func(context.Context, rawOp, json.RawMessage) (rawObservation, error)
	nameless Nameless

	// fixedDiff lists the differences that an existing resource cannot follow.
	fixedDiff                                            func(from, to json.RawMessage) ([]Field, error)
	unrepeatable, overwrites, slow, errand, unmistakable bool
}

// Drive makes a kind's Driver.
func Drive[In, Out any](kind Kind[In, Out]) Driver {
	d := Driver{name: kind.Name(), observe: untyped(kind.Observe), fixedDiff: fixedDiff[In]}
	_, d.unrepeatable = kind.(interface{ unrepeatable() })
	_, d.overwrites = kind.(interface{ overwrites() })
	_, d.slow = kind.(interface{ slow() })
	_, d.errand = kind.(interface{ errand() })
	_, d.unmistakable = kind.(interface{ unmistakable() })
	d.nameless, _ = kind.(Nameless)
	if k, ok := kind.(Creator[In, Out]); ok {
		d.create = untyped(k.Create)
	}
	if k, ok := kind.(Updater[In, Out]); ok {
		d.update = untyped(func(ctx context.Context, op Op[Out], in In) (Observation[Out], error) {
			return Observation[Out]{}, k.Update(ctx, op, in)
		})
	}
	if k, ok := kind.(Deleter[In, Out]); ok {
		d.remove = untyped(func(ctx context.Context, op Op[Out], in In) (Observation[Out], error) {
			if gone, err := k.Delete(ctx, op, in); err != nil || !gone {
				return Observation[Out]{Status: Leaving}, err
			}
			return Observation[Out]{Status: Absent}, nil
		})
	}
	return d
}

func untyped[In, Out any](verb func(context.Context, Op[Out], In) (Observation[Out], error),
) func(context.Context, rawOp, json.RawMessage) (rawObservation, error) {
	return func(ctx context.Context, raw rawOp, inputs json.RawMessage) (rawObservation, error) {
		in, err := unmarshal[In](inputs)
		if err != nil {
			return rawObservation{}, err
		}
		op := Op[Out]{Token: raw.Token, Intent: raw.Intent, Removing: raw.Removing, LogSeen: raw.LogSeen,
			Acted: raw.Acted, owner: raw.owner, runName: raw.runName, imported: raw.imported, journal: raw.journal}
		if raw.Known != nil {
			if op.Known, err = unmarshal[*Out](*raw.Known); err != nil {
				return rawObservation{}, err
			}
		}
		seen, err := verb(ctx, op, in)
		return rawObservation{Status: seen.Status, Owner: seen.Owner, Out: marshal(seen.Out), CloudID: seen.CloudID,
			Detail: Printable(seen.Detail), Fields: seen.Fields, Log: seen.Log}, err
	}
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
