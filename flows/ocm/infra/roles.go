package infra

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Roles is what preflight has read about the IAM roles of a cluster or RoleConfig.
type Roles struct {
	// Resolved means that enough could be read to add the roles to a graph.
	Resolved bool
	// Path is the IAM path of the account roles that already have the spec's prefix, if there are any.
	Path string

	env       base.Env
	policies  map[string]ocm.Policy
	operators []ocm.Operator
	// existing is nil if the run creates its account roles.
	existing *spec.ExistingRoles
	// customized lists the existing account roles whose owner has attached other policies than the standard one.
	customized []spec.AccountRole
	// issuers maps the id of each OIDC config that is in the journal, and still exists, to its issuer.
	issuers map[string]string
}

// StartRolesCheck starts to read the service's policies and operators. It returns the function that finishes the check
// after the sign-in, which needs a spec whose version is resolved.
func StartRolesCheck(ctx context.Context, client *ocm.Client, offering spec.Offering) func(base.Env, spec.Spec) (Roles, flows.Check) {
	if !offering.STS {
		return func(base.Env, spec.Spec) (Roles, flows.Check) { return Roles{}, flows.Check{} }
	}
	readPolicies, readOperators := provision.Later(ctx, client.Policies), provision.Later(ctx, client.Operators)
	return func(env base.Env, s spec.Spec) (Roles, flows.Check) {
		check := flows.Check{Name: "Roles"}
		policies, err := readPolicies()
		check.Fail("read the role policies", err)
		operators, err := readOperators()
		check.Fail("list the operators", err)
		operators = slices.DeleteFunc(operators, func(o ocm.Operator) bool { return !runsOn(o, s.Version) })
		slices.SortFunc(operators, func(a, b ocm.Operator) int { return cmp.Compare(operatorPurpose(a), operatorPurpose(b)) })
		checkBoundary(ctx, env, s.Roles.PermissionsBoundary, &check)

		r := Roles{env: env, policies: policies, operators: operators, existing: s.Roles.Existing}
		if s.Roles.Ref != "" {
			r.existing = roleConfigRef{env, s.Roles.Ref, &check}.resolve(ctx)
		}
		if s.Roles.MakesOperatorRoles() {
			r.issuers = findIssuers(ctx, env, &check)
		}
		if s.Roles.MadeHere() && offering.CustomerPolicies {
			r.findAccountRoles(ctx, s, &check)
		}
		r.Resolved = len(policies) > 0 && len(operators) > 0 && (s.Roles.MadeHere() || r.existing != nil)
		if !r.Resolved && len(check.Problems) == 0 {
			check.Problems.Add("", "OCM lists no policies or no operators", "try again later")
		}
		return r, check
	}
}

