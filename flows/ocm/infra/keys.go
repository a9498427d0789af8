package infra

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const keysGroup = "KMS keys"

// CheckKeys checks that the KMS keys exist and are tagged. It returns the keys whose policy must allow the cluster's roles.
func CheckKeys(ctx context.Context, env base.Env, s spec.Spec) (keys []aws.KeyPermissions, check flows.Check) {
	type report struct {
		fault       aws.KeyFault
		permissions aws.KeyPermissions
	}
	sts := s.Offering().STS
	inspect := func(ctx context.Context, arn string) (r report, err error) {
		if r.fault, err = env.AWS.KeyFault(ctx, arn); r.fault.Reason == "" && err == nil && sts {
			r.permissions, err = env.AWS.KeyPermissions(ctx, arn)
		}
		return r, err
	}
	type key struct{ path, arn string }
	named := slices.DeleteFunc([]key{{"aws.kmsKeyARN", s.AWS.KMSKeyARN}, {"aws.etcdKMSKeyARN", s.AWS.EtcdKMSKeyARN}},
		func(k key) bool { return k.arn == "" || env.Established })
	reports := slice.Map(named, func(k key) func() (report, error) { return provision.LaterWith(ctx, inspect, k.arn) })
	for i, k := range named {
		check.Name = "KMS keys"
		switch report, err := reports[i](); {
		case provision.Is(err, provision.Permanent):
			// A key policy often lets only the key's administrators read it, and nobody can read it from another account.
			check.Warn(fmt.Sprintf("could not check %s, and the install will fail if the cluster cannot use the key: %v", k.path, err))
		case check.Fail("read "+k.path, err):
		case report.fault.Reason != "":
			check.Problems.Add(k.path, "the key "+report.fault.Reason, report.fault.Fix)
		case !sts:
		case !report.permissions.Tagged:
			check.Problems.Add(k.path, "the key is not tagged red-hat=true", "run: "+env.AWS.TagKeyCommand(k.arn))
		case !slices.ContainsFunc(keys, func(known aws.KeyPermissions) bool { return known.ARN == k.arn }):
			keys = append(keys, report.permissions)
		}
	}
	return keys, check
}

// AddKeyAccess adds nodes that delay the cluster until the key policies allow its roles.
func AddKeyAccess(g *provision.Graph, env base.Env, s spec.Spec, keys []aws.KeyPermissions, roles RoleSet, check *flows.Check) {
	earlier, grants := g.IDs(), keyGrants(s.Offering(), roles)
	// The AWS managed policies allow the roles to use any tagged key. Customer managed policies do not.
	access := aws.KeyAccess{Client: env.AWS, ViaIAM: !s.Offering().CustomerPolicies}
	namesNewRole := func(grant aws.KeyGrant) bool {
		return slices.ContainsFunc(grant.Roles, func(arn string) bool { return !env.Run.Nodes[roleNode(path.Base(arn))].Live() })
	}
	for _, key := range keys {
		provision.Add(g, provision.Node{ID: "kms-key/" + path.Base(key.ARN), Group: keysGroup, Use: provision.MustExist, Key: "aws"},
			access, provision.Given(aws.KeyAccessIn{ARN: key.ARN, Grants: grants}, earlier...))
		switch missing := access.Missing(key, grants); {
		case len(missing) == 0:
		case !s.Roles.MakesOperatorRoles():
			check.Problems.Add("aws", "the policy of the key "+key.ARN+" does not allow the cluster's roles to use the key",
				access.GrantAdvice(key.ARN, missing))
		case slices.ContainsFunc(missing, namesNewRole):
			check.Warn("apply pauses before it creates the cluster, because the policy of the key " + key.ARN +
				" must name roles that do not exist yet; shiftwiz then prints the statement to add")
		}
	}
}

// keyGrants returns the statements that Red Hat's own tests and documents put in a key policy.
func keyGrants(offering spec.Offering, roles RoleSet) []aws.KeyGrant {
	operator := func(name string) (arns []string) {
		for _, role := range roles.Operators {
			if role.Name == name {
				arns = append(arns, role.ARN)
			}
		}
		return arns
	}
	if offering.Hosted {
		return []aws.KeyGrant{
			{Roles: append(operator("capa-controller-manager"), roles.Account[spec.Installer]),
				Actions: []string{"kms:CreateGrant", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext"}},
			{Roles: operator("kms-provider"), Actions: []string{"kms:Encrypt", "kms:Decrypt", "kms:DescribeKey"}},
			{Roles: operator("kube-controller-manager"), Actions: []string{"kms:DescribeKey"}},
		}
	}
	account := slice.Map(offering.AccountRoles, func(role spec.AccountRole) string { return roles.Account[role] })
	return []aws.KeyGrant{{Roles: slices.Concat(account, operator("ebs-cloud-credentials")), Actions: []string{
		"kms:Encrypt", "kms:Decrypt", "kms:ReEncryptFrom", "kms:ReEncryptTo", "kms:GenerateDataKey", "kms:GenerateDataKeyWithoutPlaintext",
		"kms:DescribeKey", "kms:CreateGrant", "kms:ListGrants", "kms:RevokeGrant"}}}
}
