package aws

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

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
type Role struct {
	*Client
	// Before is the trust policy that the run last asked for, whose entries are its own to take out.
	Before string
	// SetsBoundary gives an existing role of the run's own exactly the permissions boundary of its inputs, which may be none.
	SetsBoundary bool
}

const boundaryKey = "permissionsBoundary"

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
	// Untag are the keys of tags that have left the spec.
	Untag []string `json:"untag,omitempty"`
	// Policy is the one that the run attaches. It spares a delete the listing.
	Policy string `json:"policy,omitzero"`
}

// Fixed leaves out the tags, the boundary, what follows the service's templates and versions,
// and the issuer, which may have to be made again.
func (in RoleIn) Fixed() RoleIn {
	in.Trust, in.Issuer, in.ServiceTags, in.Version, in.Tags, in.Untag, in.Policy = "", "", nil, "", nil, nil, ""
	in.Boundary = ""
	return in
}

// Name implements provision.Kind.
func (Role) Name() string { return "aws.role" }

// Traits describes its API to the engine.
func (Role) Traits() provision.Traits {
	return provision.Traits{Rewrites: []string{tagsKey, boundaryKey}}
}

// roleDrift is how a role differs from its inputs.
type roleDrift struct {
	role *types.Role
	// trust and version are those that it has, and gap and outdated say what is wrong with them.
	trust, gap        string
	version, outdated string
	tags              retagging
}

func (k Role) compare(ctx context.Context, op provision.Op[ARN], in RoleIn) (roleDrift, error) {
	out, err := k.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &in.Name})
	if err != nil {
		return roleDrift{}, err
	}
	d, tags := roleDrift{role: out.Role}, iamTagMap(out.Role.Tags)
	if op.Removing {
		return d, nil
	}
	// Of all that has tags here, only a role ignores the letter case of their keys.
	if d.tags = retag(op, tags, in.Tags, in.Untag, strings.EqualFold); in.Trust == "" {
		return d, nil
	}
	d.version, d.outdated = tags[VersionTag], outdated(tags[VersionTag], in.Version)
	if d.trust, err = url.PathUnescape(aws.ToString(d.role.AssumeRolePolicyDocument)); err != nil {
		return d, fmt.Errorf("decode the trust policy: %w", err)
	}
	d.gap, err = trustGap(d.trust, in.Trust, in.AnyRoleOfAccount)
	return d, err
}

func (d roleDrift) boundary() string {
	return aws.ToString(cmp.Or(d.role.PermissionsBoundary, &types.AttachedPermissionsBoundary{}).PermissionsBoundaryArn)
}

// Observe checks that the role trusts whom it must. What others added is left alone.
func (k Role) Observe(ctx context.Context, op provision.Op[ARN], in RoleIn) (provision.Observation[ARN], error) {
	d, err := k.compare(ctx, op, in)
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	seen := seenARN(aws.ToString(d.role.Arn), op.Whose(iamTagMap(d.role.Tags)))
	if d.gap != "" {
		seen.Fields = provision.Diff(RoleIn{Trust: d.trust}, RoleIn{Trust: in.Trust})
	}
	if d.outdated != "" {
		seen.Fields = append(seen.Fields, provision.Diff(RoleIn{Version: d.version}, RoleIn{Version: in.Version})...)
	}
	boundary := d.boundary()
	switch seen.Detail = cmp.Or(d.gap, d.outdated); {
	case k.SetsBoundary && seen.Owner == provision.Us && !op.Removing && boundary != in.Boundary:
		seen.Detail = cmp.Or(seen.Detail, "has another permissions boundary")
		seen.Fields = append(seen.Fields, provision.Diff(RoleIn{Boundary: boundary}, RoleIn{Boundary: in.Boundary})...)
	case seen.Detail != "", seen.Owner == provision.Us, op.Removing, in.Trust == "":
	case aws.ToString(d.role.Path) != in.Path:
		seen.Detail = fmt.Sprintf("is at path %s, not %s", aws.ToString(d.role.Path), in.Path)
	case in.Boundary != "" && boundary != in.Boundary:
		seen.Detail = "lacks the permissions boundary " + in.Boundary
	}
	if seen.Detail != "" {
		seen.Status = provision.Drifted
	}
	return retagged(seen, d.tags), nil
}

// Listed implements provision.Lister.
func (k Role) Listed(ctx context.Context, _ provision.Op[ARN], in RoleIn) (bool, error) {
	names, err := k.RoleNames(ctx)
	return slices.Contains(names, in.Name), err
}

// Probe implements provision.Prober.
func (k Role) Probe(ctx context.Context, _ provision.Op[ARN], in RoleIn) (provision.Evidence, error) {
	_, err := k.iam.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &in.Name, TagKeys: []string{noSuchTag}})
	return provision.Exists, err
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

// Update writes only what differs, and keeps what others have added to the trust policy.
func (k Role) Update(ctx context.Context, op provision.Op[ARN], in RoleIn) error {
	d, err := k.compare(ctx, op, in)
	if err != nil || op.Whose(iamTagMap(d.role.Tags)) != provision.Us {
		return err
	}
	if d.gap != "" {
		if err := k.rewriteTrust(ctx, in, d.trust, func(e trustEntry) bool { return e.grantedBy(k.Before, false) }); err != nil {
			return err
		}
	}
	if k.SetsBoundary && (d.boundary() != in.Boundary || op.MustSend(boundaryKey)) {
		if err := k.setBoundary(ctx, in); err != nil {
			return err
		}
	}
	if d.outdated != "" {
		d.tags.set[VersionTag] = in.Version
	}
	return d.tags.send(func(keys []string) error {
		_, err := k.iam.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &in.Name, TagKeys: keys})
		return err
	}, func(tags map[string]string) error {
		_, err := k.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: &in.Name, Tags: iamTags(tags)})
		return err
	})
}

func (k Role) setBoundary(ctx context.Context, in RoleIn) (err error) {
	if in.Boundary == "" {
		_, err = k.iam.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: &in.Name})
		err = unlessMissing(err)
	} else {
		_, err = k.iam.PutRolePermissionsBoundary(ctx,
			&iam.PutRolePermissionsBoundaryInput{RoleName: &in.Name, PermissionsBoundary: &in.Boundary})
	}
	return err
}

// Delete first strips the role, as IAM demands. Managed policies are detached, not deleted.
func (k Role) Delete(ctx context.Context, _ provision.Op[ARN], in RoleIn) (bool, error) {
	if in.Policy != "" {
		if err := unlessMissing(k.detach(ctx, in.Name, in.Policy)); err != nil {
			return false, err
		}
	} else if err := k.detachAll(ctx, in.Name); err != nil {
		return false, err
	}
	_, refused := k.iam.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &in.Name})
	if !provision.HasCode(refused, "DeleteConflict") {
		return true, refused
	}
	if err := k.detachAll(ctx, in.Name); err != nil {
		return false, err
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

func (k Role) detachAll(ctx context.Context, role string) error {
	attached, err := k.attachedPolicies(ctx, role)
	for _, policy := range attached {
		if err == nil {
			err = unlessMissing(k.detach(ctx, role, aws.ToString(policy.PolicyArn)))
		}
	}
	return err
}
