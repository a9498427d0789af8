package aws

import (
	"context"
	"net/url"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Unmanaged lists the policies and the trust that others have given the role.
func (k Role) Unmanaged(ctx context.Context, op provision.Op[ARN], in RoleIn) (all []provision.Unmanaged, err error) {
	var (
		attached []types.AttachedPolicy
		inline   []string
		entries  []trustEntry
		role     roleDrift
		reads    errgroup.Group
	)
	reads.Go(func() (err error) { attached, err = k.attachedPolicies(ctx, in.Name); return })
	reads.Go(func() (err error) { inline, err = k.inlinePolicies(ctx, in.Name); return })
	reads.Go(func() (err error) {
		if role, err = k.compare(ctx, op, in); err == nil && role.trust != "" {
			entries, err = trustEntries(role.trust)
		}
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	all = unmanagedTags(op, iamTagMap(role.role.Tags), in.Tags, func(ctx context.Context, key string) error {
		_, err := k.iam.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &in.Name, TagKeys: []string{key}})
		return err
	})
	for _, policy := range attached {
		if arn := aws.ToString(policy.PolicyArn); arn != in.Policy {
			all = append(all, provision.Unmanaged{Resource: "policy/" + path.Base(arn), Detail: "attached policy " + arn,
				Delete: func(ctx context.Context) error { return k.detach(ctx, in.Name, arn) }})
		}
	}
	for _, name := range inline {
		all = append(all, provision.Unmanaged{Resource: "inline-policy/" + name, Detail: "inline policy", Delete: func(ctx context.Context) error {
			_, err := k.iam.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &in.Name, PolicyName: &name})
			return err
		}})
	}
	listed := map[string]bool{}
	for _, entry := range entries {
		if !entry.exceeds(in) || entry.grantedBy(k.Before, false) || listed[entry.principal] {
			continue
		}
		listed[entry.principal] = true
		all = append(all, provision.Unmanaged{Resource: "trust/" + entry.principal, Detail: entry.describe(), Delete: func(ctx context.Context) error {
			live, err := k.trust(ctx, in.Name)
			if err != nil {
				return err
			}
			return k.rewriteTrust(ctx, in, live, func(e trustEntry) bool { return e.principal == entry.principal })
		}})
	}
	return all, nil
}

func (c *Client) trust(ctx context.Context, role string) (string, error) {
	out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &role})
	if err != nil {
		return "", err
	}
	return url.PathUnescape(aws.ToString(out.Role.AssumeRolePolicyDocument))
}

// rewriteTrust gives the role the trust that it needs. Of the entries that exceed that, it takes out those to drop.
func (k Role) rewriteTrust(ctx context.Context, in RoleIn, live string, drop func(trustEntry) bool) error {
	trust, err := mergeTrust(live, in, drop)
	if err == nil {
		_, err = k.iam.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &in.Name, PolicyDocument: &trust})
	}
	return err
}
