package ocm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// roleSet is what a cluster takes of its roles.
type roleSet struct {
	account    map[spec.AccountRole]string
	operators  []ocm.OperatorRole
	externalID string
	oidc       provision.Ref[ocm.OIDCConfig]
}

func attachmentNode(role, policy string) string {
	return "attachment/" + role + "/" + path.Base(policy)
}

// roles adds the same nodes whether they are made here or only checked.
func (b builder) roles() roleSet {
	set := roleSet{account: map[spec.AccountRole]string{}, externalID: b.spec.Roles.ExternalID}
	if b.existing != nil {
		set.externalID = b.existing.ExternalID
	}
	var installerReady string
	for _, role := range b.spec.Offering().AccountRoles {
		set.account[role] = b.accountRoleARN(role)
		if ready := b.accountRole(role, set.account[role], set.externalID); role == spec.Installer {
			installerReady = ready
		}
	}
	var provider string
	set.oidc, provider = b.oidc(set.account[spec.Installer], installerReady)
	template := b.template("operator_iam_role_policy")
	folder, _ := aws.SplitARN(set.account[spec.Installer])
	tags := converted(b.operators, func(o ocm.Operator) map[string]string {
		return b.serviceTags(map[string]string{"operator_namespace": o.Namespace, "operator_name": o.Name})
	})
	// The policies come first, so that each group's nodes stand together.
	policies := make([]permissions, len(b.operators))
	for i, o := range b.operators {
		policies[i] = b.operatorPermissions(o, folder, tags[i])
	}
	for i, o := range b.operators {
		arn := b.operatorRoleARN(o, folder)
		set.operators = append(set.operators, ocm.OperatorRole{Namespace: o.Namespace, Name: o.Name, ARN: arn})
		b.keepIssuer(path.Base(arn), set.oidc.ID)
		node := b.blameOperators(provision.Node{Group: operatorRolesGroup, Use: provision.Own, Named: true, StandsOn: provider,
			Key: "roles.operatorPrefix", Fix: "choose another prefix: a cluster's operator roles are its alone"})
		b.role(node, arn, policies[i], func(n *provision.Needs) aws.RoleIn {
			issuer := set.oidc.Get(n).Issuer
			return aws.RoleIn{Purpose: operatorPurpose(o), Issuer: issuer, Trust: b.operatorTrust(template, issuer, o), ServiceTags: tags[i]}
		})
	}
	return set
}

// blame turns a node into a mere check if the roles were made elsewhere.
func (b builder) blame(node provision.Node) provision.Node {
	switch {
	case b.spec.Roles.Ref != "":
		node.Use, node.Key, node.Fix = provision.MustExist, "roles.ref", "apply the RoleConfig again"
	case b.existing != nil:
		node.Use, node.Key, node.Fix = provision.MustExist, "roles.existing", "mend it, or leave out roles.existing to have the roles made here"
	}
	return node
}

// blameOperators is blame for the operator roles and their OIDC config, which a run may make for existing account roles.
func (b builder) blameOperators(node provision.Node) provision.Node {
	if b.spec.Roles.MakesOperatorRoles() {
		return node
	}
	return b.blame(node)
}

func (b builder) accountRoleARN(role spec.AccountRole) string {
	if e := b.existing; e != nil {
		return map[spec.AccountRole]string{spec.Installer: e.InstallerRoleARN, spec.Support: e.SupportRoleARN,
			spec.Worker: e.WorkerRoleARN, spec.ControlPlane: e.ControlPlaneRoleARN}[role]
	}
	name, _ := b.spec.Product.RoleName(role, b.spec.Roles.AccountPrefix)
	return b.identity.ARN("role" + b.spec.Roles.Path + name)
}

