package infra

import (
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

const (
	accountRolesGroup     = "Account roles"
	operatorRolesGroup    = "Operator roles"
	operatorPoliciesGroup = "Operator policies"
)

func roleNode(name string) string   { return "role/" + name }
func policyNode(name string) string { return "policy/" + name }
func attachmentNode(role, policy string) string {
	return "attachment/" + role + "/" + path.Base(policy)
}
func accountPolicyName(role string) string { return role + "-Policy" }

// RoleSet is what a cluster's create request needs to know about its roles.
type RoleSet struct {
	Account    map[spec.AccountRole]string
	Operators  []ocm.OperatorRole
	ExternalID string
	OIDC       provision.Ref[ocm.OIDCConfig]
}

// roleNodes adds the roles and policies of a resolved spec to a graph.
type roleNodes struct {
	Roles
	g         *provision.Graph
	spec      spec.Spec
	templates Templates
	check     *flows.Check
}

// permissions is the policy that a role must have. The zero value accepts any policy.
type permissions struct {
	arn string
	// nodes contains the policy's node, if it is a customer managed policy.
	nodes []string
}

// Add adds the roles and their OIDC config. The nodes are the same whether the run creates the roles or only checks them.
func (r Roles) Add(g *provision.Graph, s spec.Spec, check *flows.Check) RoleSet {
	b := roleNodes{r, g, s, r.Templates(check), check}
	set := RoleSet{Account: map[spec.AccountRole]string{}, ExternalID: s.Roles.ExternalID}
	oidc := oidcNodes{env: r.env, g: g, spec: s, issuers: r.issuers, existingID: s.Roles.OIDC.ID}
	if r.existing != nil {
		set.ExternalID = r.existing.ExternalID
	}
	if !s.Roles.MakesOperatorRoles() {
		oidc.existingID = r.existing.OIDCID
	}
	ready := map[spec.AccountRole]string{}
	for _, role := range s.Offering().AccountRoles {
		set.Account[role] = b.accountRoleARN(role)
		ready[role] = b.accountRole(role, set.Account[role], set.ExternalID)
	}
	var provider string
	set.OIDC, provider = oidc.add(set.Account[spec.Installer], ready[spec.Installer])
	template := b.templates.document("operator_iam_role_policy")
	folder, _ := aws.SplitARN(set.Account[spec.Installer])
	// The policies come first, so that the nodes of each group are adjacent.
	policies := slice.Map(r.operators, func(o ocm.Operator) permissions { return b.operatorPermissions(o, folder) })
	for i, o := range r.operators {
		arn := b.operatorRoleARN(o, folder)
		set.Operators = append(set.Operators, ocm.OperatorRole{Namespace: o.Namespace, Name: o.Name, ARN: arn})
		oidc.checkIssuerUnchanged(path.Base(arn), set.OIDC.ID, check)
		node := verifyOperators(s.Roles, provision.Node{Group: operatorRolesGroup, Use: provision.Own, Named: true, DeleteBefore: provider,
			Key: "roles.operatorPrefix", Fix: "choose another prefix, because clusters cannot share operator roles"})
		b.role(node, arn, policies[i], func(n *provision.Needs) aws.RoleIn {
			issuer := set.OIDC.Get(n).Issuer
			return aws.RoleIn{Purpose: operatorPurpose(o), Issuer: issuer, Trust: operatorTrust(r.env.Identity, template, issuer, o),
				ServiceTags: serviceTags(s, operatorTags(o))}
		})
	}
	if r.env.RoleConfig != nil {
		g.Assume(refKey)
	}
	return set
}

// verifyExisting makes a node only check its resource, if the spec uses existing roles.
func verifyExisting(roles spec.Roles, node provision.Node) provision.Node {
	switch {
	case roles.Ref != "":
		node.Use, node.Key, node.Fix = provision.MustExist, refKey, "apply the RoleConfig again"
	case roles.Existing != nil:
		node.Use, node.Key = provision.MustExist, "roles.existing"
		node.Fix = "fix the resource, or omit roles.existing to let shiftwiz create the roles"
	}
	return node
}

// verifyOperators is verifyExisting for the operator roles and their OIDC config, which a run can create for existing account roles.
func verifyOperators(roles spec.Roles, node provision.Node) provision.Node {
	if roles.MakesOperatorRoles() {
		return node
	}
	return verifyExisting(roles, node)
}

func operatorTags(o ocm.Operator) map[string]string {
	return map[string]string{"operator_namespace": o.Namespace, "operator_name": o.Name}
}

func prefixTags(s spec.Spec) map[string]string {
	return map[string]string{"rosa_role_prefix": s.Roles.PolicyPrefix(), aws.VersionTag: spec.MinorVersion(s.Version)}
}

// minimumVersion is the oldest version that account roles and policies may be for. AWS keeps its managed policies up to date.
func minimumVersion(s spec.Spec) string {
	if s.Offering().CustomerPolicies {
		return spec.MinorVersion(s.Version)
	}
	return ""
}

func (b roleNodes) accountRoleARN(role spec.AccountRole) string {
	if e := b.existing; e != nil {
		return map[spec.AccountRole]string{spec.Installer: e.InstallerRoleARN, spec.Support: e.SupportRoleARN,
			spec.Worker: e.WorkerRoleARN, spec.ControlPlane: e.ControlPlaneRoleARN}[role]
	}
	return b.env.Identity.ARN("role" + b.spec.Roles.Path + accountRoleName(b.spec.Product, role, b.spec.Roles.AccountPrefix))
}

func (b roleNodes) accountRole(role spec.AccountRole, arn, externalID string) (ready string) {
	if role == spec.Worker || role == spec.ControlPlane {
		externalID = ""
	}
	node := verifyExisting(b.spec.Roles, provision.Node{Group: accountRolesGroup, Use: provision.Share, Named: true,
		Key: "roles.accountPrefix", Fix: "choose another prefix, or change the spec or the role so that they match"})
	tags := serviceTags(b.spec, prefixTags(b.spec), map[string]string{"rosa_role_type": string(role)})
	var policy permissions
	if !b.spec.Offering().CustomerPolicies {
		policy.arn = b.templates.managedPolicy("sts_hcp_" + string(role) + "_permission_policy")
	} else if b.existing == nil {
		node.Fix += "; `rosa upgrade account-roles` upgrades the role"
		if folder, name := aws.SplitARN(arn); !slices.Contains(b.customized, role) {
			policy = b.customerPolicy(accountRolesGroup, folder, accountPolicyName(name), "sts_"+string(role)+"_permission_policy", tags)
		}
	}
	in := aws.RoleIn{Purpose: accountPurpose(role), ExternalID: externalID, ServiceTags: tags, Version: minimumVersion(b.spec),
		Trust: b.templates.accountTrust("sts_"+string(role)+"_trust_policy", externalID)}
	// The support role's principal has differed between organizations and over time.
	in.AnyRoleOfAccount = role == spec.Support
	return b.role(node, arn, policy, provision.Given(in))
}

// operatorRoleARN is empty if the spec's list of existing roles lacks the operator.
func (b roleNodes) operatorRoleARN(o ocm.Operator, folder string) string {
	prefix := b.spec.Roles.OperatorPrefix
	if !b.spec.Roles.MakesOperatorRoles() {
		for _, role := range b.existing.OperatorRoles {
			if role.Namespace == o.Namespace && role.Name == o.Name {
				return role.ARN
			}
		}
		if prefix = b.existing.OperatorPrefix; prefix == "" {
			key := verifyExisting(b.spec.Roles, provision.Node{}).Key
			b.check.Problems.Add(key, "there is no role for the operator "+operatorPurpose(o), "add a role for that operator")
			return ""
		}
	}
	name, _ := SpecOperator(o).RoleName(prefix)
	return b.env.Identity.ARN("role" + folder + name)
}

// operatorPermissions names a customer managed policy by the account prefix, as the rosa CLI does.
// All clusters with that prefix share the policy.
func (b roleNodes) operatorPermissions(o ocm.Operator, folder string) permissions {
	switch {
	case !b.spec.Offering().CustomerPolicies:
		return permissions{arn: b.templates.managedPolicy("openshift_hcp_" + o.Key + "_policy")}
	case !b.spec.Roles.MakesOperatorRoles():
		return permissions{}
	}
	name, _ := SpecOperator(o).RoleName(b.spec.Roles.PolicyPrefix())
	tags := serviceTags(b.spec, operatorTags(o), prefixTags(b.spec))
	return b.customerPolicy(operatorPoliciesGroup, folder, name, "openshift_"+o.Key+"_policy", tags)
}

func (b roleNodes) customerPolicy(group, folder, name, template string, tags map[string]string) permissions {
	node := provision.Node{ID: policyNode(name), Group: group, Use: provision.Share, Key: "roles.accountPrefix",
		Fix: "choose another prefix, or upgrade the policy with `rosa upgrade roles`"}
	if b.existing != nil {
		node.Key = "roles.operatorPrefix"
	}
	p := permissions{arn: b.env.Identity.ARN("policy" + folder + name), nodes: []string{node.ID}}
	if slices.Contains(b.g.IDs(), node.ID) {
		b.check.Problems.Add(node.Key, "two policies would both be named "+name, "choose a shorter prefix")
		return p
	}
	provision.Add(b.g, node, aws.Policy{Client: b.env.AWS}, provision.Given(aws.PolicyIn{
		ARN: p.arn, Document: b.templates.document(template), Version: minimumVersion(b.spec),
		Tags: b.spec.Tags, Untag: removedTags(b.env.Run.Nodes[node.ID], b.spec), ServiceTags: tags}))
	return p
}

// roleKind changes the boundary of an existing role only if the file has that key.
func roleKind(env base.Env) aws.Role {
	return aws.Role{Client: env.AWS, Account: env.Identity, SetsBoundary: env.Typed.Roles.PermissionsBoundary != ""}
}

// role adds a role and attaches its policy. It returns the id of the node after which the role can be used.
func (b roleNodes) role(node provision.Node, arn string, policy permissions, inputs func(*provision.Needs) aws.RoleIn) string {
	folder, name := aws.SplitARN(arn)
	node.ID = roleNode(name)
	switch {
	case arn == "":
		return ""
	case slices.Contains(b.g.IDs(), node.ID):
		b.check.Problems.Add(node.Key, "two roles would both be named "+name, "use a different name for each role")
		return node.ID
	case !strings.HasPrefix(arn, b.env.Identity.ARN("role/")):
		b.check.Problems.Add(node.Key, arn+" is not in account "+b.env.Identity.Account, "sign in to the role's account")
	}
	applied, _, _ := provision.Stored(b.env.Run.Nodes[node.ID], aws.Role{})
	kind, boundary := roleKind(b.env), b.spec.Roles.PermissionsBoundary
	if kind.PreviousTrust = applied.Trust; node.Use == provision.MustExist {
		// The boundary applies only to the roles that the run creates.
		boundary, kind.SetsBoundary = "", false
	}
	provision.Add(b.g, node, kind, func(n *provision.Needs) aws.RoleIn {
		// With this edge, a destroy deletes the role first, so the policy is detached when its turn comes.
		n.After(policy.nodes...)
		in := inputs(n)
		in.Name, in.Path, in.Boundary = name, folder, boundary
		in.Tags, in.Untag, in.Policy = b.spec.Tags, removedTags(b.env.Run.Nodes[node.ID], b.spec), policy.arn
		return in
	})
	attachment := node
	attachment.ID, attachment.PartOf, attachment.Named, attachment.DeleteBefore = attachmentNode(name, policy.arn), node.ID, false, ""
	if policy.arn == "" {
		attachment.ID, attachment.Use, attachment.Fix = "permissions/"+name, provision.MustExist, "attach a permission policy to the role"
		return provision.Add(b.g, attachment, aws.Permissions{Client: b.env.AWS}, provision.Given(aws.ARN{ARN: arn})).ID
	}
	if node.Use != provision.MustExist {
		attachment.Use = provision.Share
	}
	in := aws.AttachmentIn{Role: arn, Policy: policy.arn}
	return provision.Add(b.g, attachment, aws.Attachment{Client: b.env.AWS, Boundary: boundary}, provision.Given(in)).ID
}
