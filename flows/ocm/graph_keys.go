package ocm

import (
	"path"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// keyChecks holds the cluster back until its roles may use its keys.
func (b builder) keyChecks(roles roleSet) {
	made, grants := b.g.IDs(), roles.keyGrants(b.spec.Product)
	// The AWS managed policies of HCP's roles allow them any tagged key. Those of classic do not.
	access := aws.KeyAccess{Client: b.aws, ViaIAM: b.spec.Offering().Hosted}
	for _, key := range b.keys {
		provision.Add(b.g, provision.Node{ID: "kms-key/" + path.Base(key.ARN), Group: keysGroup, Use: provision.MustExist, Key: "aws"},
			access, provision.Given(aws.KeyAccessIn{ARN: key.ARN, Grants: grants}, made...))
		switch missing := access.Missing(key, grants); {
		case len(missing) == 0:
		case !b.spec.Roles.MakesOperatorRoles():
			b.check.Problems.Add("aws", "the policy of the key "+key.ARN+" does not allow the cluster's roles",
				access.GrantAdvice(key.ARN, missing))
		case slices.ContainsFunc(missing, b.namesNewRole):
			b.check.Warn("apply pauses before it creates the cluster, because the policy of the key " + key.ARN +
				" must name roles that do not exist yet; it then prints the statement to add")
		}
	}
}

func (b builder) namesNewRole(grant aws.KeyGrant) bool {
	return slices.ContainsFunc(grant.Roles, func(arn string) bool { return !b.Run.Nodes[roleNode(path.Base(arn))].Live() })
}

// keyGrants are what Red Hat's own tests and documents put in a key's policy.
func (set roleSet) keyGrants(product spec.Product) []aws.KeyGrant {
	operator := func(name string) []string {
		var arns []string
		for _, role := range set.operators {
			if role.Name == name {
				arns = append(arns, role.ARN)
			}
		}
		return arns
	}
	if product.Offering().CustomerPolicies {
		account := converted(product.Offering().AccountRoles, func(role spec.AccountRole) string { return set.account[role] })
		return []aws.KeyGrant{{Roles: slices.Concat(account, operator("ebs-cloud-credentials")), Actions: []string{
			"kms:Encrypt", "kms:Decrypt", "kms:ReEncryptFrom", "kms:ReEncryptTo", "kms:GenerateDataKey", "kms:GenerateDataKeyWithoutPlaintext",
			"kms:DescribeKey", "kms:CreateGrant", "kms:ListGrants", "kms:RevokeGrant"}}}
	}
	return []aws.KeyGrant{
		{Roles: append(operator("capa-controller-manager"), set.account[spec.Installer]),
			Actions: []string{"kms:CreateGrant", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext"}},
		{Roles: operator("kms-provider"), Actions: []string{"kms:Encrypt", "kms:Decrypt", "kms:DescribeKey"}},
		{Roles: operator("kube-controller-manager"), Actions: []string{"kms:DescribeKey"}},
	}
}
