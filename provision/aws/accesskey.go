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

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// maxAccessKeys is IAM's limit for one user.
	maxAccessKeys = 2
	// maxClockSkew is how much later than its request a key's creation time may be.
	maxClockSkew = 5 * time.Minute
)

// AccessKey is an access key of an IAM user. A key has no name, token or tag, and IAM returns its secret only when it is created. If that
// reply is lost, only the user can say which of the new, unused keys belongs to the run. That key is then replaced.
type AccessKey struct {
	*Client
	// User is the IAM user whose keys are listed.
	User string
	// Exclusive takes a lock that stops other runs in the state directory from creating a key at the same time.
	Exclusive func(context.Context) (release func(), err error)
	// OwnedBy returns the name of another run that owns the key, or "".
	OwnedBy func(id string) (string, error)
	// Save stores a new key's secret. Saved returns a stored secret, which is empty if there is none.
	Save  func(id string, secret state.Secret) error
	Saved func(id string) (state.Secret, error)
	// GivenToCluster means that a cluster may have received the key. Such a key is never replaced.
	GivenToCluster bool
}

// AccessKeyOut identifies an access key.
type AccessKeyOut struct {
	ID string `json:"id"`
	// Inferred was written by releases that identified the run's key by elimination, which does not prove ownership.
	Inferred bool `json:"adopted,omitzero"`
}

type (
	keyOp   = provision.Op[AccessKeyOut]
	keySeen = provision.Observation[AccessKeyOut]
)

func (AccessKey) Name() string { return "aws.access-key" }

func (AccessKey) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, NonIdempotent: true, UniqueID: true}
}

func (k AccessKey) keys(ctx context.Context) ([]types.AccessKeyMetadata, error) {
	return collect(ctx, iam.NewListAccessKeysPaginator(k.iam, &iam.ListAccessKeysInput{UserName: &k.User}),
		func(page *iam.ListAccessKeysOutput) []types.AccessKeyMetadata { return page.AccessKeyMetadata })
}

func keyIDs(keys []types.AccessKeyMetadata) []string {
	return slice.Map(keys, func(key types.AccessKeyMetadata) string { return aws.ToString(key.AccessKeyId) })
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

// Observe reports a key whose secret is lost as Drifted.
func (k AccessKey) Observe(ctx context.Context, op keyOp, _ UserIn) (keySeen, error) {
	if op.Known != nil && k.GivenToCluster && !op.Removing {
		// The cluster's owner may have rotated the key, and nothing would use a replacement.
		return keySeen{Status: provision.Ready, Out: *op.Known, CloudID: op.Known.ID}, nil
	}
	if op.Intent != nil {
		// While the lock is held, another run's key is either in that run's journal or has not been requested.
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
	own, err := k.ownKey(ctx, op, keys)
	switch {
	case err != nil:
		return keySeen{}, err
	case own.ID == "" && len(keys) >= maxAccessKeys && !op.Removing && !op.Acted:
		return keySeen{}, &provision.ActionRequired{Reason: fmt.Sprintf(
			"%s has both of the access keys that IAM allows (%s), and shiftwiz needs to create one; when you are sure that "+
				"a key is unused, delete it with: aws iam delete-access-key --user-name %[1]s --access-key-id ID",
			k.User, strings.Join(keyIDs(keys), " and "))}
	case own.ID == "":
		return keySeen{}, nil
	}
	seen := keySeen{Status: provision.Ready, Out: own, CloudID: own.ID}
	secret, err := k.Saved(own.ID)
	if secret.Reveal() == "" {
		addDrift(&seen, "has lost its secret", provision.Field{Path: "id", From: own.ID, To: "a new key, because the secret is lost"})
	}
	return seen, err
}

// ownKey returns the run's key. The id is empty if the run has none.
func (k AccessKey) ownKey(ctx context.Context, op keyOp, keys []types.AccessKeyMetadata) (AccessKeyOut, error) {
	for _, id := range keyIDs(keys) {
		// A secret in the run's directory proves that IAM returned the key to this run.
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

// choose asks the user about the keys that the intent's create requests may have created.
func (k AccessKey) choose(ctx context.Context, op keyOp, keys []types.AccessKeyMetadata) ([]string, error) {
	var candidates []provision.Candidate
	for _, key := range keys {
		id, created := aws.ToString(key.AccessKeyId), aws.ToTime(key.CreateDate)
		tooNew := created.After(op.Intent.Last.Add(maxClockSkew))
		if op.Known != nil && op.Known.ID == id || slices.Contains(op.Intent.Before, id) || tooNew {
			continue
		}
		if unclaimed, err := k.unclaimed(ctx, id); err != nil {
			return nil, err
		} else if unclaimed {
			candidates = append(candidates, provision.Candidate{ID: id, Made: created})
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

func (k AccessKey) KeyIDs(ctx context.Context) ([]string, error) {
	keys, err := k.keys(ctx)
	return keyIDs(keys), unlessMissing(err)
}

// UnusedKeys lists the user's keys that have never been used and that no other run owns.
func (k AccessKey) UnusedKeys(ctx context.Context) (unused []string, err error) {
	keys, err := k.keys(ctx)
	for _, id := range keyIDs(keys) {
		if unclaimed, err := k.unclaimed(ctx, id); err != nil {
			return nil, err
		} else if unclaimed {
			unused = append(unused, id)
		}
	}
	return unused, unlessMissing(err)
}

// unclaimed reports whether a key has never been used and no other run owns it. Only such a key can be one whose secret was lost.
func (k AccessKey) unclaimed(ctx context.Context, id string) (bool, error) {
	if owner, err := k.OwnedBy(id); owner != "" || err != nil {
		return false, err
	}
	out, err := k.iam.GetAccessKeyLastUsed(ctx, &iam.GetAccessKeyLastUsedInput{AccessKeyId: &id})
	if provision.HasCode(err, "AccessDenied") {
		// IAM also returns AccessDenied for an unknown key, such as a deleted key that is still in a stale list.
		return false, &provision.Fault{Class: provision.Transient, Message: err.Error()}
	}
	return err == nil && (out.AccessKeyLastUsed == nil || out.AccessKeyLastUsed.LastUsedDate == nil), unlessMissing(err)
}

func (AccessKey) Requires(w provision.Write, _ keyOp, in UserIn) []provision.Permission {
	user := on("user/" + in.Name)
	return append(user.needsIf(w.Action != provision.Delete, "iam:CreateAccessKey"),
		user.needsIf(w.Action != provision.Create, "iam:DeleteAccessKey")...)
}

func (k AccessKey) Create(ctx context.Context, _ keyOp, in UserIn) (keySeen, error) {
	out, err := k.iam.CreateAccessKey(ctx, &iam.CreateAccessKeyInput{UserName: &in.Name})
	if provision.HasCode(err, "LimitExceeded") {
		// After a conflict the engine calls Observe, whose error names the existing keys.
		return keySeen{}, &provision.Fault{Class: provision.Conflict, Message: err.Error()}
	} else if err != nil {
		return keySeen{}, err
	}
	id, secret := aws.ToString(out.AccessKey.AccessKeyId), state.NewSecret(aws.ToString(out.AccessKey.SecretAccessKey))
	return keySeen{Status: provision.Ready, Out: AccessKeyOut{ID: id}, CloudID: id}, k.Save(id, secret)
}

// Update deletes a key whose secret is lost. The engine then finds the key absent and creates a new one.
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