func (b builder) accountRole(role spec.AccountRole, arn, externalID string) (ready string) {
	if role == spec.Worker || role == spec.ControlPlane {
		externalID = ""
	}
	node := b.blame(provision.Node{Group: accountRolesGroup, Use: provision.Share, Named: true,
		Key: "roles.accountPrefix", Fix: "choose another prefix, or make the spec and the role agree"})
	if b.classic() && b.existing == nil {
		node.Fix += "; `rosa upgrade account-roles` raises its version"
	}
	tags := b.serviceTags(b.prefixTags(), map[string]string{"rosa_role_type": string(role)})
	return b.role(node, arn, b.accountPermissions(role, arn, tags), provision.Given(aws.RoleIn{
		Purpose: accountPurpose(role), ExternalID: externalID, Trust: b.accountTrust("sts_"+string(role)+"_trust_policy", externalID),
		// The support role's principal has differed between organizations and over time.
		AnyRoleOfAccount: role == spec.Support,
		ServiceTags:      tags, Version: b.neededVersion()}))
}

// operatorRoleARN is empty if the spec's list of existing roles lacks the operator.
func (b builder) operatorRoleARN(o ocm.Operator, folder string) string {
	prefix := b.spec.Roles.OperatorPrefix
	if e := b.existing; !b.spec.Roles.MakesOperatorRoles() {
		if i := slices.IndexFunc(e.OperatorRoles, func(r spec.OperatorRole) bool { return r.Namespace == o.Namespace && r.Name == o.Name }); i >= 0 {
			return e.OperatorRoles[i].ARN
		}
		if prefix = e.OperatorPrefix; prefix == "" {
			b.check.Problems.Add(b.blame(provision.Node{}).Key, "there is no role for the operator "+operatorPurpose(o), "add one")
			return ""
		}
	}
	name, _ := spec.Operator{Namespace: o.Namespace, Name: o.Name}.RoleName(prefix)
	return b.identity.ARN("role" + folder + name)
}

// roleKind leaves the boundary of an existing role alone unless the file has that key.
func (b builder) roleKind() aws.Role {
	return aws.Role{Client: b.aws, SetsBoundary: b.Typed.Roles.PermissionsBoundary != ""}
}

// role adds a role and its policy, and returns the id of the node after which it can be used.
func (b builder) role(node provision.Node, arn string, policy permissions, inputs func(*provision.Needs) aws.RoleIn) string {
	folder, name := aws.SplitARN(arn)
	node.ID = roleNode(name)
	attachment := node
	attachment.ID, attachment.PartOf, attachment.Named, attachment.StandsOn = attachmentNode(name, policy.arn), node.ID, false, ""
	switch taken := slices.Contains(b.g.IDs(), node.ID); {
	case arn == "":
		return ""
	case taken:
		b.check.Problems.Add(node.Key, fmt.Sprintf("two roles would both be %s", name), "give each a name of its own")
		return node.ID
	case !strings.HasPrefix(arn, b.identity.ARN("role/")):
		b.check.Problems.Add(node.Key, fmt.Sprintf("%s is not in account %s", arn, b.identity.Account), "sign in to its account")
	}
	applied, _, _ := provision.Stored(b.Run.Nodes[node.ID], aws.Role{})
	kind := b.roleKind()
	kind.Before = applied.Trust
	boundary := b.spec.Roles.PermissionsBoundary
	if node.Use == provision.MustExist {
		// The boundary is for the roles that the run makes.
		boundary, kind.SetsBoundary = "", false
	}
	provision.Add(b.g, node, kind, func(n *provision.Needs) aws.RoleIn {
		// A destroy then takes the role first, and so finds the policy free.
		n.After(policy.nodes...)
		in := inputs(n)
		in.Name, in.Path, in.Boundary = name, folder, boundary
		in.Tags, in.Untag, in.Policy = b.spec.Tags, b.untag(node.ID), policy.arn
		return in
	})
	if policy.arn == "" {
		attachment.ID, attachment.Use, attachment.Fix = "permissions/"+name, provision.MustExist, "attach a permission policy to the role"
		return provision.Add(b.g, attachment, aws.Permissions{Client: b.aws}, provision.Given(aws.ARN{ARN: arn})).ID
	}
	if node.Use != provision.MustExist {
		attachment.Use = provision.Share
	}
	return provision.Add(b.g, attachment, aws.Attachment{Client: b.aws}, provision.Given(aws.AttachmentIn{Role: arn, Policy: policy.arn})).ID
}
