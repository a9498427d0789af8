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

// HasRole reports whether a role of that name exists.
func (c *Client) HasRole(ctx context.Context, name string) (bool, error) {
	found, err := c.FindRole(ctx, name)
	return found != nil, err
}

// FoundRole is a role that exists.
type FoundRole struct {
	Path string
	// Version is that of its VersionTag.
	Version string
}

// FindRole is nil if there is none of that name.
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

// RoleNames lists all of the account's.
func (c *Client) RoleNames(ctx context.Context) ([]string, error) {
	roles, err := listRoles(ctx, c.iam)
	return mapSlice(roles, func(role candidate) string { return role.name }), err
}

// InstanceProfile names one that hands the role to EC2 instances, or is empty.
func (c *Client) InstanceProfile(ctx context.Context, role string) (string, error) {
	out, err := c.iam.ListInstanceProfilesForRole(ctx, &iam.ListInstanceProfilesForRoleInput{RoleName: &role})
	if err != nil || len(out.InstanceProfiles) == 0 {
		return "", unlessMissing(err)
	}
	return aws.ToString(out.InstanceProfiles[0].InstanceProfileName), nil
}

// Trusted is what a role's maker chose of its trust policy and its limits. Any may be empty.
type Trusted struct {
	// Provider is the ARN of an OIDC provider.
	Provider   string
	ExternalID string
	// Boundary is the role's permissions boundary.
	Boundary string
}

// Trusts reads that from the role with the ARN.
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
	// What others have added comes after the service's own statement.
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
