package ocm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

const refKey = "roles.ref"

func (f *preflight) followRef(ctx context.Context, check *flows.Check) *spec.ExistingRoles {
	name := f.spec.Roles.Ref
	run, err := f.Home.Read(name)
	var resolved spec.Spec
	if err == nil {
		_, resolved, err = flows.StoredSpecs(run)
	}
	switch {
	case errors.Is(err, state.ErrNotFound):
		return f.refInAccount(ctx, check)
	case check.Fail("read "+name, err):
	case resolved.Kind != spec.KindRoleConfig:
		check.Problems.Add(refKey, name+" is a cluster, not a RoleConfig", "to share its account roles, give the same roles.accountPrefix")
	case resolved.Product != f.spec.Product:
		check.Problems.Add(refKey, fmt.Sprintf("the RoleConfig %s is for %s", name, resolved.Product.Title()), "refer to one for "+f.spec.Product.Title())
	case run.Operation == state.Destroy:
		check.Problems.Add(refKey, fmt.Sprintf("the RoleConfig %s is not ready: it is destroyed, or being destroyed", name), "apply its spec again first")
	case !run.Ended(state.PhaseReady):
		check.Problems.Add(refKey, fmt.Sprintf("the RoleConfig %s is not ready: its apply has not finished", name), "wait for it, or resume it")
	case run.Target.AWSAccount != f.identity.Account || run.Target.Organization != f.account.Organization:
		check.Problems.Add(refKey, fmt.Sprintf("the RoleConfig %s is in AWS account %s and organization %s", name, run.Target.AWSAccount, run.Target.Organization),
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

// refInAccount finds the roles of a RoleConfig that another home has made, by their tags.
func (f *preflight) refInAccount(ctx context.Context, check *flows.Check) *spec.ExistingRoles {
	name := f.spec.Roles.Ref
	// A cluster's roles never change, and a search takes a request for each role of the account.
	if in, _, made := provision.Stored(f.Run.Nodes[clusterNode(f.spec.Name)], ocm.Cluster{}); made && f.Before.Resolved.Roles.Ref == name {
		return rolesOf(in)
	}
	namesakes := provision.Later(ctx, func(ctx context.Context) ([]ocm.LiveCluster, error) { return f.ocm.LiveClusters(ctx, name) })
	all, err := aws.Sweeper{Client: f.aws, Only: aws.Everything}.TaggedRoles(ctx)
	clusters, clustersErr := namesakes()
	if check.Fail("look for the roles of "+name, err) || check.Fail("look for a cluster "+name, clustersErr) {
		return nil
	}
	// Account roles can outlive their run, and serve a later one of the name. Operator roles cannot.
	var runs []string
	roles, account := &spec.ExistingRoles{}, map[spec.AccountRole][]string{}
	for _, role := range all {
		switch hosted := role.Tags["rosa_hcp_policies"] == "true"; {
		case role.Name != name || hosted != (f.spec.Offering().Hosted):
		case role.Tags["operator_name"] != "":
			runs = append(runs, role.Run)
			roles.OperatorRoles = append(roles.OperatorRoles, spec.OperatorRole{Namespace: role.Tags["operator_namespace"], Name: role.Tags["operator_name"], ARN: role.ID})
		default:
			roleType := spec.AccountRole(role.Tags["rosa_role_type"])
			account[roleType] = append(account[roleType], role.ID)
		}
	}
	const recoverIt = "bring it into this home with `shiftwiz recover -f` and its spec"
	switch runs = slices.Compact(sorted(runs)); {
	case len(runs) == 0:
		check.Problems.Add(refKey, fmt.Sprintf("the RoleConfig %s was not found, here or for %s in account %s", name, f.spec.Product.Title(), f.identity.Account),
			"apply its spec first, or check the name with `shiftwiz list` and `shiftwiz doctor`")
	case len(runs) > 1:
		check.Problems.Add(refKey, "several runs named "+name+" have roles in the account", recoverIt)
	case slices.ContainsFunc(clusters, func(c ocm.LiveCluster) bool { return c.Properties[provision.OwnerKey] == runs[0] }):
		check.Problems.Add(refKey, name+" is a cluster, not a RoleConfig", "to share its account roles, give the same roles.accountPrefix")
	case slices.ContainsFunc(f.spec.Offering().AccountRoles, func(role spec.AccountRole) bool { return len(account[role]) != 1 }):
		check.Problems.Add(refKey, "the tags do not tell the account roles of "+name+", which may have borrowed them", recoverIt)
	default:
		roles.InstallerRoleARN, roles.SupportRoleARN, roles.WorkerRoleARN = account[spec.Installer][0], account[spec.Support][0], account[spec.Worker][0]
		if f.spec.Offering().CustomerPolicies {
			roles.ControlPlaneRoleARN = account[spec.ControlPlane][0]
		}
		return f.withTrusts(ctx, check, roles)
	}
	return nil
}

// withTrusts adds what only the roles' trust policies tell.
func (f *preflight) withTrusts(ctx context.Context, check *flows.Check, roles *spec.ExistingRoles) *spec.ExistingRoles {
	trusts := func(arn string) func() (aws.Trusted, error) {
		return provision.Later(ctx, func(ctx context.Context) (aws.Trusted, error) { return f.aws.Trusts(ctx, arn) })
	}
	readInstaller, readOperator := trusts(roles.InstallerRoleARN), trusts(roles.OperatorRoles[0].ARN)
	configs, err := provision.Read(ctx, f.ocm.LiveConfigs)
	installer, installerErr := readInstaller()
	operator, operatorErr := readOperator()
	if check.Fail("list the OIDC configs", err) || check.Fail("read the installer role", installerErr) || check.Fail("read an operator role", operatorErr) {
		return nil
	}
	at := slices.IndexFunc(configs, func(config ocm.LiveConfig) bool { return isProviderOf(operator.Provider, config) })
	if at < 0 {
		check.Problems.Add(refKey, fmt.Sprintf("the roles of %s trust no OIDC config of organization %s", f.spec.Roles.Ref, f.account.Organization), "sign in where it was made")
		return nil
	}
	roles.OIDCID, roles.ExternalID = configs[at].ID, installer.ExternalID
	return roles
}

// rolesOf is nil for a cluster that has none.
func rolesOf(in ocm.ClusterIn) *spec.ExistingRoles {
	if in.InstallerRole == "" {
		return nil
	}
	return &spec.ExistingRoles{InstallerRoleARN: in.InstallerRole, SupportRoleARN: in.SupportRole, WorkerRoleARN: in.WorkerRole,
		ControlPlaneRoleARN: in.ControlPlaneRole, OIDCID: in.OIDCID, ExternalID: in.ExternalID,
		OperatorRoles: converted(in.OperatorRoles, func(role ocm.OperatorRole) spec.OperatorRole { return spec.OperatorRole(role) })}
}
