package aws

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Policy is a customer managed policy, looked up by its ARN.
type Policy struct{ *Client }

// PolicyIn describes a policy.
type PolicyIn struct {
	ARN         string            `json:"arn"`
	Document    string            `json:"document"`
	ServiceTags map[string]string `json:"serviceTags,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
	// Version is the minimum value of the VersionTag, or "" if any value will do.
	Version string `json:"version,omitzero"`
	// Untag lists the keys of tags that were removed from the spec.
	Untag []string `json:"untag,omitempty"`
}

// Fixed omits the tags, and the inputs that change with the service's templates and versions.
func (in PolicyIn) Fixed() PolicyIn { return PolicyIn{ARN: in.ARN} }

func (Policy) Name() string { return "aws.policy" }

func (Policy) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, Rewrites: []string{tagsKey}}
}

func (k Policy) Observe(ctx context.Context, op arnOp, in PolicyIn) (arnSeen, error) {
	out, err := k.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &in.ARN})
	if err != nil {
		return arnSeen{}, err
	}
	tags := iamTagMap(out.Policy.Tags)
	seen := seenARN(in.ARN, op.OwnerOf(tags))
	seen.TaggedFor = tags[provision.OwnerKey]
	if detail := outdated(tags[VersionTag], in.Version); detail != "" {
		addDrift(&seen, detail, provision.Field{Path: "version", From: tags[VersionTag], To: in.Version})
	}
	if op.Awaited() && seen.Owner == provision.Us && !op.Removing {
		if err := k.checkRequested(ctx, &seen, out.Policy, in); err != nil {
			return arnSeen{}, err
		}
	}
	return withTagDrift(seen, retag(op, tags, in.Tags, in.Untag, caseSensitive)), nil
}

func (c *Client) policyTags(ctx context.Context, arn string) (map[string]string, error) {
	out, err := c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
	if err != nil {
		return nil, err
	}
	return iamTagMap(out.Policy.Tags), nil
}

func (k Policy) Listed(ctx context.Context, _ arnOp, in PolicyIn) (bool, error) {
	arns, err := k.policyARNs(ctx)
	return slices.Contains(arns, in.ARN), err
}

func (k Policy) Probe(ctx context.Context, _ arnOp, in PolicyIn) (provision.Evidence, error) {
	return provision.Exists, k.untag(ctx, in.ARN, noSuchTag)
}

func (k Policy) tag(ctx context.Context, arn string, tags map[string]string) error {
	_, err := k.iam.TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: &arn, Tags: iamTags(tags)})
	return err
}

func (k Policy) untag(ctx context.Context, arn string, keys ...string) error {
	_, err := k.iam.UntagPolicy(ctx, &iam.UntagPolicyInput{PolicyArn: &arn, TagKeys: keys})
	return err
}

func (k Policy) Unmanaged(ctx context.Context, op arnOp, in PolicyIn) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	live, err := k.policyTags(ctx, in.ARN)
	return unmanagedTags(op, live, in.Tags, func(ctx context.Context, key string) error {
		in := in
		in.Untag = []string{key}
		return k.Update(ctx, op, in)
	}), err
}

func (Policy) Requires(w provision.Write, op arnOp, in PolicyIn) []provision.Permission {
	switch policy, tags := on(in.ARN), op.Tags(in.Tags, in.ServiceTags, redHatManaged()); w.Action {
	case provision.Create:
		return policy.sending(tags).needs("iam:CreatePolicy", "iam:TagPolicy")
	case provision.Delete:
		return policy.tagged(tags).needs("iam:DeletePolicy")
	default:
		policy = policy.tagged(tags)
		return append(policy.retagging(w, "iam:TagPolicy", "iam:UntagPolicy"),
			policy.needsIf(w.Changes("version"), "iam:CreatePolicyVersion")...)
	}
}

func (k Policy) Create(ctx context.Context, op arnOp, in PolicyIn) (arnSeen, error) {
	iamPath, name := SplitARN(in.ARN)
	out, err := k.iam.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: &name, Path: &iamPath,
		PolicyDocument: &in.Document, Tags: iamTags(op.Tags(in.Tags, in.ServiceTags, redHatManaged()))})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.Policy.Arn), provision.Us), nil
}

// Update fixes the tags. It replaces the document with the service's current template only if the version is outdated.
func (k Policy) Update(ctx context.Context, op arnOp, in PolicyIn) error {
	live, err := k.policyTags(ctx, in.ARN)
	if err != nil || op.OwnerOf(live) != provision.Us {
		return err
	}
	change := retag(op, live, in.Tags, in.Untag, caseSensitive)
	if outdated(live[VersionTag], in.Version) != "" {
		// IAM keeps at most five versions of a policy.
		if err = k.dropOldVersions(ctx, in.ARN); err == nil {
			_, err = k.iam.CreatePolicyVersion(ctx,
				&iam.CreatePolicyVersionInput{PolicyArn: &in.ARN, PolicyDocument: &in.Document, SetAsDefault: true})
		}
		if err != nil {
			return err
		}
		change.set[VersionTag] = in.Version
	}
	return change.send(ctx, k, in.ARN)
}

// Delete never detaches the policy. If anything still uses the policy, it is kept.
func (k Policy) Delete(ctx context.Context, op arnOp, in PolicyIn) (bool, error) {
	// The run's roles have already been deleted, though a stale read may show them. If one still exists, IAM refuses the delete.
	if err := k.CheckUnused(ctx, op, in); err != nil {
		return false, err
	}
	_, refused := k.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: &in.ARN})
	if !provision.HasCode(refused, "DeleteConflict") {
		return true, refused
	}
	if !provision.Mentions(refused, "version") {
		if err := k.checkUnused(ctx, in.ARN, func(map[string]string) bool { return false }); err != nil {
			return false, err
		}
	}
	// Returning the conflict makes the engine retry the delete.
	return false, cmp.Or(k.dropOldVersions(ctx, in.ARN), refused)
}

// checkUnused returns an InUse error if anything uses the policy, except for roles whose tags match skipped.
func (k Policy) checkUnused(ctx context.Context, arn string, skipped func(tags map[string]string) bool) error {
	for pages := iam.NewListEntitiesForPolicyPaginator(k.iam, &iam.ListEntitiesForPolicyInput{PolicyArn: &arn}); pages.HasMorePages(); {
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
			// A role may still be listed just after it was deleted or the policy was detached.
			if has, err := k.roleHas(ctx, aws.ToString(role.RoleName), arn, skipped); unlessMissing(err) != nil {
				return err
			} else if has {
				return &provision.InUse{Reason: "used by role " + aws.ToString(role.RoleName)}
			}
		}
	}
	return nil
}

// roleHas reports whether the policy is attached to a role or is the role's permissions boundary.
func (k Policy) roleHas(ctx context.Context, name, arn string, skipped func(tags map[string]string) bool) (bool, error) {
	role, err := k.getRole(ctx, name)
	if err != nil || skipped(role.Tags) {
		return false, err
	}
	if role.boundary == arn {
		return true, nil
	}
	policies, err := k.RolePolicies(ctx, name)
	return slices.Contains(policies, arn), err
}

func (k Policy) dropOldVersions(ctx context.Context, arn string) error {
	out, err := k.iam.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: &arn})
	if err != nil {
		return err
	}
	for _, version := range out.Versions {
		if !version.IsDefaultVersion {
			_, err := k.iam.DeletePolicyVersion(ctx, &iam.DeletePolicyVersionInput{PolicyArn: &arn, VersionId: version.VersionId})
			if err := unlessMissing(err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Client) HasPolicy(ctx context.Context, arn string) (bool, error) {
	_, err := c.policyTags(ctx, arn)
	return err == nil, unlessMissing(err)
}

// SplitARN returns the IAM path and the name of a role or policy.
func SplitARN(arn string) (iamPath, name string) {
	_, rest, _ := strings.Cut(arn, "/")
	return path.Split("/" + rest)
}

// policyARNs lists the account's customer managed policies.
func (c *Client) policyARNs(ctx context.Context) ([]string, error) {
	request := &iam.ListPoliciesInput{Scope: types.PolicyScopeTypeLocal, MaxItems: new(int32(1000))}
	policies, err := collect(ctx, iam.NewListPoliciesPaginator(c.iam, request),
		func(page *iam.ListPoliciesOutput) []types.Policy { return page.Policies })
	return slice.Map(policies, func(p types.Policy) string { return aws.ToString(p.Arn) }), err
}
