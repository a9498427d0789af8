package sandbox_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

const administrator = "arn:aws:iam::aws:policy/AdministratorAccess"

func (c *client) createPolicy(name, document string) string {
	return *must(c.iam.CreatePolicy(c.Context(), &iam.CreatePolicyInput{PolicyName: &name, PolicyDocument: &document})).Policy.Arn
}

func (c *client) createAccessKey(user string) *types.AccessKey {
	return must(c.iam.CreateAccessKey(c.Context(), &iam.CreateAccessKeyInput{UserName: &user})).AccessKey
}

func (c *client) deleteAccessKey(key *types.AccessKey) error {
	return errOf(c.iam.DeleteAccessKey(c.Context(), &iam.DeleteAccessKeyInput{UserName: key.UserName, AccessKeyId: key.AccessKeyId}))
}

func (c *client) wasUsed(key *types.AccessKey) bool {
	return must(c.iam.GetAccessKeyLastUsed(c.Context(),
		&iam.GetAccessKeyLastUsedInput{AccessKeyId: key.AccessKeyId})).AccessKeyLastUsed.LastUsedDate != nil
}

func TestAPolicyHasAtMostFiveVersions(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	arn := new(c.createPolicy("p", permission+strings.Repeat(" ", 7000)))
	revise := func(action string, asDefault bool) error {
		document := strings.Replace(permission, "GetRole", action, 1)
		return errOf(c.iam.CreatePolicyVersion(ctx,
			&iam.CreatePolicyVersionInput{PolicyArn: arn, PolicyDocument: &document, SetAsDefault: asDefault}))
	}
	drop := func(id string) error {
		return errOf(c.iam.DeletePolicyVersion(ctx, &iam.DeletePolicyVersionInput{PolicyArn: arn, VersionId: &id}))
	}
	c.wantCode(revise(strings.Repeat("x", 6144), true), "LimitExceeded")
	for i := range 4 {
		check(revise("GetUser", i == 0))
	}
	c.wantCode(revise("GetUser", true), "LimitExceeded")
	c.want(must(c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: arn})).Policy.DefaultVersionId, "v2")
	c.wantCode(drop("v2"), "DeleteConflict")
	check(drop("v5"))
	c.wantCode(drop("v5"), "NoSuchEntity")
	check(revise("ListRoles", true))
	latest := must(c.iam.GetPolicyVersion(ctx, &iam.GetPolicyVersionInput{PolicyArn: arn, VersionId: new("v6")})).PolicyVersion
	c.want([]bool{latest.IsDefaultVersion, strings.Contains(must(url.PathUnescape(*latest.Document)), `"iam:ListRoles"`)},
		[]bool{true, true})

	must(c.iam.SetDefaultPolicyVersion(ctx, &iam.SetDefaultPolicyVersionInput{PolicyArn: arn, VersionId: new("v3")}))
	c.wantCode(errOf(c.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: arn})), "DeleteConflict")
	for _, v := range must(c.iam.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: arn})).Versions {
		if *v.VersionId != "v3" {
			check(drop(*v.VersionId))
		}
	}
	must(c.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: arn}))
	arn = new(administrator)
	c.wantCode(revise("GetUser", true), "AccessDenied")
}

func TestAPolicyListsTheRolesAndUsersThatUseIt(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	arn, tags := new(c.createPolicy("p", permission)), []types.Tag{{Key: new("a"), Value: new("b")}}
	must(c.iam.TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: arn, Tags: tags}))
	must(c.iam.CreateRole(ctx,
		&iam.CreateRoleInput{RoleName: new("bounded"), AssumeRolePolicyDocument: new(ec2Trust), PermissionsBoundary: arn}))
	c.wantCode(errOf(c.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: arn})), "DeleteConflict")
	must(c.iam.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: new("osdCcsAdmin"), PolicyArn: arn}))

	p := must(c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: arn})).Policy
	c.want([]*int32{p.AttachmentCount, p.PermissionsBoundaryUsageCount}, []int{1, 1})
	c.want(p.Tags, tags)
	for usage, want := range map[types.PolicyUsageType][]int{"": {1, 1}, "PermissionsPolicy": {0, 1}, "PermissionsBoundary": {1, 0}} {
		got := must(c.iam.ListEntitiesForPolicy(ctx, &iam.ListEntitiesForPolicyInput{PolicyArn: arn, PolicyUsageFilter: usage}))
		c.want([]int{len(got.PolicyRoles), len(got.PolicyUsers)}, want)
	}
}

func TestAUserHasAtMostTwoKeysAndIsDeletedLast(t *testing.T) {
	c, ctx, name := start(t, instant), t.Context(), new("robot")
	must(c.iam.CreateUser(ctx, &iam.CreateUserInput{UserName: name, Path: new("/team/")}))
	c.wantCode(errOf(c.iam.CreateUser(ctx, &iam.CreateUserInput{UserName: new("ROBOT")})), "EntityAlreadyExists")
	const arn = "arn:aws:iam::123456789012:user/team/robot"
	c.want(must(c.iam.GetUser(ctx, &iam.GetUserInput{UserName: name})).User.Arn, arn)
	c.want(len(must(c.iam.ListGroupsForUser(ctx, &iam.ListGroupsForUserInput{UserName: name})).Groups), 0)

	first, second := c.createAccessKey(*name), c.createAccessKey(*name)
	c.wantCode(errOf(c.iam.CreateAccessKey(ctx, &iam.CreateAccessKeyInput{UserName: name})), "LimitExceeded")
	c.want([]int{c.count("user"), c.count("access-key")}, []int{2, 2})
	c.want([]bool{c.wasUsed(first), c.stores(*first.SecretAccessKey)}, []bool{false, false})
	c.config.Credentials = credentials.NewStaticCredentialsProvider(*first.AccessKeyId, *first.SecretAccessKey, "")
	c.want(must(sts.NewFromConfig(c.config).GetCallerIdentity(ctx, nil)).Arn, arn)
	check(c.deleteAccessKey(first))
	c.wantCode(c.deleteAccessKey(first), "NoSuchEntity")
	c.wantCode(errOf(sts.NewFromConfig(c.config).GetCallerIdentity(ctx, nil)), "InvalidClientTokenId")
	c.wantCode(errOf(c.iam.GetAccessKeyLastUsed(ctx, &iam.GetAccessKeyLastUsedInput{AccessKeyId: first.AccessKeyId})), "AccessDenied")
	left := must(c.iam.ListAccessKeys(ctx, &iam.ListAccessKeysInput{UserName: name})).AccessKeyMetadata
	c.want(left,
		[]types.AccessKeyMetadata{{AccessKeyId: second.AccessKeyId, CreateDate: second.CreateDate, Status: "Active", UserName: name}})

	deleteUser := func() error { return errOf(c.iam.DeleteUser(ctx, &iam.DeleteUserInput{UserName: name})) }
	c.wantCode(deleteUser(), "DeleteConflict")
	check(c.deleteAccessKey(second))
	must(c.iam.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: name, PolicyArn: new(administrator)}))
	c.want(must(c.iam.ListAttachedUserPolicies(ctx, &iam.ListAttachedUserPoliciesInput{UserName: name})).AttachedPolicies[0].PolicyArn,
		administrator)
	c.wantCode(deleteUser(), "DeleteConflict")
	must(c.iam.DetachUserPolicy(ctx, &iam.DetachUserPolicyInput{UserName: name, PolicyArn: new(administrator)}))
	check(deleteUser())
	c.wantCode(deleteUser(), "NoSuchEntity")
}
