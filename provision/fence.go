package provision

import (
	"context"
	"encoding/json"

	"github.com/shiftwiz/shiftwiz/state"
)

type fenceKey struct{}

// fenced returns the context for work under a journal. It ends when the journal's lease is lost, and
// a Limiter confirms the lease just before it sends a request, because the process may have been paused.
func fenced(ctx context.Context, journal *state.Journal) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	held := journal.Held()
	unwatch := context.AfterFunc(held, func() { cancel(context.Cause(held)) })
	confirm := func() error {
		err := journal.Confirm()
		if err != nil {
			// A client may turn the error into a fault that is retried.
			cancel(err)
		}
		return err
	}
	return context.WithValue(ctx, fenceKey{}, confirm), func() {
		unwatch()
		cancel(nil)
	}
}

// passFence fails if the request belongs to an operation that may no longer be its run's writer.
func passFence(ctx context.Context) error {
	if confirm, ok := ctx.Value(fenceKey{}).(func() error); ok {
		return confirm()
	}
	return nil
}

// Exclusive takes a lock that the runs of a Home share. Work without a journal, such as a plan, writes nothing to shared
// state. It may then take another run's new resource for a candidate, but an operation looks again under the lock.
func Exclusive(home state.Home, purpose string) func(context.Context) (release func(), err error) {
	return func(ctx context.Context) (func(), error) {
		if ctx.Value(fenceKey{}) == nil {
			return home.ExclusiveToRead(ctx, purpose)
		}
		return home.Exclusive(ctx, purpose)
	}
}

// journalledFirst makes the operation's records durable before a verb that writes.
//
//go:noinline
func journalledFirst[Result any](write verb[Result]) verb[Result] {
	return func(ctx context.Context, op rawOp, inputs json.RawMessage) (none Result, _ error) {
		if op.task != nil {
			if err := op.task.journal.Sync(); err != nil {
				return none, err
			}
		}
		return write(ctx, op, inputs)
	}
}
