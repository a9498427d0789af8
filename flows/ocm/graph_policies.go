package ocm

import (
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// permissions is the policy that a role must have. The zero value takes any.
type permissions struct {
	arn string
	// nodes has the policy's, if it is a customer policy.
	nodes []string
}

func accountPolicyName(role string) string { return role + "-Policy" }

func (b builder) classic() bool { return b.spec.Offering().CustomerPolicies }

// serviceTags are what the service and rosa know a resource by.
func (b builder) serviceTags(sets ...map[string]string) map[string]string {
	tags := map[string]string{}
	if b.spec.Offering().Hosted {
		tags["rosa_managed_policies"], tags["rosa_hcp_policies"] = "true", "true"
	}
	for _, set := range sets {
		maps.Copy(tags, set)
	}
	return tags
}

func (b builder) prefixTags() map[string]string {
	return map[string]string{"rosa_role_prefix": b.spec.Roles.PolicyPrefix(), aws.VersionTag: spec.MinorVersion(b.spec.Version)}
}

// neededVersion is the least that account roles and policies must be for. AWS keeps those of HCP up to date.
func (b builder) neededVersion() string {
	if b.classic() {
		return spec.MinorVersion(b.spec.Version)
	}
	return ""
}

func (b builder) accountPermissions(role spec.AccountRole, arn string, tags map[string]string) permissions {
	switch folder, name := aws.SplitARN(arn); {
	case !b.classic():
		return permissions{arn: b.managedPolicy("sts_hcp_" + string(role) + "_permission_policy")}
	case b.existing != nil || slices.Contains(b.customized, role):
		return permissions{}
	default:
		return b.customerPolicy(accountRolesGroup, folder, accountPolicyName(name), "sts_"+string(role)+"_permission_policy", tags)
	}
}

// operatorPermissions names a classic policy by the account prefix, as rosa does, so all clusters on that prefix share it.
func (b builder) operatorPermissions(o ocm.Operator, folder string, tags map[string]string) permissions {
	switch {
	case !b.classic():
		return permissions{arn: b.managedPolicy("openshift_hcp_" + o.Key + "_policy")}
	case !b.spec.Roles.MakesOperatorRoles():
		return permissions{}
	default:
		name, _ := spec.Operator{Namespace: o.Namespace, Name: o.Name}.RoleName(b.spec.Roles.PolicyPrefix())
		return b.customerPolicy(operatorPoliciesGroup, folder, name, "openshift_"+o.Key+"_policy", b.serviceTags(tags, b.prefixTags()))
	}
}

func (b builder) customerPolicy(group, folder, name, template string, tags map[string]string) permissions {
	node := provision.Node{ID: policyNode(name), Group: group, Use: provision.Share, Key: "roles.accountPrefix",
		Fix: "choose another prefix, or bring it up to date with `rosa upgrade roles`"}
	if b.existing != nil {
		node.Key = "roles.operatorPrefix"
	}
	p := permissions{arn: b.identity.ARN("policy" + folder + name), nodes: []string{node.ID}}
	if slices.Contains(b.g.IDs(), node.ID) {
		b.check.Problems.Add(node.Key, "two policies would both be "+name, "choose a shorter prefix")
		return p
	}
	provision.Add(b.g, node, aws.Policy{Client: b.aws}, provision.Given(aws.PolicyIn{ARN: p.arn, Document: b.template(template),
		Tags: b.spec.Tags, Untag: b.untag(node.ID), ServiceTags: tags, Version: b.neededVersion()}))
	return p
}
