package aws

import (
	"bytes"
	"context"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The two files of a self-hosted issuer.
const (
	DiscoveryKey = ".well-known/openid-configuration"
	KeySetKey    = "keys.json"
)

// IssuerFile is an issuer's discovery document or key set, looked up by its object key.
type IssuerFile struct{ *Client }

// IssuerFileIn describes an issuer's file. The discovery document needs Issuer, and the key set needs Secret.
type IssuerFileIn struct {
	BucketIn
	Key    string `json:"key"`
	Issuer string `json:"issuer,omitzero"`
	Secret string `json:"secret,omitzero"`
}

func (IssuerFile) Name() string { return "aws.issuer-file" }

func (IssuerFile) Traits() provision.Traits { return provision.Traits{UniqueID: true, Enclosed: true} }

func (k IssuerFile) Observe(ctx context.Context, _ bareOp, in IssuerFileIn) (bareSeen, error) {
	_, err := k.s3.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account, Key: &in.Key})
	return readyIf(true, err)
}

func (IssuerFile) Requires(w provision.Write, _ bareOp, in IssuerFileIn) []provision.Permission {
	file := on(in.Bucket + "/" + in.Key)
	return append(file.either(w, "s3:PutObject", "s3:DeleteObject"), file.needsIf(w.Action == provision.Create, "s3:PutObjectTagging")...)
}

// Create omits the user's tags, because an S3 object can have only ten.
func (k IssuerFile) Create(ctx context.Context, op bareOp, in IssuerFileIn) (bareSeen, error) {
	body, err := k.content(ctx, in)
	if err != nil {
		return bareSeen{}, err
	}
	tags := url.Values{}
	for key, value := range op.Tags(redHatManaged()) {
		tags.Set(key, value)
	}
	_, err = k.s3.PutObject(ctx, &s3.PutObjectInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account, Key: &in.Key,
		Body: bytes.NewReader(body), Tagging: new(tags.Encode())})
	return readyIf(true, err)
}

func (k IssuerFile) Delete(ctx context.Context, _ bareOp, in IssuerFileIn) (bool, error) {
	_, err := k.s3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account, Key: &in.Key})
	return true, err
}

func (k IssuerFile) content(ctx context.Context, in IssuerFileIn) ([]byte, error) {
	if in.Key == DiscoveryKey {
		return discovery(in.Issuer)
	}
	key, err := k.publicKey(ctx, in.Secret)
	if err != nil {
		return nil, err
	}
	return keySet(key)
}

func discovery(issuer string) ([]byte, error) {
	return json.Marshal(struct {
		Issuer        string   `json:"issuer"`
		KeySet        string   `json:"jwks_uri"`
		ResponseTypes []string `json:"response_types_supported"`
		SubjectTypes  []string `json:"subject_types_supported"`
		Algorithms    []string `json:"id_token_signing_alg_values_supported"`
		Claims        []string `json:"claims_supported"`
	}{issuer, issuer + "/" + KeySetKey, []string{"id_token"}, []string{"public"}, []string{"RS256"},
		[]string{"aud", "exp", "sub", "iat", "iss"}})
}

// keySet derives the key id in the same way as the Kubernetes API server, so that the server's tokens refer to this key.
func keySet(key *rsa.PublicKey) ([]byte, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return nil, fmt.Errorf("encode the public key: %w", err)
	}
	id, text := sha256.Sum256(der), base64.RawURLEncoding.EncodeToString
	return json.Marshal(map[string][]map[string]string{"keys": {{
		"kty": "RSA", "alg": "RS256", "use": "sig", "kid": text(id[:]),
		"n": text(key.N.Bytes()), "e": text(big.NewInt(int64(key.E)).Bytes()),
	}}})
}

func (k IssuerFile) publicKey(ctx context.Context, secret string) (*rsa.PublicKey, error) {
	out, err := k.secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &secret})
	if err != nil {
		return nil, fmt.Errorf("read the signing key: %w", err)
	}
	if block, _ := pem.Decode([]byte(aws.ToString(out.SecretString))); block != nil {
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return &key.PublicKey, nil
		}
	}
	return nil, errors.New(secret + " does not contain an RSA key")
}