// runsOn reports whether a cluster of the version has the operator.
func runsOn(o ocm.Operator, version string) bool {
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

func checkBoundary(ctx context.Context, env base.Env, arn string, check *flows.Check) {
	if arn == "" || arn == spec.NoBoundary || env.Established && arn == env.Before.Resolved.Roles.PermissionsBoundary {
		return
	}
	// An account that requires a boundary often does not let its users read it, so an error is ignored.
	if exists, err := env.AWS.HasPolicy(ctx, arn); err == nil && !exists {
		check.Problems.Add("roles.permissionsBoundary", "there is no policy "+arn, "check its account, path and name")
	}
}

// findAccountRoles reads the account roles that already have the prefix. Their path is the default for the spec,
// and shiftwiz attaches no policy to a customized role.
func (r *Roles) findAccountRoles(ctx context.Context, s spec.Spec, check *flows.Check) {
	env, roles, prefix := r.env, s.Offering().AccountRoles, s.WithDefaults().Roles.AccountPrefix
	names := slice.Map(roles, func(role spec.AccountRole) string { return accountRoleName(s.Product, role, prefix) })
	policies := slice.Map(names, func(name string) func() ([]string, error) {
		return provision.LaterWith(ctx, env.AWS.RolePolicies, name)
	})
	if found, err := provision.ReadWith(ctx, env.AWS.FindRole, names[0]); !check.Fail("look for the role "+names[0], err) && found != nil {
		r.Path = found.Path
	}
	for i, name := range names {
		has, err := policies[i]()
		if provision.Is(err, provision.Missing) || check.Fail("list the policies of "+name, err) || len(has) == 0 {
			continue
		}
		standard := accountPolicyName(name)
		owned := env.Run.Nodes[roleNode(name)].Deletable() || env.Run.Nodes[attachmentNode(name, standard)].Deletable()
		if owned || slices.Contains(has, env.Identity.ARN("policy"+cmp.Or(s.Roles.Path, r.Path, "/")+standard)) {
			continue
		}
		if r.customized = append(r.customized, roles[i]); !env.Established {
			check.Warn(name + " keeps its existing policies, and shiftwiz does not check their permissions: " + strings.Join(has, ", "))
		}
	}
}

func accountRoleName(product spec.Product, role spec.AccountRole, prefix string) string {
	name, _ := product.RoleName(role, prefix)
	return name
}

// SpecOperator converts an operator that OCM lists.
func SpecOperator(o ocm.Operator) spec.Operator {
	return spec.Operator{Namespace: o.Namespace, Name: o.Name}
}

// accountPurpose and operatorPurpose return a role's key in the outputs.
func accountPurpose(role spec.AccountRole) string {
	return strings.TrimPrefix(string(role), "instance_")
}

func operatorPurpose(o ocm.Operator) string { return o.Namespace + "/" + o.Name }

// RoleOutputs returns the ARNs of a journal's roles by purpose, and the id of its OIDC config.
func RoleOutputs(run *state.Run) (roles map[string]string, oidcID string) {
	roles = map[string]string{}
	for _, n := range run.LiveNodes() {
		// A resource that an earlier destroy kept is not part of a run that has started again from scratch.
		if n.Stage == state.Kept && run.Operation == state.Apply {
			continue
		}
		if in, role, ok := provision.Stored(n, aws.Role{}); ok && in.Purpose != "" {
			roles[in.Purpose] = role.ARN
		}
		if isOIDCConfig(n) {
			oidcID = n.CloudID
		}
	}
	return roles, oidcID
}

// RolesOf returns the roles that a cluster uses, or nil if it uses none.
func RolesOf(in ocm.ClusterIn) *spec.ExistingRoles {
	if in.InstallerRole == "" {
		return nil
	}
	return &spec.ExistingRoles{InstallerRoleARN: in.InstallerRole, SupportRoleARN: in.SupportRole, WorkerRoleARN: in.WorkerRole,
		ControlPlaneRoleARN: in.ControlPlaneRole, OIDCID: in.OIDCID, ExternalID: in.ExternalID,
		OperatorRoles: slice.Map(in.OperatorRoles, func(role ocm.OperatorRole) spec.OperatorRole { return spec.OperatorRole(role) })}
}

// RecoverRoleLimits reads the permissions boundary and external id of the run's roles.
// A file may omit those keys, and that must not remove the restrictions.
func RecoverRoleLimits(ctx context.Context, client *aws.Client, externalID string, resources []provision.Tagged, r *base.Readback) {
	roles := slices.DeleteFunc(slices.Clone(resources), func(t provision.Tagged) bool { return t.Type != aws.RoleType })
	if len(roles) == 0 {
		return
	}
	installer := slices.IndexFunc(roles, func(t provision.Tagged) bool { return t.Tags["rosa_role_type"] == string(spec.Installer) })
	arn := roles[max(installer, 0)].ID
	if trusted, err := provision.ReadWith(ctx, client.Trusts, arn); !r.Check.Fail("read the role "+arn, err) {
		r.Spec.Roles.PermissionsBoundary, r.Spec.Roles.ExternalID = trusted.Boundary, cmp.Or(externalID, trusted.ExternalID)
	}
}

// ListAccountRoles lists the complete sets of account roles, for the wizard.
func ListAccountRoles(ctx context.Context, client *aws.Client, product spec.Product) (sets []catalog.AccountRoles, _ error) {
	names, err := provision.Read(ctx, client.RoleNames)
	slices.Sort(names)
	for _, installer := range names {
		prefix, ok := strings.CutSuffix(installer, accountRoleName(product, spec.Installer, ""))
		missing := func(role spec.AccountRole) bool {
			return !slices.Contains(names, accountRoleName(product, role, prefix))
		}
		if !ok || slices.ContainsFunc(product.Offering().AccountRoles, missing) {
			continue
		}
		switch found, err := provision.ReadWith(ctx, client.FindRole, installer); {
		case err != nil:
			return nil, err
		case found != nil && product.Offering().CustomerPolicies:
			sets = append(sets, catalog.AccountRoles{Prefix: prefix, Path: found.Path, Version: found.Tags[aws.VersionTag]})
		case found != nil:
			sets = append(sets, catalog.AccountRoles{Prefix: prefix, Path: found.Path})
		}
	}
	return sets, err
}
