package aws

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// keySlots is how many keys IAM allows a user.
	keySlots = 2
	// clocksApart is how much later than its request a key may seem to have been created.
	clocksApart = 5 * time.Minute
)

// AccessKey is a key of an IAM user. It has no name, token or tag, and its secret comes only with
// the reply. After a lost reply only the user can say which of the new and unused ones is the run's. That one is replaced.
type AccessKey struct {
	*Client
	// User is whose keys a census lists.
	User string
	// Exclusive keeps other runs of the home from making one at the same time.
	Exclusive func(context.Context) (release func(), err error)
	// HeldBy names another run that has a key, if one does.
	HeldBy func(id string) (string, error)
	// Save stores a new key's secret, and Saved gives it back, or an empty one.
	Save  func(id string, secret state.Secret) error
	Saved func(id string) (state.Secret, error)
	// Handed says that a cluster may have the key. It is then never replaced.
	Handed bool
}

// AccessKeyOut is its id.
type AccessKeyOut struct {
	ID string `json:"id"`
	// Inferred is in the journals of releases that took a key for the run's by elimination. That is no proof.
	Inferred bool `json:"adopted,omitzero"`
}

type (
	keyOp   = provision.Op[AccessKeyOut]
	keySeen = provision.Observation[AccessKeyOut]
)

func (AccessKey) Name() string { return "aws.access-key" }

func (AccessKey) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true}
}

func (k AccessKey) keys(ctx context.Context) ([]types.AccessKeyMetadata, error) {
	return collect(ctx, iam.NewListAccessKeysPaginator(k.iam, &iam.ListAccessKeysInput{UserName: &k.User}),
		func(page *iam.ListAccessKeysOutput) []types.AccessKeyMetadata { return page.AccessKeyMetadata })
}

func keyIDs(keys []types.AccessKeyMetadata) []string {
	return mapSlice(keys, func(key types.AccessKeyMetadata) string { return aws.ToString(key.AccessKeyId) })
}

func (k AccessKey) ListIDs(ctx context.Context) ([]string, func(), error) {
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, nil, err
	}
	keys, err := k.keys(ctx)
	if err != nil {
		release()
		return nil, nil, err
	}
	return keyIDs(keys), release, nil
}

// Observe takes a key whose secret is lost for Drifted.
func (k AccessKey) Observe(ctx context.Context, op keyOp, _ UserIn) (keySeen, error) {
	if op.Known != nil && k.Handed && !op.Removing {
		// Its owner may have rotated it since, and a new one would serve nobody.
		return keySeen{Status: provision.Ready, Out: *op.Known, CloudID: op.Known.ID}, nil
	}
	if op.Intent != nil {
		// With the lock, another run's key is either in its journal or not yet asked for.
		release, err := k.Exclusive(ctx)
		if err != nil {
			return keySeen{}, err
		}
		defer release()
	}
	keys, err := k.keys(ctx)
	if err != nil {
		return keySeen{}, err
	}
	own, err := k.own(ctx, op, keys)
	switch {
	case err != nil:
		return keySeen{}, err
	case own.ID == "" && len(keys) >= keySlots && !op.Removing && !op.Acted:
		return keySeen{}, &provision.ActionRequired{Reason: fmt.Sprintf("%s has both of the access keys that IAM allows, %s, and this run needs one of its own; "+
			"once you know that nothing uses one, free its slot with: aws iam delete-access-key --user-name %[1]s --access-key-id ID",
			k.User, strings.Join(keyIDs(keys), " and "))}
	case own.ID == "":
		return keySeen{}, nil
	}
	seen := keySeen{Status: provision.Ready, Out: own, CloudID: own.ID}
	secret, err := k.Saved(own.ID)
	if secret.Reveal() == "" {
		seen.Status, seen.Detail = provision.Drifted, "has lost its secret"
		seen.Fields = []provision.Field{{Path: "id", From: own.ID, To: "another, since its secret is lost"}}
	}
	return seen, err
}

// own picks the run's key. Its id is empty if there is none.
func (k AccessKey) own(ctx context.Context, op keyOp, keys []types.AccessKeyMetadata) (AccessKeyOut, error) {
	for _, id := range keyIDs(keys) {
		// A secret in the run's folder came with a reply to this run.
		if secret, err := k.Saved(id); err != nil {
			return AccessKeyOut{}, err
		} else if op.Known != nil && op.Known.ID == id && !op.Known.Inferred || op.Intent != nil && secret.Reveal() != "" {
			return AccessKeyOut{ID: id}, nil
		}
	}
	var chosen []string
	var err error
	if op.Known != nil && slices.Contains(keyIDs(keys), op.Known.ID) {
		chosen, err = op.Choose([]provision.Candidate{{ID: op.Known.ID}})
	} else if op.Intent != nil {
		chosen, err = k.choose(ctx, op, keys)
	}
	if len(chosen) == 0 {
		return AccessKeyOut{}, err
	}
	return AccessKeyOut{ID: chosen[0]}, nil
}

