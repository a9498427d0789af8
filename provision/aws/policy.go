package aws

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Policy is a customer managed policy, found again by its ARN.
type Policy struct{ *Client }

// PolicyIn describes a policy.
type PolicyIn struct {
	ARN         string            `json:"arn"`
	Document    string            `json:"document"`
	ServiceTags map[string]string `json:"serviceTags,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
	// Version is the least that its VersionTag must hold, if it matters.
	Version string `json:"version,omitzero"`
	// Untag are the keys of tags that have left the spec.
	Untag []string `json:"untag,omitempty"`
}

// Fixed leaves out the tags, and what follows the service's templates and versions.
func (in PolicyIn) Fixed() PolicyIn { return PolicyIn{ARN: in.ARN} }

// Name implements provision.Kind.
func (Policy) Name() string { return "aws.policy" }

// Traits describes its API to the engine.
func (Policy) Traits() provision.Traits { return provision.Traits{Rewrites: []string{tagsKey}} }

// Observe implements provision.Kind.
func (k Policy) Observe(ctx context.Context, op provision.Op[ARN], in PolicyIn) (provision.Observation[ARN], error) {
	tags, err := k.tags(ctx, in)
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	seen := seenARN(in.ARN, op.Whose(tags))
	if seen.Detail = outdated(tags[VersionTag], in.Version); seen.Detail != "" {
		seen.Status, seen.Fields = provision.Drifted, provision.Diff(PolicyIn{Version: tags[VersionTag]}, PolicyIn{Version: in.Version})
	}
	return retagged(seen, retag(op, tags, in.Tags, in.Untag, exactly)), nil
}

func (k Policy) tags(ctx context.Context, in PolicyIn) (map[string]string, error) {
	out, err := k.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &in.ARN})
	if err != nil {
		return nil, err
	}
	return iamTagMap(out.Policy.Tags), nil
}

// Listed implements provision.Lister.
func (k Policy) Listed(ctx context.Context, _ provision.Op[ARN], in PolicyIn) (bool, error) {
	policies, err := k.localPolicies(ctx)
	return slices.ContainsFunc(policies, func(p candidate) bool { return p.id == in.ARN }), err
}

// Probe implements provision.Prober.
func (k Policy) Probe(ctx context.Context, _ provision.Op[ARN], in PolicyIn) (provision.Evidence, error) {
	_, err := k.iam.UntagPolicy(ctx, &iam.UntagPolicyInput{PolicyArn: &in.ARN, TagKeys: []string{noSuchTag}})
	return provision.Exists, err
}

// Unmanaged implements provision.Container.
func (k Policy) Unmanaged(ctx context.Context, op provision.Op[ARN], in PolicyIn) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	live, err := k.tags(ctx, in)
	return unmanagedTags(op, live, in.Tags, func(ctx context.Context, key string) error {
		in := in
		in.Untag = []string{key}
		return k.Update(ctx, op, in)
	}), err
}

// Create implements provision.Creator.
func (k Policy) Create(ctx context.Context, op provision.Op[ARN], in PolicyIn) (provision.Observation[ARN], error) {
	folder, name := SplitARN(in.ARN)
	out, err := k.iam.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: &name, Path: &folder,
		PolicyDocument: &in.Document, Tags: iamTags(op.Tags(in.Tags, in.ServiceTags, redHatManaged()))})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.Policy.Arn), provision.Us), nil
}

// Update mends the tags. Only along with the version does it make the service's present template the document.
func (k Policy) Update(ctx context.Context, op provision.Op[ARN], in PolicyIn) error {
	live, err := k.tags(ctx, in)
	if err != nil || op.Whose(live) != provision.Us {
		return err
	}
	change := retag(op, live, in.Tags, in.Untag, exactly)
	if outdated(live[VersionTag], in.Version) != "" {
		// IAM keeps five versions at most.
		if err = k.dropOldVersions(ctx, in.ARN); err == nil {
			_, err = k.iam.CreatePolicyVersion(ctx, &iam.CreatePolicyVersionInput{PolicyArn: &in.ARN, PolicyDocument: &in.Document, SetAsDefault: true})
		}
		if err != nil {
			return err
		}
		change.set[VersionTag] = in.Version
	}
	return change.send(func(keys []string) error {
		_, err := k.iam.UntagPolicy(ctx, &iam.UntagPolicyInput{PolicyArn: &in.ARN, TagKeys: keys})
		return err
	}, func(tags map[string]string) error {
		_, err := k.iam.TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: &in.ARN, Tags: iamTags(tags)})
		return err
	})
}

// Delete detaches the policy from nothing: whatever still has it, keeps it.
func (k Policy) Delete(ctx context.Context, op provision.Op[ARN], in PolicyIn) (bool, error) {
	// The run's own roles have been deleted by now, though a stale read may show them. If one has not, IAM refuses.
	own := func(tags map[string]string) bool { return op.Whose(tags) == provision.Us }
	if err := k.unused(ctx, in.ARN, own); err != nil {
		return false, err
	}
	_, refused := k.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: &in.ARN})
	if !provision.HasCode(refused, "DeleteConflict") {
		return true, refused
	}
	if !provision.Mentions(refused, "version") {
		if err := k.unused(ctx, in.ARN, func(map[string]string) bool { return false }); err != nil {
			return false, err
		}
	}
	// The conflict makes the engine come back.
	return false, cmp.Or(k.dropOldVersions(ctx, in.ARN), refused)
}

// unused gives InUse if anything has the policy, other than the roles that are skipped by their tags.
func (c *Client) unused(ctx context.Context, arn string, skipped func(tags map[string]string) bool) error {
	for pages := iam.NewListEntitiesForPolicyPaginator(c.iam, &iam.ListEntitiesForPolicyInput{PolicyArn: &arn}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		switch {
		case err != nil:
			return err
		case len(page.PolicyUsers) > 0:
			return &provision.InUse{Reason: "used by user " + aws.ToString(page.PolicyUsers[0].UserName)}
		case len(page.PolicyGroups) > 0:
			return &provision.InUse{Reason: "used by group " + aws.ToString(page.PolicyGroups[0].GroupName)}
		}
		for _, role := range page.PolicyRoles {
			// A role that was just deleted, or relieved of the policy, may still be listed.
			if has, err := c.roleHas(ctx, aws.ToString(role.RoleName), arn, skipped); unlessMissing(err) != nil {
				return err
			} else if has {
				return &provision.InUse{Reason: "used by role " + aws.ToString(role.RoleName)}
			}
		}
	}
	return nil
}

// roleHas reports whether a policy is attached to a role, or is its boundary.
func (c *Client) roleHas(ctx context.Context, role, arn string, skipped func(tags map[string]string) bool) (bool, error) {
	out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &role})
	if err != nil || skipped(iamTagMap(out.Role.Tags)) {
		return false, err
	}
	if boundary := out.Role.PermissionsBoundary; boundary != nil && aws.ToString(boundary.PermissionsBoundaryArn) == arn {
		return true, nil
	}
	policies, err := c.RolePolicies(ctx, role)
	return slices.Contains(policies, arn), err
}

func (c *Client) dropOldVersions(ctx context.Context, arn string) error {
	out, err := c.iam.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: &arn})
	if err != nil {
		return err
	}
	for _, version := range out.Versions {
		if !version.IsDefaultVersion {
			_, err := c.iam.DeletePolicyVersion(ctx, &iam.DeletePolicyVersionInput{PolicyArn: &arn, VersionId: version.VersionId})
			if err := unlessMissing(err); err != nil {
				return err
			}
		}
	}
	return nil
}

// HasPolicy reports whether a managed policy exists.
func (c *Client) HasPolicy(ctx context.Context, arn string) (bool, error) {
	_, err := c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
	return err == nil, unlessMissing(err)
}

// SplitARN gives the IAM path and the name of a role or policy.
func SplitARN(arn string) (folder, name string) {
	_, rest, _ := strings.Cut(arn, "/")
	return path.Split("/" + rest)
}
