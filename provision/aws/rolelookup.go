package aws

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// LiveRole is a role as IAM returns it.
type LiveRole struct {
	Path string
	Tags map[string]string

	arn, boundary, encodedTrust string
}

func (c *Client) getRole(ctx context.Context, name string) (LiveRole, error) {
	out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
	if err != nil {
		return LiveRole{}, err
	}
	boundary := cmp.Or(out.Role.PermissionsBoundary, &types.AttachedPermissionsBoundary{}).PermissionsBoundaryArn
	return LiveRole{arn: aws.ToString(out.Role.Arn), Path: aws.ToString(out.Role.Path), boundary: aws.ToString(boundary),
		encodedTrust: aws.ToString(out.Role.AssumeRolePolicyDocument), Tags: iamTagMap(out.Role.Tags)}, nil
}

func (r LiveRole) trust() (string, error) {
	trust, err := url.PathUnescape(r.encodedTrust)
	if err != nil {
		return "", fmt.Errorf("decode the trust policy: %w", err)
	}
	return trust, nil
}

func (c *Client) HasRole(ctx context.Context, name string) (bool, error) {
	found, err := c.FindRole(ctx, name)
	return found != nil, err
}

// FindRole returns nil if the role does not exist.
func (c *Client) FindRole(ctx context.Context, name string) (*LiveRole, error) {
	role, err := c.getRole(ctx, name)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &role, nil
}

func (c *Client) roleARNs(ctx context.Context) ([]string, error) {
	roles, err := collect(ctx, iam.NewListRolesPaginator(c.iam, &iam.ListRolesInput{MaxItems: new(int32(1000))}),
		func(page *iam.ListRolesOutput) []types.Role { return page.Roles })
	return slice.Map(roles, func(r types.Role) string { return aws.ToString(r.Arn) }), err
}

// RoleNames lists every role in the account.
func (c *Client) RoleNames(ctx context.Context) ([]string, error) {
	arns, err := c.roleARNs(ctx)
	return slice.Map(arns, path.Base), err
}

// InstanceProfile returns the name of an instance profile that contains the role, or "".
func (c *Client) InstanceProfile(ctx context.Context, role string) (string, error) {
	out, err := c.iam.ListInstanceProfilesForRole(ctx, &iam.ListInstanceProfilesForRoleInput{RoleName: &role})
	if err != nil || len(out.InstanceProfiles) == 0 {
		return "", unlessMissing(err)
	}
	return aws.ToString(out.InstanceProfiles[0].InstanceProfileName), nil
}

// Trusted contains the settings that a role's creator chose. Any of them may be empty.
type Trusted struct {
	// Provider is the ARN of an OIDC provider.
	Provider   string
	ExternalID string
	Boundary   string
}

// Trusts reads those settings from the role with the given ARN.
func (c *Client) Trusts(ctx context.Context, arn string) (trusted Trusted, err error) {
	role, err := c.getRole(ctx, path.Base(arn))
	if err != nil {
		return trusted, err
	}
	trusted.Boundary = role.boundary
	text, err := role.trust()
	if err != nil {
		return trusted, err
	}
	document, err := parsePolicy("the role's trust policy", text)
	if err != nil {
		return trusted, err
	}
	// The first match is used, because statements that others add come after the service's own.
	for _, s := range document.Statement {
		if providers := s.Principal["Federated"]; len(providers) > 0 && trusted.Provider == "" {
			trusted.Provider = providers[0]
		}
		if ids := s.Condition["StringEquals"][externalIDKey]; len(ids) > 0 && trusted.ExternalID == "" {
			trusted.ExternalID = string(ids[0])
		}
	}
	return trusted, nil
}
