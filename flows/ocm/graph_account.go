package ocm

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// ocmRolePrefix is not the run's, because the role outlives the run.
const ocmRolePrefix = "ManagedOpenShift"

// accountWide is the node of what an account needs once, for all its clusters.
func accountWide(id string) provision.Node {
	return provision.Node{ID: id, Group: accountGroup, Use: provision.Share, AccountWide: true}
}

func (b builder) loadBalancingRole() {
	if b.Imported() {
		return
	}
	const loadBalancing = "AWSServiceRoleForElasticLoadBalancing"
	provision.Add(b.g, accountWide(roleNode(loadBalancing)), aws.ServiceRole{Client: b.aws},
		provision.Given(aws.ServiceRoleIn{Service: "elasticloadbalancing.amazonaws.com", Role: loadBalancing}))
}

// linkedRole adds the OCM role that ROSA needs, if the account lacks it.
func (b builder) linkedRole() {
	if b.ocmRole == "" || b.policies == nil || b.Imported() {
		return
	}
	folder, name := aws.SplitARN(b.ocmRole)
	prefix, _, _ := strings.Cut(name, "-OCM-Role")
	tags := map[string]string{"rosa_role_prefix": prefix, "rosa_role_type": "OCM", "rosa_environment": b.gateway.Environment, "rosa_no_console_role": "true"}
	role := provision.Add(b.g, accountWide(roleNode(name)), b.roleKind(), provision.Given(aws.RoleIn{
		Name: name, Path: folder, Boundary: b.spec.Roles.PermissionsBoundary, Trust: b.template("sts_ocm_trust_policy"), ServiceTags: tags}))
	// The least that the service accepts: it may only read this role.
	policyName := name + "-NoConsole-Policy"
	policyARN := b.identity.ARN("policy" + folder + policyName)
	policy := provision.Add(b.g, accountWide(policyNode(policyName)), aws.Policy{Client: b.aws},
		provision.Given(aws.PolicyIn{ARN: policyARN, Document: b.template("sts_ocm_no_console_permission_policy"), ServiceTags: tags}))
	attached := provision.Add(b.g, accountWide(attachmentNode(name, policyName)), aws.Attachment{Client: b.aws},
		provision.Given(aws.AttachmentIn{Role: b.ocmRole, Policy: policyARN}, role.ID, policy.ID))
	provision.Add(b.g, accountWide("ocm-role-link/"+name), ocm.RoleLink{Client: b.ocm},
		provision.Given(ocm.RoleLinkIn{Organization: b.account.Organization, Role: b.ocmRole}, attached.ID))
}
