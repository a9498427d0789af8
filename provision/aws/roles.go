package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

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
	out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &FoundRole{aws.ToString(out.Role.Path), iamTagMap(out.Role.Tags)[VersionTag]}, nil
}

func (c *Client) roles(ctx context.Context) ([]types.Role, error) {
	return collect(ctx, iam.NewListRolesPaginator(c.iam, &iam.ListRolesInput{MaxItems: new(int32(1000))}),
		func(page *iam.ListRolesOutput) []types.Role { return page.Roles })
}

// RoleNames lists all of the account's.
func (c *Client) RoleNames(ctx context.Context) ([]string, error) {
	roles, err := c.roles(ctx)
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = aws.ToString(role.RoleName)
	}
	return names, err
}

// InstanceProfile names one that hands the role to EC2 instances, or is empty.
func (c *Client) InstanceProfile(ctx context.Context, role string) (string, error) {
	out, err := c.iam.ListInstanceProfilesForRole(ctx, &iam.ListInstanceProfilesForRoleInput{RoleName: &role})
	if err != nil || len(out.InstanceProfiles) == 0 {
		return "", unlessMissing(err)
	}
	return aws.ToString(out.InstanceProfiles[0].InstanceProfileName), nil
}
