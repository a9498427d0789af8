package sandbox_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

const (
	ec2Trust = `{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, ` +
		`"Action": "sts:AssumeRole"}}`
	permission = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["iam:GetRole"], "Resource": "*"}]}`
)

func (c *client) createRole(name, trust string, policies ...string) {
	must(c.iam.CreateRole(c.Context(), &iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: &trust}))
	for _, arn := range policies {
		must(c.iam.AttachRolePolicy(c.Context(), &iam.AttachRolePolicyInput{RoleName: &name, PolicyArn: &arn}))
	}
}

func (c *client) trustOf(name string) string {
	encoded := *must(c.iam.GetRole(c.Context(), &iam.GetRoleInput{RoleName: &name})).Role.AssumeRolePolicyDocument
	if strings.ContainsAny(encoded, `{" `) {
		c.Errorf("the trust policy is not URL-encoded: %s", encoded)
	}
	return must(url.PathUnescape(encoded))
}

func TestEachServiceRefusesInItsOwnFormat(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	c.wantCode(errOf(c.iam.ListUsers(ctx, nil)), "InvalidAction")
	c.wantCode(errOf(c.ec2.DescribeInstances(ctx, nil)), "InvalidAction")
	c.wantCode(errOf(c.secrets.GetRandomPassword(ctx, nil)), "UnknownOperationException")
	c.wantCode(errOf(c.s3.GetBucketCors(ctx, &s3.GetBucketCorsInput{Bucket: new("some")})), "MethodNotAllowed")
	c.wantRefusal(errOf(c.cm.Addons().List().Send()), 404, "doesn't exist")
	c.wantRefusal(errOf(c.send(c.ocm.Put(), cm+"/clusters", "{}")), 405, "PUT")

	c.config.Credentials = credentials.NewStaticCredentialsProvider("other", "other", "")
	c.wantCode(errOf(sts.NewFromConfig(c.config).GetCallerIdentity(ctx, nil)), "InvalidClientTokenId")
	c.wantCode(errOf(ec2.NewFromConfig(c.config).DescribeVpcs(ctx, nil)), "AuthFailure")
	c.wantCode(errOf(secretsmanager.NewFromConfig(c.config).ListSecrets(ctx, nil)), "UnrecognizedClientException")
}

func TestCreateRoleRules(t *testing.T) {
	c := start(t, instant)
	c.createRole("taken", ec2Trust)
	tag := func(key, value string) types.Tag { return types.Tag{Key: &key, Value: &value} }
	trusting := func(arn string) *string {
		return new(strings.Replace(ec2Trust, `"Service": "ec2.amazonaws.com"`, `"AWS": "`+arn+`"`, 1))
	}
	for _, test := range []struct {
		code   string
		change func(*iam.CreateRoleInput)
	}{
		{"EntityAlreadyExists", func(in *iam.CreateRoleInput) { in.RoleName, in.Path = new("TAKEN"), new("/other/") }},
		{"ValidationError", func(in *iam.CreateRoleInput) { in.RoleName = new(strings.Repeat("a", 65)) }},
		{"ValidationError", func(in *iam.CreateRoleInput) { in.Path = new("/open") }},
		{"InvalidInput", func(in *iam.CreateRoleInput) { in.Tags = []types.Tag{tag("aws:x", "")} }},
		{"InvalidInput", func(in *iam.CreateRoleInput) { in.Tags = []types.Tag{tag("a", "1"), tag("A", "2")} }},
		{"InvalidInput", func(in *iam.CreateRoleInput) { in.Tags = []types.Tag{tag("a", "x,y")} }},
		{"NoSuchEntity", func(in *iam.CreateRoleInput) { in.PermissionsBoundary = new("arn:aws:iam::123456789012:policy/none") }},
		{"MalformedPolicyDocument", func(in *iam.CreateRoleInput) { in.AssumeRolePolicyDocument = new(permission) }},
		{"MalformedPolicyDocument", func(in *iam.CreateRoleInput) { in.AssumeRolePolicyDocument = trusting(rolePrefix + "none") }},
		{"MalformedPolicyDocument", func(in *iam.CreateRoleInput) {
			in.AssumeRolePolicyDocument = trusting("arn:aws:iam::%{aws_account_id}:role/unfilled")
		}},
	} {
		in := &iam.CreateRoleInput{RoleName: new("new"), AssumeRolePolicyDocument: new(ec2Trust)}
		test.change(in)
		c.wantCode(errOf(c.iam.CreateRole(t.Context(), in)), test.code)
	}
}

