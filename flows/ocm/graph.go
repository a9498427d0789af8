package ocm

import (
	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Node ids and groups are stored in journals, so they never change.
const (
	accountGroup          = "Account set-up"
	accountRolesGroup     = "Account roles"
	oidcGroup             = "OIDC"
	operatorRolesGroup    = "Operator roles"
	operatorPoliciesGroup = "Operator policies"
	keysGroup             = "KMS keys"
	accessGroup           = "Access"
	networkGroup          = "Network"
	clusterGroup          = "Cluster"
	workersGroup          = "Workers"
	upgradeGroup          = "Upgrade"
	poolUpgradesGroup     = "Pool upgrades"
	settingsGroup         = "Ingress, settings"
)

func clusterNode(name string) string { return "cluster/" + name }

func roleNode(name string) string { return "role/" + name }

func policyNode(name string) string { return "policy/" + name }

// builder adds a resolved spec's nodes to a graph.
type builder struct {
	*preflight
	g *provision.Graph
	// check takes what turns out to be wrong with the roles.
	check *flows.Check
}

// graph builds as much as preflight could resolve, so that the plan finds every clash in
// one go. A graph that is not whole comes with a problem, and so is never applied.
func (f *preflight) graph(roles *flows.Check) *provision.Graph {
	b := builder{preflight: f, g: &provision.Graph{}, check: roles}
	if f.spec.Offering().Subscription {
		b.dedicated()
		return b.g
	}
	rolesKnown := len(f.policies) > 0 && len(f.operators) > 0 && (f.spec.Roles.MadeHere() || f.existing != nil)
	if !rolesKnown && len(roles.Problems) == 0 {
		roles.Problems.Add("", "OCM lists no policies or no operators", "try again later")
	}
	if !rolesKnown && f.Run.Seq > 0 {
		// Every existing node would seem to have changed.
		return nil
	}
	if f.spec.Kind == spec.KindCluster {
		b.loadBalancingRole()
		b.linkedRole()
	}
	var set roleSet
	if rolesKnown {
		set = b.roles()
		b.keyChecks(set)
	}
	if f.spec.Kind == spec.KindCluster {
		b.cluster(footing{roles: set, network: b.network()})
	}
	return b.g
}

func (b builder) dedicated() {
	var on footing
	if b.spec.OwnAccount() {
		b.loadBalancingRole()
		on.key, on.network = b.ccsAccess(), b.network()
	}
	b.cluster(on)
}
