//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/url"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

// account is the contents of an AWS account, in the format of the rosa CLI's recorded results.
type account struct {
	Roles     []role       `json:"roles"`
	Policies  []policy     `json:"customer_policies"`
	Providers []provider   `json:"oidc_providers"`
	Configs   []oidcConfig `json:"ocm_oidc_configs"`
	Buckets   []bucket     `json:"buckets"`
	Secrets   []secret     `json:"secrets"`
}

type role struct {
	Name     string          `json:"name"`
	Path     string          `json:"path"`
	Tags     tags            `json:"tags"`
	Trust    json.RawMessage `json:"trust_policy"`
	Boundary *string         `json:"permissions_boundary"`
	Inline   []string        `json:"inline_policies"`
	Attached []string        `json:"attached_policies"`
}

type policy struct {
	Name     string          `json:"name"`
	Path     string          `json:"path"`
	Tags     tags            `json:"tags"`
	Document json.RawMessage `json:"document"`

	arn, version string
}

type provider struct {
	ARN         string   `json:"arn"`
	URL         string   `json:"url"`
	ClientIDs   []string `json:"client_ids"`
	Thumbprints []string `json:"thumbprints"`
	Tags        tags     `json:"tags"`
}

type bucket struct {
	Name    string            `json:"name"`
	Objects map[string]object `json:"objects"`
	Tags    tags              `json:"tags"`
	Policy  json.RawMessage   `json:"policy"`
	Block   map[string]*bool  `json:"public_access_block"`
}

type object struct {
	ContentType string          `json:"content_type"`
	Tags        tags            `json:"tags"`
	JSON        json.RawMessage `json:"json"`
}

type secret struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Tags        tags   `json:"tags"`
	PEMType     string `json:"pem_type"`

	arn string
	der []byte
}

// parseAccount rejects unknown keys, so that every recorded value is compared.
func parseAccount(t *testing.T, text []byte) account {
	t.Helper()
	var a account
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(&a))
	return a
}

// account reads the roles, policies and providers of IAM, and all of S3 and Secrets Manager.
// Every list here fits one page.
func (m moto) account() account {
	return account{Roles: m.roles(), Policies: m.policies(), Providers: m.providers(), Buckets: m.buckets(), Secrets: m.storedSecrets()}
}

// policies returns the customer managed policies, each with the document of its default version.
func (m moto) policies() (all []policy) {
	t, ctx := m.t, m.t.Context()
	listed, err := m.iam.ListPolicies(ctx, &iam.ListPoliciesInput{Scope: iamtypes.PolicyScopeTypeLocal})
	must(t, err)
	for _, item := range listed.Policies {
		tagged, err := m.iam.ListPolicyTags(ctx, &iam.ListPolicyTagsInput{PolicyArn: item.Arn})
		must(t, err)
		got, err := m.iam.GetPolicyVersion(ctx, &iam.GetPolicyVersionInput{PolicyArn: item.Arn, VersionId: item.DefaultVersionId})
		must(t, err)
		document, err := url.PathUnescape(*got.PolicyVersion.Document)
		must(t, err)
		all = append(all, policy{*item.PolicyName, *item.Path, tagsOf(t, tagged.Tags), []byte(document), *item.Arn, *item.DefaultVersionId})
	}
	return all
}

func (m moto) roles() (all []role) {
	t, ctx := m.t, m.t.Context()
	listed, err := m.iam.ListRoles(ctx, &iam.ListRolesInput{})
	must(t, err)
	for _, item := range listed.Roles {
		// ListRoles omits the tags and the permissions boundary.
		got, err := m.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: item.RoleName})
		must(t, err)
		trust, err := url.PathUnescape(*got.Role.AssumeRolePolicyDocument)
		must(t, err)
		inline, err := m.iam.ListRolePolicies(ctx, &iam.ListRolePoliciesInput{RoleName: item.RoleName})
		must(t, err)
		attached, err := m.iam.ListAttachedRolePolicies(ctx, &iam.ListAttachedRolePoliciesInput{RoleName: item.RoleName})
		must(t, err)
		r := role{Name: *item.RoleName, Path: *got.Role.Path, Tags: tagsOf(t, got.Role.Tags),
			Trust: []byte(trust), Inline: inline.PolicyNames}
		if boundary := got.Role.PermissionsBoundary; boundary != nil {
			r.Boundary = boundary.PermissionsBoundaryArn
		}
		for _, policy := range attached.AttachedPolicies {
			r.Attached = append(r.Attached, *policy.PolicyArn)
		}
		all = append(all, r)
	}
	return all
}

func (m moto) providers() (all []provider) {
	t, ctx := m.t, m.t.Context()
	listed, err := m.iam.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{})
	must(t, err)
	for _, item := range listed.OpenIDConnectProviderList {
		got, err := m.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: item.Arn})
		must(t, err)
		tagged, err := m.iam.ListOpenIDConnectProviderTags(ctx, &iam.ListOpenIDConnectProviderTagsInput{OpenIDConnectProviderArn: item.Arn})
		must(t, err)
		all = append(all, provider{*item.Arn, *got.Url, got.ClientIDList, got.ThumbprintList, tagsOf(t, tagged.Tags)})
	}
	return all
}

func (m moto) buckets() (all []bucket) {
	t, ctx := m.t, m.t.Context()
	listed, err := m.s3.ListBuckets(ctx, &s3.ListBucketsInput{})
	must(t, err)
	for _, item := range listed.Buckets {
		tagged, err := m.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: item.Name})
		must(t, err)
		policy, err := m.s3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: item.Name})
		must(t, err)
		block, err := m.s3.GetPublicAccessBlock(ctx, &s3.GetPublicAccessBlockInput{Bucket: item.Name})
		must(t, err)
		all = append(all, bucket{*item.Name, m.objects(item.Name), tagsOf(t, tagged.TagSet), []byte(*policy.Policy),
			decoded[map[string]*bool](t, encoded(t, block.PublicAccessBlockConfiguration))})
	}
	return all
}

func (m moto) objects(bucket *string) map[string]object {
	t, ctx := m.t, m.t.Context()
	listed, err := m.s3.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: bucket})
	must(t, err)
	all := map[string]object{}
	for _, item := range listed.Contents {
		got, err := m.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: item.Key})
		must(t, err)
		body, err := io.ReadAll(got.Body)
		must(t, err)
		must(t, got.Body.Close())
		tagged, err := m.s3.GetObjectTagging(ctx, &s3.GetObjectTaggingInput{Bucket: bucket, Key: item.Key})
		must(t, err)
		all[*item.Key] = object{aws.ToString(got.ContentType), tagsOf(t, tagged.TagSet), body}
	}
	return all
}

func (m moto) storedSecrets() (all []secret) {
	t, ctx := m.t, m.t.Context()
	// A secret that is scheduled for deletion still reserves its name.
	listed, err := m.secrets.ListSecrets(ctx, &secretsmanager.ListSecretsInput{IncludePlannedDeletion: new(true)})
	must(t, err)
	for _, item := range listed.SecretList {
		value, err := m.secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: item.ARN})
		must(t, err)
		s := secret{Name: *item.Name, Description: aws.ToString(item.Description), Tags: tagsOf(t, item.Tags), arn: *item.ARN}
		if block, _ := pem.Decode([]byte(aws.ToString(value.SecretString))); block != nil {
			s.PEMType, s.der = block.Type, block.Bytes
		}
		all = append(all, s)
	}
	return all
}
