package ocm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// rolesCheck starts to read the service's policies and operators.
func (f *preflight) rolesCheck(ctx context.Context) func() flows.Check {
	if !f.spec.Offering().STS {
		return func() flows.Check { return flows.Check{} }
	}
	policies, operators := provision.Later(ctx, f.ocm.Policies), provision.Later(ctx, f.ocm.Operators)
	return func() flows.Check { return f.checkRoles(ctx, policies, operators) }
}

func (f *preflight) checkRoles(ctx context.Context, policies func() (map[string]ocm.Policy, error), operators func() ([]ocm.Operator, error)) flows.Check {
	check := flows.Check{Name: "Roles"}
	var err error
	f.policies, err = policies()
	check.Fail("read the role policies", err)
	f.operators, err = operators()
	check.Fail("list the operators", err)
	f.operators = slices.DeleteFunc(f.operators, func(o ocm.Operator) bool { return !serves(o, f.spec.Version) })
	slices.SortFunc(f.operators, func(a, b ocm.Operator) int { return cmp.Compare(operatorPurpose(a), operatorPurpose(b)) })

	// An account that demands a boundary may well not let its users read it, so an error here is no problem.
	boundary := f.spec.Roles.PermissionsBoundary
	if boundary != "" && boundary != spec.NoBoundary && (!f.established || boundary != f.Before.Resolved.Roles.PermissionsBoundary) {
		if exists, err := f.aws.HasPolicy(ctx, boundary); err == nil && !exists {
			check.Problems.Add("roles.permissionsBoundary", "there is no policy "+boundary, "check its account, path and name")
		}
	}
	if f.existing = f.spec.Roles.Existing; f.spec.Roles.Ref != "" {
		f.existing = f.followRef(ctx, &check)
	}
	if f.spec.Roles.MakesOperatorRoles() {
		f.findIssuers(ctx, &check)
	}
	if f.spec.Roles.MadeHere() && f.spec.Offering().CustomerPolicies {
		f.findAccountRoles(ctx, &check)
	}
	return check
}

// findIssuers notes which of the journal's OIDC configs are still there. Someone may have deleted one
// before the cluster was made; once a cluster uses it, the service refuses that.
func (f *preflight) findIssuers(ctx context.Context, check *flows.Check) {
	f.issuers = map[string]string{}
	for _, n := range f.Run.LiveNodes() {
		var config ocm.OIDCConfig
		if !isConfig(n) || json.Unmarshal(n.Handle, &config) != nil {
			continue
		}
		exists, err := true, error(nil)
		// Reads can miss one that is new. The plan then finds out, before anything is done on the strength of them.
		if !f.Run.Nodes[clusterNode(f.spec.Name)].Live() && !f.Timing.MayMiss(n) {
			exists, err = provision.Read(ctx, func(ctx context.Context) (bool, error) { return f.ocm.HasOIDCConfig(ctx, config.ID) })
		}
		if check.Fail("read the OIDC config", err) || exists {
			f.issuers[config.ID] = config.Issuer
		}
	}
}

func isConfig(n state.Node) bool {
	return slices.Contains([]string{ocm.ManagedOIDC{}.Name(), ocm.UnmanagedOIDC{}.Name(), ocm.ExistingOIDC{}.Name()}, n.Kind)
}

// serves reports whether a cluster of the version has the operator.
func serves(o ocm.Operator, version string) bool {
	compare := func(bound string) int {
		v, vErr := semver.NewVersion(spec.MinorVersion(version))
		b, bErr := semver.NewVersion(spec.MinorVersion(bound))
		if vErr != nil || bErr != nil {
			return 0
		}
		return v.Compare(b)
	}
	return compare(o.MinVersion) >= 0 && compare(o.MaxVersion) <= 0
}

// A purpose is a role's key in the outputs.
func accountPurpose(role spec.AccountRole) string {
	return strings.TrimPrefix(string(role), "instance_")
}

func operatorPurpose(o ocm.Operator) string { return o.Namespace + "/" + o.Name }
