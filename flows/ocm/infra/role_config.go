package infra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

const refKey = "roles.ref"

// roleConfigRef resolves roles.ref to the roles of the RoleConfig that it names.
type roleConfigRef struct {
	env   base.Env
	name  string
	check *flows.Check
}

func (r roleConfigRef) refuse(problem, fix string) { r.check.Problems.Add(refKey, problem, fix) }

func (r roleConfigRef) refuseCluster() {
	r.refuse(r.name+" is a cluster, not a RoleConfig", "to share its account roles, use the same roles.accountPrefix")
}

// resolve returns nil after it has reported a problem.
func (r roleConfigRef) resolve(ctx context.Context) *spec.ExistingRoles {
	if planned := r.env.RoleConfig; planned != nil {
		return r.planned(planned)
	}
	run, err := r.env.Home.Read(r.name)
	var resolved spec.Spec
	if err == nil {
		_, resolved, err = flows.StoredSpecs(run)
	}
	switch subject := "the RoleConfig " + r.name; {
	case errors.Is(err, state.ErrNotFound):
		return r.findByTags(ctx)
	case r.check.Fail("read "+r.name, err):
	case resolved.Kind != spec.KindRoleConfig:
		r.refuseCluster()
	case resolved.Product != r.env.Typed.Product:
		r.refuse(subject+" is for "+resolved.Product.Title(), "refer to a RoleConfig for "+r.env.Typed.Product.Title())
	case run.Operation == state.Destroy:
		r.refuse(subject+" is not ready: it is destroyed, or being destroyed", "apply the RoleConfig's spec again first")
	case !run.Ended(state.PhaseReady):
		r.refuse(subject+" is not ready: its apply has not finished", "wait for the apply, or run `shiftwiz resume "+r.name+"`")
	case run.Target.AWSAccount != r.env.Identity.Account || run.Target.Organization != r.env.Account.Organization:
		r.refuse(subject+" is in AWS account "+run.Target.AWSAccount+" and organization "+run.Target.Organization,
			"sign in to that account and organization")
	default:
		arns, oidcID := RoleOutputs(run)
		return rolesByPurpose(arns, oidcID, resolved.Roles.ExternalID)
	}
	return nil
}

// planned returns the roles that a RoleConfig will have once the same command has applied it.
func (r roleConfigRef) planned(config *flows.PlannedRun) *spec.ExistingRoles {
	if config.Resolved.Product != r.env.Typed.Product {
		r.refuse("the RoleConfig "+r.name+" is for "+config.Resolved.Product.Title(),
			"refer to a RoleConfig for "+r.env.Typed.Product.Title())
		return nil
	}
	arns := map[string]string{}
	for _, in := range provision.Inputs(config.Plan, aws.Role{}) {
		arns[in.Purpose] = r.env.Identity.ARN("role" + in.Path + in.Name)
	}
	// A new config has no id yet, so the RoleConfig's name stands for it. A plan does not look it up.
	return rolesByPurpose(arns, cmp.Or(r.env.Cluster.In.OIDCID, r.name), config.Resolved.Roles.ExternalID)
}

func rolesByPurpose(arns map[string]string, oidcID, externalID string) *spec.ExistingRoles {
	roles := accountRoles(func(role spec.AccountRole) string { return arns[accountPurpose(role)] })
	roles.OIDCID, roles.ExternalID = oidcID, externalID
	for purpose, arn := range arns {
		if namespace, name, ok := strings.Cut(purpose, "/"); ok {
			roles.OperatorRoles = append(roles.OperatorRoles, spec.OperatorRole{Namespace: namespace, Name: name, ARN: arn})
		}
	}
	return roles
}

func accountRoles(arn func(spec.AccountRole) string) *spec.ExistingRoles {
	return &spec.ExistingRoles{InstallerRoleARN: arn(spec.Installer), SupportRoleARN: arn(spec.Support),
		WorkerRoleARN: arn(spec.Worker), ControlPlaneRoleARN: arn(spec.ControlPlane)}
}

