package aws

import (
	"cmp"
	"context"
	"fmt"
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

// Role is an IAM role, looked up by name.
type Role struct {
	*Client
	// PreviousTrust is the trust policy that the run last requested. The run may remove those entries.
	PreviousTrust string
	// SetsBoundary makes the permissions boundary of an existing role that the run owns match the inputs, even if that removes it.
	SetsBoundary bool
	// Account is where the role is to be. Only Predict needs it.
	Account Identity
}

const boundaryKey = "permissionsBoundary"

// RoleIn describes a role.
type RoleIn struct {
	Name string `json:"name"`
	// Purpose is the role's key in the run's outputs, or "" if the role is not listed there.
	Purpose  string `json:"purpose,omitzero"`
	Path     string `json:"path"`
	Boundary string `json:"permissionsBoundary,omitzero"`
	// Trust is the whole trust policy. ExternalID and Issuer are the parts that the user chose.
	Trust      string `json:"trust"`
	ExternalID string `json:"externalID,omitzero"`
	Issuer     string `json:"issuer,omitzero"`
	// AnyRoleOfAccount also accepts a policy that trusts a different role in the same account as the role in Trust.
	AnyRoleOfAccount bool              `json:"anyRoleOfAccount,omitzero"`
	Tags             map[string]string `json:"tags,omitempty"`
	ServiceTags      map[string]string `json:"serviceTags,omitempty"`
	// Version is the minimum value of the VersionTag, or "" if any value will do.
	Version string `json:"version,omitzero"`
	// Untag lists the keys of tags that were removed from the spec.
	Untag []string `json:"untag,omitempty"`
	// Policy is the ARN of the policy that the run attaches. It lets Delete skip listing the attached policies.
	Policy string `json:"policy,omitzero"`
}

// Fixed omits the tags, the boundary, the inputs that change with the service's templates and versions, and the issuer,
// which may have to be recreated.
func (in RoleIn) Fixed() RoleIn {
	in.Trust, in.Issuer, in.ServiceTags, in.Version, in.Tags, in.Untag, in.Policy = "", "", nil, "", nil, nil, ""
	in.Boundary = ""
	return in
}

func (Role) Name() string { return "aws.role" }

func (Role) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, Rewrites: []string{tagsKey, boundaryKey}}
}

// roleDrift describes how a role differs from its inputs.
type roleDrift struct {
	role LiveRole
	// trust is the role's current trust policy. gap and outdated say what is wrong with that policy and with the version tag.
	trust, gap, outdated string
	tags                 tagChanges
}

func (k Role) compare(ctx context.Context, op arnOp, in RoleIn) (d roleDrift, err error) {
	if d.role, err = k.getRole(ctx, in.Name); err != nil || op.Removing {
		return d, err
	}
	// Roles are the only resources here whose tag keys are case-insensitive.
	if d.tags = retag(op, d.role.Tags, in.Tags, in.Untag, strings.EqualFold); in.Trust == "" {
		return d, nil
	}
	d.outdated = outdated(d.role.Tags[VersionTag], in.Version)
	if d.trust, err = d.role.trust(); err != nil {
		return d, err
	}
	d.gap, err = trustGap(d.trust, in.Trust, in.AnyRoleOfAccount)
	return d, err
}

// Observe checks that the role trusts the required principals. Entries that others have added are not drift.
func (k Role) Observe(ctx context.Context, op arnOp, in RoleIn) (arnSeen, error) {
	d, err := k.compare(ctx, op, in)
	if err != nil {
		return arnSeen{}, err
	}
	seen := seenARN(d.role.arn, op.OwnerOf(d.role.Tags))
	seen.TaggedFor = d.role.Tags[provision.OwnerKey]
	if d.gap != "" {
		// The plan shows the policy that Update writes, which keeps what others have added.
		merged, err := mergeTrust(d.trust, in, k.isPrevious)
		if err != nil {
			return arnSeen{}, err
		}
		addDrift(&seen, d.gap, provision.Field{Path: "trust", From: d.trust, To: merged})
	}
	if d.outdated != "" {
		addDrift(&seen, d.outdated, provision.Field{Path: "version", From: d.role.Tags[VersionTag], To: in.Version})
	}
	switch boundary := d.role.boundary; {
	case k.SetsBoundary && seen.Owner == provision.Us && !op.Removing && boundary != in.Boundary:
		addDrift(&seen, "has a different permissions boundary", provision.Field{Path: boundaryKey, From: boundary, To: in.Boundary})
	case seen.Detail != "", seen.Owner == provision.Us, op.Removing, in.Trust == "":
	case d.role.Path != in.Path:
		addDrift(&seen, fmt.Sprintf("is at path %s, not %s", d.role.Path, in.Path))
	case in.Boundary != "" && boundary != in.Boundary:
		addDrift(&seen, "lacks the permissions boundary "+in.Boundary)
	}
	if op.Unaccepted() && seen.Owner == provision.Us && !op.Removing {
		k.checkRequested(&seen, d, in)
	}
	return withTagDrift(seen, d.tags), nil
}