func TestARoleCanBeDeletedOnlyAfterItsPolicies(t *testing.T) {
	c, ctx, name := start(t, instant), t.Context(), new("role")
	tags := []types.Tag{{Key: new("owner"), Value: new("us")}}
	arn := must(c.iam.CreatePolicy(ctx,
		&iam.CreatePolicyInput{PolicyName: new("p"), Path: new("/team/"), PolicyDocument: new(permission), Tags: tags})).Policy.Arn
	c.want(arn, "arn:aws:iam::123456789012:policy/team/p")
	c.want(must(c.iam.ListPolicyTags(ctx, &iam.ListPolicyTagsInput{PolicyArn: arn})).Tags, tags)
	c.createRole(*name, ec2Trust, *arn, *arn)
	must(c.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: name, Tags: tags}))
	must(c.iam.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: name, PolicyName: new("inline"), PolicyDocument: new(permission)}))

	got := must(c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: name}))
	c.want(got.Role.Tags, tags)
	if id, _ := middleware.GetRequestIDMetadata(got.ResultMetadata); id == "" {
		t.Error("the reply has no request id")
	}
	c.want(must(c.iam.ListAttachedRolePolicies(ctx, &iam.ListAttachedRolePoliciesInput{RoleName: name})).AttachedPolicies,
		[]types.AttachedPolicy{{PolicyArn: arn, PolicyName: new("p")}})
	c.want(must(c.iam.ListRolePolicies(ctx, &iam.ListRolePoliciesInput{RoleName: name})).PolicyNames, []string{"inline"})
	c.want(must(c.iam.ListEntitiesForPolicy(ctx, &iam.ListEntitiesForPolicyInput{PolicyArn: arn})).PolicyRoles[0].RoleName, name)

	deleteRole := func() error { return errOf(c.iam.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: name})) }
	c.wantCode(errOf(c.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: arn})), "DeleteConflict")
	must(c.iam.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: name, PolicyArn: arn}))
	c.wantCode(deleteRole(), "DeleteConflict")
	must(c.iam.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: name, PolicyName: new("inline")}))
	check(deleteRole())
	c.wantCode(deleteRole(), "NoSuchEntity")
	must(c.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: arn}))
}

func TestRolesArePaged(t *testing.T) {
	c := start(t, instant)
	for i := range 3 {
		c.createRole(fmt.Sprint("role", i), ec2Trust)
	}
	var sizes []int
	for pages := iam.NewListRolesPaginator(c.iam, &iam.ListRolesInput{MaxItems: new(int32(2))}); pages.HasMorePages(); {
		sizes = append(sizes, len(must(pages.NextPage(t.Context())).Roles))
	}
	c.want(sizes, []int{2, 2, 1})
}

func TestProvidersAndLinkedRolesExistOnce(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	in := &iam.CreateOpenIDConnectProviderInput{Url: new("https://issuer.invalid/a"), ClientIDList: []string{"openshift"}}
	arn := must(c.iam.CreateOpenIDConnectProvider(ctx, in)).OpenIDConnectProviderArn
	c.wantCode(errOf(c.iam.CreateOpenIDConnectProvider(ctx, in)), "EntityAlreadyExists")
	c.want(must(c.iam.ListOpenIDConnectProviders(ctx, nil)).OpenIDConnectProviderList[0].Arn,
		"arn:aws:iam::123456789012:oidc-provider/issuer.invalid/a")
	got := must(c.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: arn}))
	c.want([]string{*got.Url, got.ClientIDList[0]}, []string{"issuer.invalid/a", "openshift"})
	must(c.iam.DeleteOpenIDConnectProvider(ctx, &iam.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: arn}))
	c.want(c.count("oidc-provider"), 0)

	c.wantCode(errOf(c.iam.CreateServiceLinkedRole(ctx,
		&iam.CreateServiceLinkedRoleInput{AWSServiceName: new("elasticloadbalancing.amazonaws.com")})), "InvalidInput")
}

func TestQuotasAreReportedAndEnforced(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	quotas, vpcs := servicequotas.NewFromConfig(c.config), "L-F678F1CE"
	check(c.SetQuota(vpcs, 1))
	check(c.SetQuota("L-0263D0A3", 1))
	c.want(must(quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: new("vpc"), QuotaCode: &vpcs})).Quota.Value, 1)
	c.want(must(quotas.GetAWSDefaultServiceQuota(ctx,
		&servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: new("vpc"), QuotaCode: &vpcs})).Quota.Value, 5)
	c.wantCode(errOf(quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: new("ec2"), QuotaCode: &vpcs})),
		"NoSuchResourceException")

	in := &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}
	c.wantCode(errOf(c.ec2.CreateVpc(ctx, in)), "VpcLimitExceeded")
	c.wantCode(errOf(c.ec2.AllocateAddress(ctx, nil)), "AddressLimitExceeded")
	must(c.ec2.CreateVpc(ctx, in, func(o *ec2.Options) { o.Region = "eu-west-1" }))
	if c.SetQuota("L-NONE", 1) == nil {
		t.Error("an unknown quota was set")
	}
}
