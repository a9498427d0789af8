// Package teamtest plays, for tests, the team that a run hands its changes to. On AWS it makes them with the SDK, so it also works on a
// simulated clock, and the conformance tests run the real scripts instead. On Azure it runs the scripts with a test double for the CLI.
package teamtest

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"time"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

// Team has rights in IAM and EC2.
type Team struct {
	IAM *iam.Client
	EC2 *ec2.Client
}

// New returns a team that reaches AWS through the transport.
func New(endpoint, keyID, secret string, transport http.RoundTripper) Team {
	config := awssdk.Config{Region: "us-east-2", BaseEndpoint: &endpoint,
		// An injected hang may meet the team's request too.
		HTTPClient:  &http.Client{Transport: transport, Timeout: time.Minute},
		Credentials: credentials.NewStaticCredentialsProvider(keyID, secret, ""), RetryMaxAttempts: 1}
	return Team{iam.NewFromConfig(config), ec2.NewFromConfig(config)}
}

// Act makes each change that the run awaits, once. It ignores errors, because it is shiftwiz that must notice what is missing.
func (t Team) Act(ctx context.Context, run *state.Run) {
	t.actOnEC2(ctx, run)
	for _, n := range provision.Wanted(run) {
		if n.Awaited() != "" {
			t.apply(ctx, run, n)
		}
	}
	for _, kind := range []string{"aws.attachment", "aws.role", "aws.policy", "aws.oidc-provider"} {
		for _, n := range run.LiveNodes() {
			if n.Kind == kind && n.Awaited() == string(provision.Delete) {
				t.remove(ctx, n)
			}
		}
	}
}

func inputs[In any](n state.Node) (in In) {
	flowtest.Must(0, json.Unmarshal(n.Inputs, &in))
	return in
}

func (t Team) apply(ctx context.Context, run *state.Run, n state.Node) {
	tagged := func(own map[string]string) (tags []types.Tag) {
		for _, set := range []map[string]string{own, provision.OwnerTags(n.Owner, run.Name)} {
			for key, value := range set {
				tags = append(tags, types.Tag{Key: &key, Value: &value})
			}
		}
		return tags
	}
	switch n.Kind {
	case "aws.role":
		in := inputs[aws.RoleIn](n)
		trust, tags := in.ManualTrust(n.Manual), tagged(in.ManualTags(n.Manual))
		create := &iam.CreateRoleInput{RoleName: &in.Name, Path: &in.Path, AssumeRolePolicyDocument: &trust, Tags: tags}
		if in.Boundary != "" {
			create.PermissionsBoundary = &in.Boundary
		}
		if _, err := t.IAM.CreateRole(ctx, create); err != nil {
			_, _ = t.IAM.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &in.Name, PolicyDocument: &trust})
			_, _ = t.IAM.TagRole(ctx, &iam.TagRoleInput{RoleName: &in.Name, Tags: tags})
		}
	case "aws.policy":
		in := inputs[aws.PolicyIn](n)
		folder, name := aws.SplitARN(in.ARN)
		create := &iam.CreatePolicyInput{PolicyName: &name, Path: &folder, PolicyDocument: &in.Document,
			Tags: tagged(in.ManualTags(n.Manual))}
		if _, err := t.IAM.CreatePolicy(ctx, create); err != nil {
			_, _ = t.IAM.CreatePolicyVersion(ctx,
				&iam.CreatePolicyVersionInput{PolicyArn: &in.ARN, PolicyDocument: &in.Document, SetAsDefault: true})
			_, _ = t.IAM.TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: &in.ARN, Tags: create.Tags})
		}
	case "aws.attachment":
		in := inputs[aws.AttachmentIn](n)
		_, _ = t.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new(path.Base(in.Role)), PolicyArn: &in.Policy})
	case "aws.oidc-provider":
		in := inputs[aws.ProviderIn](n)
		create := &iam.CreateOpenIDConnectProviderInput{Url: &in.Issuer, ClientIDList: aws.ProviderClientIDs(),
			Tags: tagged(in.ManualTags(n.Manual))}
		if thumbprint := in.ManualThumbprint(n.Manual); thumbprint != "" {
			create.ThumbprintList = []string{thumbprint}
		}
		if _, err := t.IAM.CreateOpenIDConnectProvider(ctx, create); err != nil {
			_, _ = t.IAM.TagOpenIDConnectProvider(ctx,
				&iam.TagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &in.ARN, Tags: create.Tags})
		}
	case "aws.service-role":
		_, _ = t.IAM.CreateServiceLinkedRole(ctx,
			&iam.CreateServiceLinkedRoleInput{AWSServiceName: new(inputs[aws.ServiceRoleIn](n).Service)})
	}
}

func (t Team) remove(ctx context.Context, n state.Node) {
	switch n.Kind {
	case "aws.attachment":
		in := inputs[aws.AttachmentIn](n)
		_, _ = t.IAM.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: new(path.Base(in.Role)), PolicyArn: &in.Policy})
	case "aws.role":
		in := inputs[aws.RoleIn](n)
		_, _ = t.IAM.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &in.Name, PolicyArn: &in.Policy})
		_, _ = t.IAM.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &in.Name})
	case "aws.policy":
		if out, err := t.IAM.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: &n.CloudID}); err == nil {
			for _, version := range out.Versions {
				_, _ = t.IAM.DeletePolicyVersion(ctx, &iam.DeletePolicyVersionInput{PolicyArn: &n.CloudID, VersionId: version.VersionId})
			}
		}
		_, _ = t.IAM.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: &n.CloudID})
	case "aws.oidc-provider":
		_, _ = t.IAM.DeleteOpenIDConnectProvider(ctx, &iam.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: &n.CloudID})
	}
}
