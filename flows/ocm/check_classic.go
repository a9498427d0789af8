package ocm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// findAccountRoles looks at those that ROSA classic has under the prefix already. Their path becomes
// the spec's, unless it has one, and a role that has policies of its owner's choosing gets none of ours.
func (f *preflight) findAccountRoles(ctx context.Context, check *flows.Check) {
	roles := f.spec.Offering().AccountRoles
	prefix := f.spec.WithDefaults().Roles.AccountPrefix
	names := converted(roles, func(role spec.AccountRole) string {
		name, _ := f.spec.Product.RoleName(role, prefix)
		return name
	})
	installer := provision.Later(ctx, func(ctx context.Context) (*aws.FoundRole, error) { return f.aws.FindRole(ctx, names[0]) })
	policies := converted(names, func(name string) func() ([]string, error) {
		return provision.Later(ctx, func(ctx context.Context) ([]string, error) { return f.aws.RolePolicies(ctx, name) })
	})
	if found, err := installer(); !check.Fail("look for the role "+names[0], err) && found != nil {
		f.spec.Roles.Path = cmp.Or(f.spec.Roles.Path, found.Path)
	}
	for i, name := range names {
		has, err := policies[i]()
		if provision.Is(err, provision.Missing) || check.Fail("list the policies of "+name, err) || len(has) == 0 {
			continue
		}
		standard := accountPolicyName(name)
		ours := f.Run.Nodes[roleNode(name)].Deletable() || f.Run.Nodes[attachmentNode(name, standard)].Deletable()
		if !ours && !slices.Contains(has, f.identity.ARN("policy"+cmp.Or(f.spec.Roles.Path, "/")+standard)) {
			f.customized = append(f.customized, roles[i])
			if !f.established {
				check.Warn(fmt.Sprintf("%s is used with the policies that it has, whose permissions are not checked: %s", name, strings.Join(has, ", ")))
			}
		}
	}
}
