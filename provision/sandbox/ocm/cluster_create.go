package ocm

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var (
	clusterName  = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,52}[a-z0-9])?$`)
	domainPrefix = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`)
)

// admission lists the steps that check a new cluster and apply its defaults. Each step may rely on the earlier ones. A step
// must change nothing except the cluster, because a dry run also runs it.
var admission = []func(*call, *cluster) error{
	admitProduct, admitRegion, admitGovCloud, admitNames, admitVersion, admitAccount, admitRoles,
	admitCIDRs, admitSubnets, admitNodes, admitEncryption, admitProxy, admitQuota,
}

func createCluster(c *call) (wire.Reply, error) {
	in, err := decode[clusterInput](c)
	if err != nil {
		return wire.Reply{}, err
	}
	k := &cluster{Spec: in.clusterSpec, ExternalID: wire.UUID(), BaseDomain: newID(4) + ".sandbox.invalid", Created: c.Now, State: waiting}
	k.Spec.link = linkTo("Cluster", clustersPath, newID(32))
	if err := cmp.Or(k.admitListening(in.Ingresses.Items), k.admitAdmins(in.Admins)); err != nil {
		return wire.Reply{}, err
	}
	for _, admit := range admission {
		if err := admit(c, k); err != nil {
			return wire.Reply{}, err
		}
	}
	if c.DryRun {
		return noContent()
	}

	if config, err := c.org.oidcConfig(k.Spec.AWS.STS.OIDCConfig.ID); err == nil {
		config.LastUsed = c.Now
	}
	c.account.UseAccessKey(k.AccessKeyID, k.Spec.Region.ID, c.Now)
	k.Injected, c.org.NextFailure = c.org.NextFailure, nil
	if k.usesSTS() {
		k.Awaited = k.awaited(c.account)
	} else {
		k.State, k.Install.Start = validating, c.Now
	}
	for _, subnet := range k.Spec.AWS.SubnetIDs {
		k.occupy(c.account, k.Spec.ID, subnet, nil)
	}
	for _, p := range k.Pools {
		k.occupy(c.account, k.ownerOf(p.Spec.ID), p.Spec.Subnet, p.Spec.AWS.Groups)
	}
	for _, p := range k.MachinePools {
		k.occupyFor(c.account, p)
	}
	c.org.Clusters = append(c.org.Clusters, k)
	return created(k.output())
}

func admitNames(c *call, k *cluster) error {
	s := &k.Spec
	if !clusterName.MatchString(s.Name) {
		return invalid("Cluster name '%s' is not valid: it must match '%s'", s.Name, clusterName)
	}
	if s.DomainPrefix == "" {
		if s.DomainPrefix = s.Name; !domainPrefix.MatchString(s.Name) {
			s.DomainPrefix = "c" + newID(14)
		}
	}
	switch {
	case !domainPrefix.MatchString(s.DomainPrefix):
		return invalid("Domain prefix '%s' is not valid: it must match '%s'", s.DomainPrefix, domainPrefix)
	case slices.ContainsFunc(c.org.Clusters, func(other *cluster) bool { return other.Spec.Name == s.Name }):
		return invalid("Duplicate cluster name: there is already a cluster named '%s' in organization '%s'", s.Name, c.org.id())
	case slices.ContainsFunc(c.org.Clusters, func(other *cluster) bool { return other.Spec.DomainPrefix == s.DomainPrefix }):
		return invalid("Duplicate domain prefix: there is already a cluster with '%s' in organization '%s'", s.DomainPrefix, c.org.id())
	}
	return nil
}

func admitRoles(c *call, k *cluster) error {
	if !k.usesSTS() {
		return nil
	}
	s := &k.Spec.AWS.STS
	if err := c.checkAccountRoles(k); err != nil {
		return err
	}
	s.Enabled, s.ManagedPolicies = true, k.hosted()
	switch config, err := c.org.oidcConfig(s.OIDCConfig.ID); {
	case err == nil:
		s.OIDCConfig, s.OIDCEndpointURL = *config, config.IssuerURL
	case s.OIDCConfig.ID != "":
		return invalid("%v", err)
	case k.hosted():
		return invalid("Attribute 'aws.sts.oidc_config.id' is required for hosted control plane clusters")
	default:
		s.OIDCConfig, s.OIDCEndpointURL = oidcConfig{}, c.org.realm().issuerBase+k.Spec.ID
	}
	return s.nameOperatorRoles(c.account, operatorsOf(k.hosted()))
}

func admitNodes(c *call, k *cluster) error {
	if k.hosted() {
		return admitHostedNodes(c, k)
	}
	return admitClassicNodes(c, k)
}

// admitCompute applies the defaults of a cluster's nodes, and returns the minimum and maximum node count.
func (k *cluster) admitCompute(required, usual int) (fewest, most int, err error) {
	n := &k.Spec.Nodes
	switch {
	case n.Compute != nil && n.Autoscale != nil:
		return 0, 0, invalid("Only one of 'nodes.compute' and 'nodes.autoscale_compute' may be given")
	case n.Autoscale != nil:
		fewest, most = n.Autoscale.Min, n.Autoscale.Max
	default:
		n.Compute = cmp.Or(n.Compute, &usual)
		fewest, most = *n.Compute, *n.Compute
	}
	if fewest < required {
		return 0, 0, invalid("A %s cluster needs at least %d compute nodes, but %d were requested", k.typeName(), required, fewest)
	}
	n.MachineType = linkTo("MachineTypeLink", clustersAPI+"/machine_types", cmp.Or(n.MachineType.ID, defaultMachineType))
	n.RootVolume.AWS.Size = cmp.Or(n.RootVolume.AWS.Size, defaultDiskGiB)
	return fewest, most, nil
}