func (k Role) Listed(ctx context.Context, _ arnOp, in RoleIn) (bool, error) {
	names, err := k.RoleNames(ctx)
	return slices.Contains(names, in.Name), err
}

func (k Role) Probe(ctx context.Context, _ arnOp, in RoleIn) (provision.Evidence, error) {
	return provision.Exists, k.untag(ctx, in.Name, noSuchTag)
}

func (k Role) tag(ctx context.Context, name string, tags map[string]string) error {
	_, err := k.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: &name, Tags: iamTags(tags)})
	return err
}

func (k Role) untag(ctx context.Context, name string, keys ...string) error {
	_, err := k.iam.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &name, TagKeys: keys})
	return err
}

func (k Role) Create(ctx context.Context, op arnOp, in RoleIn) (arnSeen, error) {
	request := &iam.CreateRoleInput{RoleName: &in.Name, Path: &in.Path, AssumeRolePolicyDocument: &in.Trust,
		Tags: iamTags(op.Tags(in.Tags, in.ServiceTags, redHatManaged()))}
	if in.Boundary != "" {
		request.PermissionsBoundary = &in.Boundary
	}
	out, err := k.iam.CreateRole(ctx, request)
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.Role.Arn), provision.Us), nil
}

// isPrevious reports whether an entry is from the trust policy that the run last set.
func (k Role) isPrevious(e trustEntry) bool { return e.grantedBy(k.PreviousTrust, false) }

// Update writes only what differs, and preserves entries that others have added to the trust policy.
func (k Role) Update(ctx context.Context, op arnOp, in RoleIn) error {
	d, err := k.compare(ctx, op, in)
	if err != nil || op.OwnerOf(d.role.Tags) != provision.Us {
		return err
	}
	if d.gap != "" {
		if err := k.rewriteTrust(ctx, in, d.trust, k.isPrevious); err != nil {
			return err
		}
	}
	if k.SetsBoundary && (d.role.boundary != in.Boundary || op.MustSend(boundaryKey)) {
		if err := k.setBoundary(ctx, in); err != nil {
			return err
		}
	}
	if d.outdated != "" {
		d.tags.set[VersionTag] = in.Version
	}
	return d.tags.send(ctx, k, in.Name)
}

func (k Role) setBoundary(ctx context.Context, in RoleIn) error {
	if in.Boundary == "" {
		_, err := k.iam.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: &in.Name})
		return unlessMissing(err)
	}
	_, err := k.iam.PutRolePermissionsBoundary(ctx,
		&iam.PutRolePermissionsBoundaryInput{RoleName: &in.Name, PermissionsBoundary: &in.Boundary})
	return err
}

// Delete first removes the role's policies, as IAM requires. Managed policies are detached, not deleted.
func (k Role) Delete(ctx context.Context, _ arnOp, in RoleIn) (bool, error) {
	if in.Policy != "" {
		if err := unlessMissing(k.detachPolicy(ctx, in.Name, in.Policy)); err != nil {
			return false, err
		}
	} else if err := removeAll(ctx, in.Name, k.attachedPolicies, k.detachPolicy); err != nil {
		return false, err
	}
	_, refused := k.iam.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &in.Name})
	if !provision.HasCode(refused, "DeleteConflict") {
		return true, refused
	}
	if err := removeAll(ctx, in.Name, k.attachedPolicies, k.detachPolicy); err != nil {
		return false, err
	}
	// Returning the conflict makes the engine retry the delete.
	return false, cmp.Or(removeAll(ctx, in.Name, k.inlinePolicies, k.deleteInlinePolicy), refused)
}

// removeAll removes each of the role's policies that list returns.
func removeAll(ctx context.Context, role string, list func(context.Context, string) ([]string, error),
	remove func(ctx context.Context, role, policy string) error,
) error {
	policies, err := list(ctx, role)
	for _, policy := range policies {
		if err := unlessMissing(remove(ctx, role, policy)); err != nil {
			return err
		}
	}
	return err
}
