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
}

// Name implements provision.Kind.
func (SigningKey) Name() string { return "aws.signing-key" }

// Observe implements provision.Kind.
func (k SigningKey) Observe(ctx context.Context, op provision.Op[ARN], in SigningKeyIn) (provision.Observation[ARN], error) {
	out, err := k.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &in.Name})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	seen := seenARN(aws.ToString(out.ARN), op.Whose(tagMap(out.Tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })))
	if out.DeletedDate != nil {
		seen.Status, seen.Detail = provision.Drifted, "is scheduled for deletion, so restore it in Secrets Manager"
	}
	return seen, nil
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
		Tags: tagList(op.Tags(in.Tags, redHatManaged()), func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.ARN), provision.Us), nil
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