// choose asks about the keys that the creates of an intent may have made.
func (k AccessKey) choose(ctx context.Context, op keyOp, keys []types.AccessKeyMetadata) ([]string, error) {
	var candidates []provision.Candidate
	for _, key := range keys {
		id, made := aws.ToString(key.AccessKeyId), aws.ToTime(key.CreateDate)
		if op.Known != nil && op.Known.ID == id || slices.Contains(op.Intent.Before, id) || made.After(op.Intent.Last.Add(clocksApart)) {
			continue
		}
		if idle, err := k.idle(ctx, id); err != nil {
			return nil, err
		} else if idle {
			candidates = append(candidates, provision.Candidate{ID: id, Made: made})
		}
	}
	return op.Choose(candidates)
}

func (k AccessKey) Duplicates(ctx context.Context, op keyOp, _ UserIn) (duplicates []AccessKeyOut, current bool, err error) {
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, false, err
	}
	defer release()
	keys, err := k.keys(ctx)
	if err != nil {
		return nil, false, err
	}
	chosen, err := k.choose(ctx, op, keys)
	for _, id := range chosen {
		duplicates = append(duplicates, AccessKeyOut{ID: id})
	}
	return duplicates, slices.Contains(keyIDs(keys), op.Known.ID), err
}

// KeyIDs lists the user's keys.
func (k AccessKey) KeyIDs(ctx context.Context) ([]string, error) {
	keys, err := k.keys(ctx)
	return keyIDs(keys), unlessMissing(err)
}

// UnusedKeys lists the user's keys that have never been used, and that no other run has.
func (k AccessKey) UnusedKeys(ctx context.Context) (unused []string, err error) {
	keys, err := k.keys(ctx)
	for _, id := range keyIDs(keys) {
		if idle, err := k.idle(ctx, id); err != nil {
			return nil, err
		} else if idle {
			unused = append(unused, id)
		}
	}
	return unused, unlessMissing(err)
}

// idle is true of a key that may be one whose secret was lost, since nobody could have used that.
func (k AccessKey) idle(ctx context.Context, id string) (bool, error) {
	if holder, err := k.HeldBy(id); holder != "" || err != nil {
		return false, err
	}
	out, err := k.iam.GetAccessKeyLastUsed(ctx, &iam.GetAccessKeyLastUsedInput{AccessKeyId: &id})
	if provision.HasCode(err, "AccessDenied") {
		// IAM says the same of a key that it does not know, such as a deleted one that a stale list still has.
		return false, &provision.Fault{Class: provision.Transient, Message: err.Error()}
	}
	return err == nil && (out.AccessKeyLastUsed == nil || out.AccessKeyLastUsed.LastUsedDate == nil), unlessMissing(err)
}

func (k AccessKey) Create(ctx context.Context, _ keyOp, in UserIn) (keySeen, error) {
	out, err := k.iam.CreateAccessKey(ctx, &iam.CreateAccessKeyInput{UserName: &in.Name})
	if provision.HasCode(err, "LimitExceeded") {
		// The observation that follows a conflict names the keys.
		return keySeen{}, &provision.Fault{Class: provision.Conflict, Message: err.Error()}
	} else if err != nil {
		return keySeen{}, err
	}
	id, secret := aws.ToString(out.AccessKey.AccessKeyId), state.NewSecret(aws.ToString(out.AccessKey.SecretAccessKey))
	return keySeen{Status: provision.Ready, Out: AccessKeyOut{ID: id}, CloudID: id}, k.Save(id, secret)
}

// Update deletes a key whose secret is lost. The engine then finds it absent, and makes another.
func (k AccessKey) Update(ctx context.Context, op keyOp, in UserIn) error {
	_, err := k.Delete(ctx, op, in)
	return unlessMissing(err)
}

func (k AccessKey) Delete(ctx context.Context, op keyOp, in UserIn) (bool, error) {
	if op.Known.Inferred {
		if chosen, err := op.Choose([]provision.Candidate{{ID: op.Known.ID}}); len(chosen) == 0 {
			return true, err
		}
	}
	_, err := k.iam.DeleteAccessKey(ctx, &iam.DeleteAccessKeyInput{UserName: &in.Name, AccessKeyId: &op.Known.ID})
	return true, err
}
