package aws

import (
	"context"
	"path"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Unmanaged lists the tags, policies and trust entries that others have added to the role.
func (k Role) Unmanaged(ctx context.Context, op arnOp, in RoleIn) (all []provision.Unmanaged, err error) {
	var (
		attached, inline []string
		entries          []trustEntry
		drift            roleDrift
		reads            errgroup.Group
	)
	reads.Go(func() (err error) { attached, err = k.attachedPolicies(ctx, in.Name); return })
	reads.Go(func() (err error) { inline, err = k.inlinePolicies(ctx, in.Name); return })
	reads.Go(func() (err error) {
		if drift, err = k.compare(ctx, op, in); err == nil && drift.trust != "" {
			entries, err = trustEntries(drift.trust)
		}
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	all = unmanagedTags(op, drift.role.Tags, in.Tags, func(ctx context.Context, key string) error { return k.untag(ctx, in.Name, key) })
	for _, arn := range attached {
		if arn != in.Policy {
			all = append(all, provision.Unmanaged{Resource: AttachedPolicyItem + path.Base(arn), Detail: "attached policy " + arn,
				Target: arn, Delete: func(ctx context.Context) error { return k.detachPolicy(ctx, in.Name, arn) }})
		}
	}
	for _, name := range inline {
		all = append(all, provision.Unmanaged{Resource: InlinePolicyItem + name, Detail: "inline policy", Target: name,
			Delete: func(ctx context.Context) error { return k.deleteInlinePolicy(ctx, in.Name, name) }})
	}
	listed := map[string]bool{}
	for _, entry := range entries {
		if !entry.exceeds(in) || entry.grantedBy(k.PreviousTrust, false) || listed[entry.principal] {
			continue
		}
		listed[entry.principal] = true
		all = append(all, provision.Unmanaged{Resource: trustItem + entry.principal, Detail: entry.describe(),
			Delete: func(ctx context.Context) error { return k.removeTrust(ctx, in, entry.principal) }})
	}
	return all, nil
}

func (k Role) removeTrust(ctx context.Context, in RoleIn, principal string) error {
	role, err := k.getRole(ctx, in.Name)
	if err != nil {
		return err
	}
	live, err := role.trust()
	if err != nil {
		return err
	}
	return k.rewriteTrust(ctx, in, live, func(e trustEntry) bool { return e.principal == principal })
}

// rewriteTrust adds the trust that the role needs. Of the entries that allow more than that, it removes those that match drop.
func (k Role) rewriteTrust(ctx context.Context, in RoleIn, live string, drop func(trustEntry) bool) error {
	trust, err := mergeTrust(live, in, drop)
	if err == nil {
		_, err = k.iam.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &in.Name, PolicyDocument: &trust})
	}
	return err
}
