package aws

import (
	"context"
	"fmt"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

func iamTags(tags map[string]string) []types.Tag {
	return tagList(tags, func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })
}

func iamTagMap(tags []types.Tag) map[string]string {
	return tagMap(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
}

// Role is an IAM role, found again by name.
type Role struct{ *Client }

// RoleIn describes a role.
type RoleIn struct {
	Name string `json:"name"`
	// Purpose is the key under which the run's outputs list the role, if they do.
	Purpose  string `json:"purpose,omitzero"`
	Path     string `json:"path"`
	Boundary string `json:"permissionsBoundary,omitzero"`
	// Trust is the whole policy, and ExternalID and Issuer are what of it the user chose.
	Trust      string `json:"trust"`
	ExternalID string `json:"externalID,omitzero"`
	Issuer     string `json:"issuer,omitzero"`
	// AnyRoleOfAccount accepts a trust in another role of the account that Trust names.
	AnyRoleOfAccount bool              `json:"anyRoleOfAccount,omitzero"`
	Tags             map[string]string `json:"tags,omitempty"`
	ServiceTags      map[string]string `json:"serviceTags,omitempty"`
	// Version is the least that its VersionTag must hold, if it matters.
	Version string `json:"version,omitzero"`
}

// Fixed leaves out what follows the service's templates and versions, and the issuer, which may have to be made again.
func (in RoleIn) Fixed() RoleIn {
	in.Trust, in.Issuer, in.ServiceTags, in.Version = "", "", nil, ""
	return in
}

// Name implements provision.Kind.
func (Role) Name() string { return "aws.role" }

// Observe checks that the role trusts whom it must. What others added is left alone.
func (k Role) Observe(ctx context.Context, op provision.Op[ARN], in RoleIn) (provision.Observation[ARN], error) {
	out, err := k.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &in.Name})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	role := out.Role
	seen := seenARN(aws.ToString(role.Arn), op.Whose(iamTagMap(role.Tags)))
	if op.Removing || in.Trust == "" {
		return seen, nil
	}
	trust, err := url.PathUnescape(aws.ToString(role.AssumeRolePolicyDocument))
	if err != nil {
		return seen, fmt.Errorf("decode the trust policy: %w", err)
	}
	gap, err := trustGap(trust, in.Trust, in.AnyRoleOfAccount)
	boundary := ""
	if role.PermissionsBoundary != nil {
		boundary = aws.ToString(role.PermissionsBoundary.PermissionsBoundaryArn)
	}
	switch tagged := iamTagMap(role.Tags)[VersionTag]; {
	case gap != "":
		seen.Detail, seen.Fields = gap, provision.Diff(RoleIn{Trust: trust}, RoleIn{Trust: in.Trust})
	case outdated(tagged, in.Version) != "":
		seen.Detail, seen.Fields = outdated(tagged, in.Version), provision.Diff(RoleIn{Version: tagged}, RoleIn{Version: in.Version})
	case seen.Owner == provision.Us:
	case aws.ToString(role.Path) != in.Path:
		seen.Detail = fmt.Sprintf("is at path %s, not %s", aws.ToString(role.Path), in.Path)
	case in.Boundary != "" && boundary != in.Boundary:
		seen.Detail = "lacks the permissions boundary " + in.Boundary
	}
	if seen.Detail != "" {
		seen.Status = provision.Drifted
	}
	return seen, err
}

// Create implements provision.Creator.
func (k Role) Create(ctx context.Context, op provision.Op[ARN], in RoleIn) (provision.Observation[ARN], error) {
	request := &iam.CreateRoleInput{RoleName: &in.Name, Path: &in.Path, AssumeRolePolicyDocument: &in.Trust,
		Tags: iamTags(op.Tags(in.Tags, in.ServiceTags, redHatManaged()))}
	if in.Boundary != "" {
		request.PermissionsBoundary = &in.Boundary
	}
	out, err := k.iam.CreateRole(ctx, request)
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.Role.Arn), provision.Us), nil
}

// Update puts the trust policy back, and raises the version.
func (k Role) Update(ctx context.Context, _ provision.Op[ARN], in RoleIn) error {
	_, err := k.iam.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &in.Name, PolicyDocument: &in.Trust})
	if err != nil || in.Version == "" {
		return err
	}
	found, err := k.FindRole(ctx, in.Name)
	if found != nil && outdated(found.Version, in.Version) != "" {
		_, err = k.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: &in.Name, Tags: iamTags(map[string]string{VersionTag: in.Version})})
	}
	return err
}

// Delete first strips the role, as IAM demands. Managed policies are detached, not deleted.
func (k Role) Delete(ctx context.Context, _ provision.Op[ARN], in RoleIn) (bool, error) {
	attached, err := k.attachedPolicies(ctx, in.Name)
	if err != nil {
		return false, err
	}
	for _, policy := range attached {
		if err := unlessMissing(k.detach(ctx, in.Name, aws.ToString(policy.PolicyArn))); err != nil {
			return false, err
		}
	}
	_, refused := k.iam.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &in.Name})
	if !provision.HasCode(refused, "DeleteConflict") {
		return true, refused
	}
	inline, err := k.inlinePolicies(ctx, in.Name)
	if err != nil {
		return false, err
	}
	for _, name := range inline {
		_, err := k.iam.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &in.Name, PolicyName: &name})
		if err := unlessMissing(err); err != nil {
			return false, err
		}
	}
	// The conflict makes the engine come back.
	return false, refused
}
