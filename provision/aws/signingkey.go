package aws

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// SigningKey is an issuer's private key in Secrets Manager, found again by name.
// The key is stored nowhere else: the public half is always derived from the secret,
// so no interruption can leave the two apart.
type SigningKey struct{ *Client }

// SigningKeyIn describes the secret.
type SigningKeyIn struct {
	Name string            `json:"name"`
	Tags map[string]string `json:"tags,omitempty"`
	// Untag are the keys of tags that have left the spec.
	Untag []string `json:"untag,omitempty"`
}

// Fixed leaves out the tags, which change in place.
func (in SigningKeyIn) Fixed() SigningKeyIn { return SigningKeyIn{Name: in.Name} }

func secretTags(tags map[string]string) []types.Tag {
	return tagList(tags, func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })
}

func secretTagMap(tags []types.Tag) map[string]string {
	return tagMap(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
}

// Name implements provision.Kind.
func (SigningKey) Name() string { return "aws.signing-key" }

// Traits describes its API to the engine.
func (SigningKey) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Rewrites: []string{tagsKey}}
}

// Observe implements provision.Kind.
func (k SigningKey) Observe(ctx context.Context, op provision.Op[ARN], in SigningKeyIn) (provision.Observation[ARN], error) {
	out, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &in.Name})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	seen := seenARN(aws.ToString(out.ARN), op.Whose(secretTagMap(out.Tags)))
	if out.DeletedDate != nil {
		seen.Status, seen.Detail = provision.Drifted, "is scheduled for deletion"
		seen.Fields = []provision.Field{{Path: "deletion", From: "scheduled"}}
	}
	return retagged(seen, retag(op, secretTagMap(out.Tags), in.Tags, in.Untag, exactly)), nil
}

// Probe implements provision.Prober.
func (k SigningKey) Probe(ctx context.Context, _ provision.Op[ARN], in SigningKeyIn) (provision.Evidence, error) {
	_, err := k.secrets.UntagResource(ctx, &secretsmanager.UntagResourceInput{SecretId: &in.Name, TagKeys: []string{noSuchTag}})
	return provision.Exists, err
}

// Unmanaged implements provision.Container.
func (k SigningKey) Unmanaged(ctx context.Context, op provision.Op[ARN], in SigningKeyIn) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	out, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &in.Name})
	if err != nil {
		return nil, err
	}
	live := secretTagMap(out.Tags)
	return unmanagedTags(op, live, in.Tags, func(ctx context.Context, key string) error {
		in := in
		in.Untag = []string{key}
		return k.Update(ctx, op, in)
	}), err
}

// Create implements provision.Creator.
func (k SigningKey) Create(ctx context.Context, op provision.Op[ARN], in SigningKeyIn) (provision.Observation[ARN], error) {
	// Finding the primes takes seconds, and Ctrl+C must not wait for it.
	made := make(chan []byte, 1)
	go func() {
		// It fails only for a size that is too small.
		key, _ := rsa.GenerateKey(rand.Reader, 4096)
		made <- pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	}()
	var key string
	select {
	case text := <-made:
		key = string(text)
		k.hidden.Conceal(key)
	case <-ctx.Done():
		return provision.Observation[ARN]{}, context.Cause(ctx)
	}
	out, err := k.secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{
		Name: &in.Name, Description: new("Secret for " + in.Name), SecretString: &key, ClientRequestToken: &op.Token,
		Tags: secretTags(op.Tags(in.Tags, redHatManaged()))})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.ARN), provision.Us), nil
}

// Update calls off a deletion, since the issuer's clusters sign with this very key, and mends the tags.
func (k SigningKey) Update(ctx context.Context, op provision.Op[ARN], in SigningKeyIn) error {
	id := &op.Known.ARN
	live, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: id})
	if err == nil && live.DeletedDate != nil {
		_, err = k.secrets.RestoreSecret(ctx, &secretsmanager.RestoreSecretInput{SecretId: id})
	}
	if err != nil {
		return err
	}
	return retag(op, secretTagMap(live.Tags), in.Tags, in.Untag, exactly).send(func(keys []string) error {
		_, err := k.secrets.UntagResource(ctx, &secretsmanager.UntagResourceInput{SecretId: id, TagKeys: keys})
		return err
	}, func(tags map[string]string) error {
		_, err := k.secrets.TagResource(ctx, &secretsmanager.TagResourceInput{SecretId: id, Tags: secretTags(tags)})
		return err
	})
}

// Delete implements provision.Deleter.
func (k SigningKey) Delete(ctx context.Context, op provision.Op[ARN], _ SigningKeyIn) (bool, error) {
	_, err := k.secrets.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: &op.Known.ARN, ForceDeleteWithoutRecovery: new(true)})
	return true, err
}

func (c *Client) publicKey(ctx context.Context, secret string) (*rsa.PublicKey, error) {
	out, err := c.secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &secret})
	if err != nil {
		return nil, fmt.Errorf("read the signing key: %w", err)
	}
	if block, _ := pem.Decode([]byte(aws.ToString(out.SecretString))); block != nil {
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return &key.PublicKey, nil
		}
	}
	return nil, errors.New(secret + " does not hold an RSA key")
}