// findByTags finds the roles of a RoleConfig that was applied from another state directory.
func (r roleConfigRef) findByTags(ctx context.Context) *spec.ExistingRoles {
	env, name, offering := r.env, r.name, r.env.Typed.Offering()
	// A cluster's roles never change, and the search costs one request for each role in the account.
	if env.Cluster.ID != "" && env.Before.Resolved.Roles.Ref == name {
		return RolesOf(env.Cluster.In)
	}
	readClusters := provision.LaterWith(ctx, env.OCM.LiveClusters, name)
	all, err := aws.Sweeper{Client: env.AWS}.TaggedRoles(ctx)
	clusters, clustersErr := readClusters()
	if r.check.Fail("look for the roles of "+name, err) || r.check.Fail("look for a cluster "+name, clustersErr) {
		return nil
	}
	// Account roles can outlive their run, and be used by a later run with the same name. Operator roles cannot.
	var runs []string
	var operators []spec.OperatorRole
	account := map[spec.AccountRole][]string{}
	for _, role := range all {
		switch tags := role.Tags; {
		case role.Name != name || (tags["rosa_hcp_policies"] == "true") != offering.Hosted:
		case tags["operator_name"] != "":
			runs = append(runs, role.Run)
			operator := spec.OperatorRole{Namespace: tags["operator_namespace"], Name: tags["operator_name"], ARN: role.ID}
			operators = append(operators, operator)
		default:
			roleType := spec.AccountRole(tags["rosa_role_type"])
			account[roleType] = append(account[roleType], role.ID)
		}
	}
	recoverIt := "add the RoleConfig to " + r.env.Home.Noun() + " with `shiftwiz recover -f FILE`"
	switch runs = slice.Distinct(runs); {
	case len(runs) == 0:
		r.refuse(fmt.Sprintf("the RoleConfig %s was not found in %s, or among the %s roles of account %s", name, r.env.Home.Noun(),
			offering.Title, env.Identity.Account), "apply its spec first, or check the name with `shiftwiz list` and `shiftwiz doctor`")
	case len(runs) > 1:
		r.refuse("several RoleConfigs or clusters named "+name+" have roles in the account", recoverIt)
	case slices.ContainsFunc(clusters, func(c ocm.LiveCluster) bool { return c.Properties[provision.OwnerKey] == runs[0] }):
		r.refuseCluster()
	case slices.ContainsFunc(offering.AccountRoles, func(role spec.AccountRole) bool { return len(account[role]) != 1 }):
		r.refuse("the tags do not identify the account roles of "+name+", which may use existing roles", recoverIt)
	default:
		roles := accountRoles(func(role spec.AccountRole) string { return cmp.Or(account[role]...) })
		roles.OperatorRoles = operators
		return r.readTrusts(ctx, roles)
	}
	return nil
}

// readTrusts adds the OIDC config and the external id, which only the roles' trust policies show.
func (r roleConfigRef) readTrusts(ctx context.Context, roles *spec.ExistingRoles) *spec.ExistingRoles {
	readInstaller := provision.LaterWith(ctx, r.env.AWS.Trusts, roles.InstallerRoleARN)
	readOperator := provision.LaterWith(ctx, r.env.AWS.Trusts, roles.OperatorRoles[0].ARN)
	configs, err := provision.Read(ctx, r.env.OCM.LiveConfigs)
	installer, installerErr := readInstaller()
	operator, operatorErr := readOperator()
	if r.check.Fail("list the OIDC configs", err) || r.check.Fail("read the installer role", installerErr) ||
		r.check.Fail("read an operator role", operatorErr) {
		return nil
	}
	for _, config := range configs {
		if isProviderOf(operator.Provider, config) {
			roles.OIDCID, roles.ExternalID = config.ID, installer.ExternalID
			return roles
		}
	}
	r.refuse("the roles of "+r.name+" trust no OIDC config of organization "+r.env.Account.Organization,
		"sign in to the organization that created the RoleConfig")
	return nil
}

// StartRoleConfigUnused starts the check that refuses to destroy a RoleConfig that a cluster or another run uses.
// Call its result after the sign-in.
func StartRoleConfigUnused(ctx context.Context, env base.Env) func(base.Env, *flows.Check) {
	var all, exclusive []string
	for _, n := range env.Run.LiveNodes() {
		if n.Owner == "" || n.CloudID == "" {
			continue
		}
		// Two RoleConfigs can each use a role or policy of their account prefix that the other created, and one must be destroyed first.
		if all = append(all, n.CloudID); n.Group != accountRolesGroup && n.Group != operatorPoliciesGroup {
			exclusive = append(exclusive, n.CloudID)
		}
	}
	tenants, otherRun := provision.Later(ctx, env.OCM.ClusterSummaries), startOtherRun(ctx, env, exclusive)
	remaining := func() ([]ocm.Tenant, error) {
		listed, err := tenants()
		// The guard of each group waits for the listing to drop a cluster that this command has deleted.
		return slice.Filter(listed, func(t ocm.Tenant) bool { return !env.Peer.Deleted(t.ID) }), err
	}
	return func(env base.Env, check *flows.Check) {
		if user, err := usedBy(env, remaining, all, otherRun); !check.Fail("check whether the RoleConfig is in use", err) && user != "" {
			check.Problems.Add("", fmt.Sprintf("the RoleConfig %s is used by %s", env.Typed.Name, user), "destroy "+user+" first")
		}
	}
}

// ListRoleConfigs lists the product's RoleConfigs that are ready, for the wizard.
func ListRoleConfigs(home state.Home, product spec.Product) (choices []catalog.Choice, _ error) {
	home, names, err := home.ReadAll()
	for _, name := range names {
		// A run that cannot be read is not offered. `shiftwiz list` reports it.
		run, err := home.Read(name)
		if err != nil || !run.Ended(state.PhaseReady) {
			continue
		}
		if _, s, err := flows.StoredSpecs(run); err == nil && s.Kind == spec.KindRoleConfig && s.Product == product {
			note := fmt.Sprintf("%s OIDC, account %s", s.Roles.OIDC.Type, run.Target.AWSAccount)
			choices = append(choices, catalog.Choice{Value: name, Note: note})
		}
	}
	return choices, err
}
