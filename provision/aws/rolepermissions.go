package aws

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Requires omits the removal of policies that others have added to a role that is deleted, because the journal does not have them.
func (Role) Requires(w provision.Write, op arnOp, in RoleIn) []provision.Permission {
	role, tags := on("role"+in.Path+in.Name), op.Tags(in.Tags, in.ServiceTags, redHatManaged())
	if w.Action == provision.Create {
		role = role.sending(tags)
		return append(role.with(boundaryARNKey, in.Boundary).needs("iam:CreateRole"), role.needs("iam:TagRole")...)
	}
	if op.Known != nil {
		role = on(op.Known.ARN)
	}
	role = role.tagged(tags)
	bounded := role.with(boundaryARNKey, in.Boundary)
	if w.Action == provision.Delete {
		return append(bounded.needs("iam:DeleteRole"),
			bounded.with(policyARNKey, in.Policy).needsIf(in.Policy != "", "iam:DetachRolePolicy")...)
	}
	prunes := func(item string) bool { return strings.HasPrefix(w.Pruned, item) }
	return slices.Concat(
		role.retagging(w, "iam:TagRole", "iam:UntagRole"),
		bounded.needsIf(prunes(trustItem) || w.Changes("trust"), "iam:UpdateAssumeRolePolicy"),
		bounded.needsIf(w.Changes(boundaryKey) && in.Boundary != "", "iam:PutRolePermissionsBoundary"),
		role.needsIf(w.Changes(boundaryKey) && in.Boundary == "", "iam:DeleteRolePermissionsBoundary"),
		bounded.needsIf(prunes(AttachedPolicyItem), "iam:DetachRolePolicy"),
		bounded.needsIf(prunes(InlinePolicyItem), "iam:DeleteRolePolicy"))
}
