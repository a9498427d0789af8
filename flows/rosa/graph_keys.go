package rosa

import (
	"path"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// keyChecks holds the cluster back until its roles may use its keys.
func (b builder) keyChecks(roles roleSet) {
	made := b.g.IDs()
	for _, arn := range b.keys {
		provision.Add(b.g, provision.Node{ID: "kms-key/" + path.Base(arn), Group: keysGroup, Use: provision.Borrow, Key: "aws"},
			aws.KeyAccess{Client: b.aws}, provision.Given(aws.KeyAccessIn{ARN: arn, Grants: roles.keyGrants(b.spec.Product)}, made...))
	}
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
	if product == spec.ROSAClassic {
		account := converted(product.AccountRoles(), func(role spec.AccountRole) string { return set.account[role] })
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
