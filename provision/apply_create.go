package provision

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// maxSpentTokens limits the search for a client token that the service has not seen.
const maxSpentTokens = 20

// create makes one attempt. It returns the new resource, or nil if the next step is to observe.
// unproven means that the node's earlier resource may still exist, which the reply will show.
func (t *applyTask) create(ctx context.Context, attempts *backoff, unproven bool) (*rawObservation, error) {
	if t.created || t.driver.create == nil {
		return nil, errors.New("the resource should exist by now, but the service does not show it")
	}
	t.action, t.acted = Create, false
	t.show(StepRunning, "")
	attempt := createAttempt{unproven: unproven, known: t.node, stored: t.journal.Node(t.node.ID)}
	if t.node.Handle != nil {
		// The earlier resource is gone, and its client token would only return the record of that resource.
		t.node.Generation++
		t.node.Stage, t.node.Handle, t.node.CloudID, t.node.Owner, t.node.Imported = state.Gone, nil, "", "", false
		t.node.Found = time.Time{}
	}
	attempt.before = t.node
	var existing []string
	if t.driver.unnamed != nil {
		var release func()
		var err error
		existing, err = retry(ctx, t.lagBackoff(t.journal.Changed), func(ctx context.Context) (ids []string, err error) {
			ids, release, err = t.driver.unnamed.ListIDs(ctx)
			return ids, err
		})
		if err != nil {
			return nil, err
		}
		defer release()
	}
	if err := t.recordIntent(attempt, existing); err != nil {
		return nil, err
	}
	seen, err := t.driver.create(t.writing, t.currentOp(), t.node.Inputs)
	// The request may have taken effect at any moment until now.
	t.node.Sent = time.Now().UTC()
	if err != nil {
		return nil, t.createFailed(ctx, attempts, attempt, err)
	}
	if t.created, t.node.Rewrite = true, nil; t.node.Earlier != nil {
		replied := *t.node.Earlier
		replied.Replied = true
		t.node.Earlier = &replied
	}
	// Recorded before the release, so that an Unnamed resource is in the journal before another run lists the ids.
	return &seen, t.recordObservation(seen)
}

// createAttempt contains the versions of a node that a refused create may have to restore.
type createAttempt struct {
	unproven bool
	// stored is the journal's record and known is the task's. before is known without its earlier resource.
	stored, known, before state.Node
}

// recordIntent journals that a create is about to be sent. existing are the current ids of an Unnamed kind.
func (t *applyTask) recordIntent(attempt createAttempt, existing []string) error {
	intent, repeated := state.Intent{}, openIntent(t.node) != nil
	if repeated {
		intent = *openIntent(t.node)
	}
	if t.driver.unnamed != nil {
		if repeated && len(intent.Asked) > 0 {
			existing = intent.Asked
		}
		// The user is not asked again about ids that they have said are someone else's.
		if !repeated || slices.Contains(t.currentOp().answers, AdoptNone) {
			intent.Before = slices.Compact(slices.Sorted(slices.Values(slices.Concat(intent.Before, existing))))
		}
		// The same applies to the node's earlier resource, which a stale listing may still show.
		if id := attempt.known.CloudID; id != "" && !slices.Contains(intent.Before, id) {
			intent.Before = append(slices.Clone(intent.Before), id)
		}
	}
	token := t.currentOp().Token
	if attempt.unproven || repeated && intent.Token != token {
		// A resource that appears may come from an earlier create with other inputs.
		token = ""
	}
	intent.Last, intent.Token, intent.Replied = time.Now().UTC(), token, false
	if repeated && t.driver.duplicates != nil {
		t.node.Earlier = &intent
	}
	t.node.Stage, t.node.Owner, t.node.Intent, t.node.Sent = state.Intended, t.currentOp().owner, &intent, intent.Last
	return t.save()
}

// createFailed journals the result of a failed create. It returns nil if the task should observe and try again.
func (t *applyTask) createFailed(ctx context.Context, attempts *backoff, attempt createAttempt, err error) error {
	// The storage can refuse the secret of a resource that has just been created.
	if fault, ok := errors.AsType[*Fault](err); ok && fault.Class != Transient && !state.FromStorage(err) {
		// This attempt created nothing, so its intent must not let the run claim what someone else creates later.
		if t.node = attempt.before; attempt.unproven {
			t.node = attempt.known
		} else if !t.node.Live() {
			t.node.Stage = state.Gone
		}
		fixed, _ := t.driver.fixedDiff(attempt.stored.Inputs, t.node.Inputs)
		if attempt.unproven && fault.Class == Conflict && len(fixed) > 0 {
			t.node = attempt.stored
			return errors.Join(t.save(), t.graphNode.cannotChange(attempt.stored, fixed))
		}
	}
	// A recovered or out-of-date journal does not know every resource that the node has had.
	newToken := Is(err, SpentToken) && t.spentTokens < maxSpentTokens
	if newToken {
		t.spentTokens++
		t.node.Generation++
	}
	if err := t.save(); err != nil || newToken {
		return err
	}
	if Is(err, Lagging) {
		t.show(StepWaiting, "waiting for earlier changes to propagate")
	}
	if Is(err, Conflict) && !t.conflicted {
		// The next observation shows who owns the name.
		t.conflicted = true
		return nil
	}
	return attempts.again(ctx, err)
}
