package provision

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Engine plans, applies and destroys the resources of one run.
type Engine struct {
	RunID, Name string
	Timing      Timing
	// NoWait ends an apply with ErrAccepted once the service has accepted an Irreplaceable resource.
	NoWait bool
	// PlanNotShown means that nobody sees the plan, so existing resources that are new to the run must not be changed.
	PlanNotShown bool
	// Reinstall is the node id of a cluster whose install has failed. The plan treats that node as gone,
	// and the apply deletes the cluster first.
	Reinstall string
	// Undecided is passed to kinds as Op.Undecided.
	Undecided bool
	// Answers are the user's answers to ownership questions: ids, or AdoptNone. They were given at Began,
	// so they do not apply to a create that was sent later, or to a question that was asked later.
	Answers []string
	// Began is when the command started, before its preflight.
	Began time.Time
	Kinds Registry
	// Manual are the areas in which the engine writes nothing, and hands each change to another team.
	Manual []Area
	// Guard returns the name of anything else that uses a group's resources.
	// It is called when the group's first resource is about to be deleted.
	Guard func(ctx context.Context, group string, cloudIDs []string) (usedBy string, err error)
	// Peer is set if the command operates on other runs at the same time.
	Peer *Peer

	// shared is set while a plan shares its reads.
	shared *sharedReads
}

func (e *Engine) driverOf(n state.Node) (Driver, error) {
	d, err := e.Kinds.find(n.ID, Scope(n.Scope), n.Kind)
	return e.restrict(d), err
}

// op returns what a kind may know about a journalled node.
func (e *Engine) op(n state.Node) rawOp {
	op := rawOp{Undecided: e.Undecided, opInternals: opInternals{owner: e.RunID, runName: e.Name}}
	if n.Live() {
		op.Intent, op.Repeated, op.imported = n.Intent, n.Earlier != nil, n.Imported
		op.awaited, op.unaccepted = n.Awaited() != "", n.Manual != nil && n.Stage == state.Requested
		// No create has been sent for an intent without a time.
		op.Adopting = n.Intent != nil && n.Intent.Last.IsZero()
		var askedAt time.Time
		if intent := openIntent(n); intent != nil {
			op.asked, askedAt = intent.Asked, intent.AskedAt
		}
		if !n.Sent.After(e.Began) && !askedAt.After(e.Began) {
			op.answers = e.Answers
		}
		if n.Owner != "" {
			// A resource that an earlier destroy kept is still tagged with that run's id.
			op.owner = n.Owner
		}
		if n.Handle != nil {
			op.Known = &n.Handle
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %s", op.owner, n.ID, n.Generation, n.Inputs))
	op.Token = hex.EncodeToString(sum[:16])
	return op
}

func (e *Engine) observe(ctx context.Context, d Driver, op rawOp, inputs json.RawMessage, b backoff) (rawObservation, error) {
	return retry(ctx, b, func(ctx context.Context) (rawObservation, error) {
		seen, err := d.observe(ctx, op, inputs)
		if Is(err, Missing) {
			return rawObservation{Status: Absent}, nil
		}
		return seen, err
	})
}

// observeStored observes a node once with its stored inputs, for a command that a person is waiting for.
func (e *Engine) observeStored(ctx context.Context, d Driver, n state.Node, removing bool) (rawObservation, error) {
	op := e.op(n)
	op.Removing = removing
	return e.observe(ctx, d, op, n.Inputs, e.Timing.readBackoff())
}
