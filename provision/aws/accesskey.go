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
	// IAM can take hours to show that a key was used, so its time is the best evidence. One made
	// atOnce with the request is taken for the run's, and the user is asked about one up to clocksApart.
	atOnce      = 10 * time.Second
	clocksApart = 5 * time.Minute
)

// AccessKey is a key of an IAM user. It has no name, token or tag, and its secret comes only with
// the reply. After a lost reply it is told apart by the keys that were there before, then replaced.
type AccessKey struct {
	*Client
	provision.Unrepeatable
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
	// Adopt is the user's choice among several candidates: an id, provision.AdoptNone, or empty.
	Adopt string
}

// AccessKeyOut is its id.
type AccessKeyOut struct {
	ID string `json:"id"`
	// Adopted says that it was inferred to be the run's, after a lost reply.
	Adopted bool `json:"adopted,omitzero"`
}

type (
	keyOp   = provision.Op[AccessKeyOut]
	keySeen = provision.Observation[AccessKeyOut]
)

// Name implements provision.Kind.
func (AccessKey) Name() string { return "aws.access-key" }

func (k AccessKey) keys(ctx context.Context) ([]types.AccessKeyMetadata, error) {
	return collect(ctx, iam.NewListAccessKeysPaginator(k.iam, &iam.ListAccessKeysInput{UserName: &k.User}),
		func(page *iam.ListAccessKeysOutput) []types.AccessKeyMetadata { return page.AccessKeyMetadata })
}

func keyIDs(keys []types.AccessKeyMetadata) []string {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = aws.ToString(key.AccessKeyId)
	}
	return ids
}

// Census implements provision.Nameless.
func (k AccessKey) Census(ctx context.Context) ([]string, func(), error) {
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
	case own.ID == "" && len(keys) >= keySlots && !op.Removing:
		return keySeen{}, &provision.Question{Reason: fmt.Sprintf("%s has both of the access keys that IAM allows, %s, and this run needs one of its own; "+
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
	var candidates []string
	sure := true
	for _, key := range keys {
		id := aws.ToString(key.AccessKeyId)
		secret, err := k.Saved(id)
		known := op.Known != nil && op.Known.ID == id
		switch {
		case err != nil:
			return AccessKeyOut{}, err
		case known && !op.Known.Adopted, op.Intent != nil && secret.Reveal() != "":
			return AccessKeyOut{ID: id}, nil
		case !known && !k.mayBeOwn(op.Intent, key):
			continue
		}
		if idle, err := k.idle(ctx, id); err != nil {
			return AccessKeyOut{}, err
		} else if idle {
			candidates, sure = append(candidates, id), known || k.Adopt == id || fromRequest(op.Intent, key) <= atOnce
		}
	}
	if len(candidates) > 1 || !sure {
		return AccessKeyOut{}, provision.WhichIsOurs(op.Intent.Last, candidates)
	}
	return AccessKeyOut{ID: strings.Join(candidates, ""), Adopted: true}, nil
}

func (k AccessKey) mayBeOwn(intent *state.Intent, key types.AccessKeyMetadata) bool {
	id := aws.ToString(key.AccessKeyId)
	return intent != nil && (k.Adopt == "" || k.Adopt == id) && !slices.Contains(intent.Before, id) && fromRequest(intent, key) <= clocksApart
}

func fromRequest(intent *state.Intent, key types.AccessKeyMetadata) time.Duration {
	return aws.ToTime(key.CreateDate).Sub(intent.Last).Abs()
}

// idle is true of a key that may be one whose secret was lost, since nobody could have used that.
func (k AccessKey) idle(ctx context.Context, id string) (bool, error) {
	if holder, err := k.HeldBy(id); holder != "" || err != nil {
		return false, err
	}
	out, err := k.iam.GetAccessKeyLastUsed(ctx, &iam.GetAccessKeyLastUsedInput{AccessKeyId: &id})
	if provision.HasCode(err, "AccessDenied") {
		// IAM says the same of a key that it does not know, such as a deleted one that a stale list still has.
		return false, &provision.Fault{Class: provision.Passing, Message: err.Error()}
	}
	return err == nil && (out.AccessKeyLastUsed == nil || out.AccessKeyLastUsed.LastUsedDate == nil), unlessMissing(err)
}

// Create implements provision.Creator.
func (k AccessKey) Create(ctx context.Context, _ keyOp, in UserIn) (keySeen, error) {
	out, err := k.iam.CreateAccessKey(ctx, &iam.CreateAccessKeyInput{UserName: &in.Name})
	if provision.HasCode(err, "LimitExceeded") {
		// The observation that follows a conflict names the keys.
		return keySeen{}, &provision.Fault{Class: provision.Conflict, Message: err.Error()}
	} else if err != nil {
		return keySeen{}, err
	}
	id := aws.ToString(out.AccessKey.AccessKeyId)
	return keySeen{Status: provision.Ready, Out: AccessKeyOut{ID: id}, CloudID: id}, k.Save(id, state.NewSecret(aws.ToString(out.AccessKey.SecretAccessKey)))
}

// Update deletes a key whose secret is lost. The engine then finds it absent, and makes another.
func (k AccessKey) Update(ctx context.Context, op keyOp, in UserIn) error {
	_, err := k.Delete(ctx, op, in)
	return unlessMissing(err)
}

// Delete implements provision.Deleter.
func (k AccessKey) Delete(ctx context.Context, op keyOp, in UserIn) (bool, error) {
	_, err := k.iam.DeleteAccessKey(ctx, &iam.DeleteAccessKeyInput{UserName: &in.Name, AccessKeyId: &op.Known.ID})
	return true, err
}
