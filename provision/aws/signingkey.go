package aws

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// SigningKey is an issuer's private key in Secrets Manager, looked up by name. The key is stored nowhere else. The public
// key is always derived from the secret, so an interruption cannot leave a mismatched pair.
type SigningKey struct{ *Client }

// SigningKeyIn describes the secret.
type SigningKeyIn struct {
	Name string            `json:"name"`
	Tags map[string]string `json:"tags,omitempty"`
	// Untag lists the keys of tags that were removed from the spec.
	Untag []string `json:"untag,omitempty"`
}

func (in SigningKeyIn) Fixed() SigningKeyIn { return SigningKeyIn{Name: in.Name} }

func secretTags(tags map[string]string) []types.Tag {
	return tagList(tags, func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })
}

func secretTagMap(tags []types.Tag) map[string]string {
	return tagMap(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
}

func (SigningKey) Name() string { return "aws.signing-key" }

func (SigningKey) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Rewrites: []string{tagsKey}}
}

func (k SigningKey) Observe(ctx context.Context, op arnOp, in SigningKeyIn) (arnSeen, error) {
	out, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &in.Name})
	if err != nil {
		return arnSeen{}, err
	}
	seen := seenARN(aws.ToString(out.ARN), op.OwnerOf(secretTagMap(out.Tags)))
	if out.DeletedDate != nil {
		addDrift(&seen, "is scheduled for deletion", provision.Field{Path: "deletion", From: "scheduled"})
	}
	return withTagDrift(seen, retag(op, secretTagMap(out.Tags), in.Tags, in.Untag, caseSensitive)), nil
}

func (k SigningKey) Probe(ctx context.Context, _ arnOp, in SigningKeyIn) (provision.Evidence, error) {
	return provision.Exists, k.untag(ctx, in.Name, noSuchTag)
}

func (k SigningKey) tag(ctx context.Context, id string, tags map[string]string) error {
	_, err := k.secrets.TagResource(ctx, &secretsmanager.TagResourceInput{SecretId: &id, Tags: secretTags(tags)})
	return err
}

func (k SigningKey) untag(ctx context.Context, id string, keys ...string) error {
	_, err := k.secrets.UntagResource(ctx, &secretsmanager.UntagResourceInput{SecretId: &id, TagKeys: keys})
	return err
}

func (k SigningKey) Unmanaged(ctx context.Context, op arnOp, in SigningKeyIn) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	out, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &in.Name})
	if err != nil {
		return nil, err
	}
	return unmanagedTags(op, secretTagMap(out.Tags), in.Tags, func(ctx context.Context, key string) error {
		in := in
		in.Untag = []string{key}
		return k.Update(ctx, op, in)
	}), err
}

// Requires includes reading the new key, from which the issuer's key set is derived.
func (SigningKey) Requires(w provision.Write, op arnOp, in SigningKeyIn) []provision.Permission {
	// Secrets Manager ends an ARN with six random characters.
	secret, tags := on("secret:"+in.Name+"-??????"), op.Tags(in.Tags, redHatManaged())
	if op.Known != nil {
		secret = on(op.Known.ARN)
	}
	switch existing := secret.tagged(tags); w.Action {
	case provision.Create:
		return append(secret.sending(tags).needs("secretsmanager:CreateSecret", "secretsmanager:TagResource"),
			existing.needs("secretsmanager:GetSecretValue")...)
	case provision.Delete:
		return existing.needs("secretsmanager:DeleteSecret")
	default:
		return append(existing.retagging(w, "secretsmanager:TagResource", "secretsmanager:UntagResource"),
			existing.needsIf(w.Changes("deletion"), "secretsmanager:RestoreSecret")...)
	}
}

func (k SigningKey) Create(ctx context.Context, op arnOp, in SigningKeyIn) (arnSeen, error) {
	// Generating the key takes seconds, and Ctrl+C must not wait for it.
	generated := make(chan []byte, 1)
	go func() {
		// GenerateKey only fails if the size is too small.
		key, _ := rsa.GenerateKey(rand.Reader, 4096)
		generated <- pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	}()
	var key string
	select {
	case text := <-generated:
		key = string(text)
		k.redactor.Conceal(key)
	case <-ctx.Done():
		return arnSeen{}, context.Cause(ctx)
	}
	out, err := k.secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{
		Name: &in.Name, Description: new("Secret for " + in.Name), SecretString: &key, ClientRequestToken: &op.Token,
		Tags: secretTags(op.Tags(in.Tags, redHatManaged()))})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.ARN), provision.Us), nil
}

// Update fixes the tags and cancels a scheduled deletion, because the issuer's clusters sign their tokens with this key.
func (k SigningKey) Update(ctx context.Context, op arnOp, in SigningKeyIn) error {
	id := &op.Known.ARN
	live, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: id})
	if err == nil && live.DeletedDate != nil {
		_, err = k.secrets.RestoreSecret(ctx, &secretsmanager.RestoreSecretInput{SecretId: id})
	}
	if err != nil {
		return err
	}
	return retag(op, secretTagMap(live.Tags), in.Tags, in.Untag, caseSensitive).send(ctx, k, *id)
}

func (k SigningKey) Delete(ctx context.Context, op arnOp, _ SigningKeyIn) (bool, error) {
	_, err := k.secrets.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: &op.Known.ARN, ForceDeleteWithoutRecovery: new(true)})
	return true, err
}
