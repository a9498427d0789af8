package rosa

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	if f.spec.Product == spec.OSD {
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
	if boundary := f.spec.Roles.PermissionsBoundary; boundary != "" && !f.established {
		if exists, err := f.aws.HasPolicy(ctx, boundary); err == nil && !exists {
			check.Problems.Add("roles.permissionsBoundary", "there is no policy "+boundary, "check its account, path and name")
		}
	}
	if f.existing = f.spec.Roles.Existing; f.spec.Roles.Ref != "" {
		f.existing = f.followRef(&check)
	}
	if f.spec.Roles.MadeHere() {
		f.findIssuers(ctx, &check)
		if f.spec.Product == spec.ROSAClassic {
			f.findAccountRoles(ctx, &check)
		}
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
		if !f.Run.Nodes[clusterNode(f.spec.Name)].Live() {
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

func (f *preflight) followRef(check *flows.Check) *spec.ExistingRoles {
	const key = "roles.ref"
	name := f.spec.Roles.Ref
	run, err := f.Home.Read(name)
	var resolved spec.Spec
	if err == nil {
		_, resolved, err = flows.StoredSpecs(run)
	}
	switch {
	case errors.Is(err, state.ErrNotFound):
		check.Problems.Add(key, fmt.Sprintf("the RoleConfig %s was not found", name), "apply its spec first, or check the name with `shiftwiz list`")
	case check.Fail("read "+name, err):
	case resolved.Kind != spec.KindRoleConfig:
		check.Problems.Add(key, name+" is a cluster, not a RoleConfig", "to share its account roles, give the same roles.accountPrefix")
	case resolved.Product != f.spec.Product:
		check.Problems.Add(key, fmt.Sprintf("the RoleConfig %s is for %s", name, resolved.Product.Title()), "refer to one for "+f.spec.Product.Title())
	case run.Operation == state.Destroy:
		check.Problems.Add(key, fmt.Sprintf("the RoleConfig %s is not ready: it is destroyed, or being destroyed", name), "apply its spec again first")
	case !run.Ended(state.PhaseReady):
		check.Problems.Add(key, fmt.Sprintf("the RoleConfig %s is not ready: its apply has not finished", name), "wait for it, or resume it")
	case run.Target.AWSAccount != f.identity.Account || run.Target.Organization != f.account.Organization:
		check.Problems.Add(key, fmt.Sprintf("the RoleConfig %s is in AWS account %s and organization %s", name, run.Target.AWSAccount, run.Target.Organization),
			"sign in there")
	default:
		return existingRoles(run, resolved)
	}
	return nil
}

func existingRoles(run *state.Run, resolved spec.Spec) *spec.ExistingRoles {
	out := outputs(run)
	roles := &spec.ExistingRoles{OIDCID: out.OIDCID, ExternalID: resolved.Roles.ExternalID,
		InstallerRoleARN: out.Roles[accountPurpose(spec.Installer)], SupportRoleARN: out.Roles[accountPurpose(spec.Support)],
		WorkerRoleARN: out.Roles[accountPurpose(spec.Worker)], ControlPlaneRoleARN: out.Roles[accountPurpose(spec.ControlPlane)]}
	for purpose, arn := range out.Roles {
		if namespace, name, ok := strings.Cut(purpose, "/"); ok {
			roles.OperatorRoles = append(roles.OperatorRoles, spec.OperatorRole{Namespace: namespace, Name: name, ARN: arn})
		}
	}
	return roles
}

// A purpose is a role's key in the outputs.
func accountPurpose(role spec.AccountRole) string {
	return strings.TrimPrefix(string(role), "instance_")
}

func operatorPurpose(o ocm.Operator) string { return o.Namespace + "/" + o.Name }
