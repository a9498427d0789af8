package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// liveRole is a role as IAM returns it.
type liveRole struct {
	arn, path, boundary, encodedTrust string
	tags                              map[string]string
}

func getRole(ctx context.Context, api *iam.Client, name string) (liveRole, error) {
	out, err := api.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
	if err != nil {
		return liveRole{}, err
	}
	boundary := cmp.Or(out.Role.PermissionsBoundary, &types.AttachedPermissionsBoundary{}).PermissionsBoundaryArn
	return liveRole{arn: aws.ToString(out.Role.Arn), path: aws.ToString(out.Role.Path), boundary: aws.ToString(boundary),
		encodedTrust: aws.ToString(out.Role.AssumeRolePolicyDocument), tags: iamTagMap(out.Role.Tags)}, nil
}

func (r liveRole) trust() (string, error) {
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

// FoundRole describes an existing role.
type FoundRole struct {
	Path string
	// Version is the value of the role's VersionTag.
	Version string
}

// FindRole returns nil if the role does not exist.
func (c *Client) FindRole(ctx context.Context, name string) (*FoundRole, error) {
	role, err := getRole(ctx, c.iam, name)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &FoundRole{role.path, role.tags[VersionTag]}, nil
}

func listRoles(ctx context.Context, api *iam.Client) ([]candidate, error) {
	roles, err := collect(ctx, iam.NewListRolesPaginator(api, &iam.ListRolesInput{MaxItems: new(int32(1000))}),
		func(page *iam.ListRolesOutput) []types.Role { return page.Roles })
	return mapSlice(roles, func(r types.Role) candidate {
		return candidate{name: aws.ToString(r.RoleName), id: aws.ToString(r.Arn)}
	}), err
}

// RoleNames lists every role in the account.
func (c *Client) RoleNames(ctx context.Context) ([]string, error) {
	roles, err := listRoles(ctx, c.iam)
	return mapSlice(roles, func(role candidate) string { return role.name }), err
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
	role, err := getRole(ctx, c.iam, path.Base(arn))
	if err != nil {
		return trusted, err
	}
	trusted.Boundary = role.boundary
	var document policyDocument
	text, err := role.trust()
	if err == nil {
		err = json.Unmarshal([]byte(text), &document)
	}
	if err != nil {
		return trusted, fmt.Errorf("read the role's trust policy: %w", err)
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
