package azure

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"
)

const (
	linkedVNet          = "InvalidLinkedVNet"
	badCredentials      = "InvalidServicePrincipalCredentials"
	clusterPermissions  = "InvalidServicePrincipalPermissions"
	providerPermissions = "InvalidResourceProviderPermissions"
)

// checkDynamic runs the checks that the RP runs after it has accepted a request.
func (w *cloud) checkDynamic(k *cluster, now time.Time) error {
	const target = "properties.servicePrincipalProfile"
	provider := w.principalOf(providerAppID)
	p, err := w.signIn(k.Properties.Principal.ClientID, k.Properties.Principal.Secret, now)
	switch {
	case provider == nil:
		return internalError()
	case err != nil && strings.HasPrefix(err.Error(), missingPrincipal):
		return targeted("InvalidServicePrincipalClaims", target, "The application has no service principal in the tenant.")
	case err != nil:
		return targeted(badCredentials, target, "%v", err)
	case slices.Contains(p.Roles, manageOwnApplications):
		return targeted(badCredentials, target, "The provided service principal must not have the %s permission.", manageOwnApplications)
	}
	if err := w.checkSubnets(k); err != nil {
		return err
	}
	if id := k.Properties.Master.DiskSetID; id != "" && headOf(w.DiskSets, id).Location != k.Region {
		return targeted("InvalidLinkedDiskEncryptionSet", "properties.masterProfile.diskEncryptionSetId",
			"The disk encryption set '%s' could not be found in %s.", id, k.Region)
	}
	return cmp.Or(w.checkRoles(k, p, clusterPermissions), w.checkRoles(k, provider, providerPermissions))
}

// isTransient reports whether the RP retries a failure, because a propagation delay could have caused it.
func isTransient(f *fault) bool {
	failedSignIn := f.Code == badCredentials && strings.HasPrefix(f.Message, "AADSTS") && !strings.HasPrefix(f.Message, expiredSecret)
	return f.Code == clusterPermissions || f.Code == providerPermissions || failedSignIn
}

func (w *cloud) checkSubnets(k *cluster) error {
	n, vnetID := k.Properties.Network, topOf(k.Properties.Master.SubnetID)
	if location := headOf(w.VNets, vnetID).Location; location != k.Region {
		return invalid(linkedVNet, "The vnet '%s' could not be found in %s.", vnetID, k.Region)
	}
	ranges := []netip.Prefix{netip.MustParsePrefix(n.PodCIDR), netip.MustParsePrefix(n.ServiceCIDR)}
	for i, id := range k.subnetIDs() {
		target := []string{"properties.masterProfile.subnetId", "properties.workerProfiles[0].subnetId"}[i]
		s, problem := w.Subnets.get(id), ""
		switch own := n.PreconfiguredNSG == enabled; {
		case s == nil:
			problem = "it could not be found"
		case w.stateOf(id) != succeeded:
			problem = "it is not in a Succeeded state"
		case s.span().Bits() > 27:
			problem = "it must be /27 or larger"
		case own && s.Properties.SecurityGroup == nil:
			problem = "it must have a network security group attached, as preconfiguredNSG is Enabled"
		case !own && !k.Deployed && s.Properties.SecurityGroup != nil:
			problem = "it must not have a network security group attached"
		case !own && k.Deployed && !s.Properties.SecurityGroup.is(k.securityGroupID()):
			problem = "it must have the cluster's network security group attached"
		}
		if problem != "" {
			return targeted(linkedVNet, target, "The provided subnet '%s' is invalid: %s.", id, problem)
		}
		ranges = append(ranges, s.span())
	}
	for i, r := range ranges {
		if j := slices.IndexFunc(ranges[:i], r.Overlaps); j >= 0 {
			return invalid(linkedVNet, "The provided CIDRs must not overlap: %s overlaps %s.", r, ranges[j])
		}
	}
	return nil
}

func (w *cloud) checkRoles(k *cluster, p *principal, code string) error {
	type need struct{ scope, action, role string }
	const contributor = "Network Contributor"
	needs := []need{{topOf(k.Properties.Master.SubnetID), vnetType + "/write", contributor}}
	for _, id := range k.subnetIDs() {
		s := w.Subnets.get(id).Properties
		if s.RouteTable != nil {
			needs = append(needs, need{s.RouteTable.ID, networkProvider + "/routeTables/write", contributor})
		}
		if s.NATGateway != nil {
			needs = append(needs, need{s.NATGateway.ID, networkProvider + "/natGateways/write", contributor})
		}
		if k.Properties.Network.PreconfiguredNSG == enabled {
			needs = append(needs, need{s.SecurityGroup.ID, securityGroupType + "/join/action", contributor})
		}
	}
	if id := k.Properties.Master.DiskSetID; id != "" {
		needs = append(needs, need{id, computeProvider + "/diskEncryptionSets/read", "Reader"})
	}
	for _, n := range needs {
		if !allowed(w.granted(p.ID, n.scope), n.action) {
			return invalid(code, "The service principal (Application ID: %s) does not have the %s role on '%s'.", p.AppID, n.role, n.scope)
		}
	}
	return nil
}
