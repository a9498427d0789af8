package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
)

func iamTag(key, value string) []types.Tag { return []types.Tag{{Key: &key, Value: &value}} }

func joined(tags []types.Tag) (all string) {
	for _, tag := range tags {
		all += *tag.Key + "=" + *tag.Value + " "
	}
	return all
}

func TestOnlyARoleIgnoresTheCaseOfTagKeys(t *testing.T) {
	c, ctx, keys := start(t, instant), t.Context(), []string{"GONE", "absent"}
	first, second := append(iamTag("Team", "a"), iamTag("gone", "b")...), iamTag("team", "c")

	role := new("r")
	must(c.iam.CreateRole(ctx, &iam.CreateRoleInput{RoleName: role, AssumeRolePolicyDocument: new(ec2Trust), Tags: first}))
	must(c.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: role, Tags: second}))
	must(c.iam.UntagRole(ctx, &iam.UntagRoleInput{RoleName: role, TagKeys: keys}))
	c.want(joined(must(c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: role})).Role.Tags), "team=c ")

	policy := must(c.iam.CreatePolicy(ctx,
		&iam.CreatePolicyInput{PolicyName: new("p"), PolicyDocument: new(permission), Tags: first})).Policy.Arn
	must(c.iam.TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: policy, Tags: second}))
	must(c.iam.UntagPolicy(ctx, &iam.UntagPolicyInput{PolicyArn: policy, TagKeys: keys}))
	c.want(joined(must(c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: policy})).Policy.Tags), "Team=a gone=b team=c ")
	c.wantCode(errOf(c.iam.UntagPolicy(ctx, &iam.UntagPolicyInput{PolicyArn: policy, TagKeys: []string{"aws:x"}})), "InvalidInput")
	c.wantCode(errOf(c.iam.UntagPolicy(ctx,
		&iam.UntagPolicyInput{PolicyArn: new("arn:aws:iam::aws:policy/ReadOnlyAccess"), TagKeys: keys})), "AccessDenied")

	provider := must(c.iam.CreateOpenIDConnectProvider(ctx,
		&iam.CreateOpenIDConnectProviderInput{Url: new("https://example.org"), Tags: first})).OpenIDConnectProviderArn
	must(c.iam.TagOpenIDConnectProvider(ctx, &iam.TagOpenIDConnectProviderInput{OpenIDConnectProviderArn: provider, Tags: second}))
	must(c.iam.UntagOpenIDConnectProvider(ctx,
		&iam.UntagOpenIDConnectProviderInput{OpenIDConnectProviderArn: provider, TagKeys: []string{"gone", "TEAM"}}))
	for range 2 {
		must(c.iam.AddClientIDToOpenIDConnectProvider(ctx,
			&iam.AddClientIDToOpenIDConnectProviderInput{OpenIDConnectProviderArn: provider, ClientID: new("a")}))
		must(c.iam.RemoveClientIDFromOpenIDConnectProvider(ctx,
			&iam.RemoveClientIDFromOpenIDConnectProviderInput{OpenIDConnectProviderArn: provider, ClientID: new("b")}))
	}
	live := must(c.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: provider}))
	c.want(fmt.Sprint(joined(live.Tags), live.ClientIDList), "Team=a team=c [a]")
}

func TestASecretAcceptsTagsUnlessItIsScheduledForDeletion(t *testing.T) {
	c, ctx, name := start(t, frozen), t.Context(), new("s")
	tag := func(key string) error {
		return errOf(c.secrets.TagResource(ctx,
			&secretsmanager.TagResourceInput{SecretId: name, Tags: []secrettypes.Tag{{Key: &key, Value: new("")}}}))
	}
	c.wantCode(tag("a"), "ResourceNotFoundException")
	must(c.secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: name, SecretString: new("text")}))
	check(tag("a"))
	must(c.secrets.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: name}))
	c.wantCode(tag("b"), "InvalidRequestException")
	must(c.secrets.RestoreSecret(ctx, &secretsmanager.RestoreSecretInput{SecretId: name}))
	check(tag("b"))
	must(c.secrets.UntagResource(ctx, &secretsmanager.UntagResourceInput{SecretId: name, TagKeys: []string{"a", "B"}}))
	tags := must(c.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: name})).Tags
	if len(tags) != 1 || *tags[0].Key != "b" {
		t.Errorf("the tags are %v", tags)
	}
}
