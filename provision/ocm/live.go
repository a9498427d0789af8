package ocm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// These properties store inputs that the service does not return, so that a run can be recovered without its journal.
const (
	accessKeyProperty   = "shiftwiz-access-key"
	defaultPoolProperty = "shiftwiz-default-pool"
)

func (in ClusterIn) withRecoveryProperties(properties map[string]string) map[string]string {
	maps.Copy(properties, in.Expiry)
	properties[defaultPoolProperty] = in.FirstPoolName
	if in.AccessKey != "" {
		properties[accessKeyProperty] = in.AccessKey
	}
	return properties
}

// LiveCluster is a cluster as the service returns it, regardless of who created it.
type LiveCluster struct {
	// In includes the service's own tags. FirstPoolName and AccessKey are only known if shiftwiz created the cluster.
	In         ClusterIn
	Out        ClusterOut
	State      string
	Properties map[string]string
	// Offered lists the available upgrades, newest first.
	Offered []string
	// Unsupported explains why the cluster matches no supported product, or is empty.
	Unsupported string
	// HTTPProxy and HTTPSProxy may contain passwords.
	HTTPProxy, HTTPSProxy string
	NoProxy               []string
	TrustBundle           bool
}

// Ready reports whether the service accepts changes to the cluster.
func (c LiveCluster) Ready() bool { return c.State == string(cmv1.ClusterStateReady) }

// LiveClusters lists the clusters with the given name, or all clusters if the name is empty.
func (c *Client) LiveClusters(ctx context.Context, name string) ([]LiveCluster, error) {
	search := ""
	if name != "" {
		search = "name = " + quote(name)
	}
	clusters, err := c.searchClusters(ctx, search)
	return slice.Map(clusters, func(cluster *cmv1.Cluster) LiveCluster {
		return LiveCluster{In: liveInputs(cluster), Out: clusterOut(cluster), State: string(cluster.State()),
			Offered:    offered(cluster.Version()),
			Properties: cluster.Properties(), Unsupported: unsupportedReason(cluster), TrustBundle: cluster.AdditionalTrustBundle() != "",
			HTTPProxy: cluster.Proxy().HTTPProxy(), HTTPSProxy: cluster.Proxy().HTTPSProxy(), NoProxy: noProxyOf(cluster)}
	}), err
}

func unsupportedReason(cluster *cmv1.Cluster) string {
	switch product := cluster.Product().ID(); {
	case product != "rosa" && product != "osd":
		return "is a cluster of the product " + product
	case cluster.CloudProvider().ID() != "aws":
		return "runs on " + cluster.CloudProvider().ID() + ", not on AWS"
	case product == "rosa" && cluster.AWS().STS().RoleARN() == "":
		return "uses IAM users instead of STS roles"
	default:
		return ""
	}
}

func liveProduct(cluster *cmv1.Cluster) Product {
	switch {
	case cluster.Hypershift().Enabled():
		return HCP
	case cluster.Product().ID() == "rosa":
		return Classic
	case cluster.CCS().Enabled():
		return DedicatedCCS
	default:
		return Dedicated
	}
}

func visibilityOf(listening cmv1.ListeningMethod) Visibility {
	if listening == private.listening() {
		return private
	}
	return public
}

// liveInputs is the inverse of Cluster.body.
func liveInputs(cluster *cmv1.Cluster) ClusterIn {
	product, aws, sts, network := liveProduct(cluster), cluster.AWS(), cluster.AWS().STS(), cluster.Network()
	in := ClusterIn{Product: product, Name: cluster.Name(), Region: cluster.Region().ID(), Domain: cluster.DomainPrefix(),
		Version: cmp.Or(cluster.Version().RawID(), cluster.OpenshiftVersion()), API: visibilityOf(cluster.API().Listening()),
		CIDR: network.MachineCIDR(), PodCIDR: network.PodCIDR(), ServiceCIDR: network.ServiceCIDR(), HostPrefix: network.HostPrefix(),
		FIPS: cluster.FIPS(), MultiAZ: product != HCP && cluster.MultiAZ(), FirstPoolName: cluster.Properties()[defaultPoolProperty]}
	in.Expiry = expiryProperties(cluster)
	if group := channelGroup(cluster); group != StableGroup {
		in.Channel = group
	}
	if product == Dedicated {
		return in
	}
	in.Account, in.Tags, in.Key = aws.AccountID(), maps.Clone(aws.Tags()), aws.KMSKeyArn()
	in.MetadataTokens = cmp.Or(string(aws.Ec2MetadataHttpTokens()), "optional")
	in.Zones, in.Subnets = slice.Sorted(cluster.Nodes().AvailabilityZones()), slice.Sorted(aws.SubnetIDs())
	if product == DedicatedCCS {
		in.PrivateLink, in.AccessKey = aws.PrivateLink(), cmp.Or(cluster.Properties()[accessKeyProperty], aws.AccessKeyID())
		return in
	}
	if product == HCP {
		in.BillingAccount, in.EtcdKey = aws.BillingAccountID(), aws.EtcdEncryption().KMSKeyARN()
	}
	in.InstallerRole, in.SupportRole = sts.RoleARN(), sts.SupportRoleARN()
	in.OIDCID, in.ExternalID = sts.OidcConfig().ID(), sts.ExternalID()
	in.WorkerRole, in.ControlPlaneRole = sts.InstanceIAMRoles().WorkerRoleARN(), sts.InstanceIAMRoles().MasterRoleARN()
	for _, role := range sts.OperatorIAMRoles() {
		in.OperatorRoles = append(in.OperatorRoles, OperatorRole{role.Namespace(), role.Name(), role.RoleARN()})
	}
	slices.SortFunc(in.OperatorRoles, func(a, b OperatorRole) int { return cmp.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name) })
	return in
}

// Tenant is a cluster and the resources that it depends on.
type Tenant struct {
	ID, Name string
	Issuer   string
	// Uses contains role ARNs, and the ids of the OIDC config, the access key and the subnets.
	Uses []string
}

// ClusterSummaries lists every cluster that the caller can see. It uses no search filter, because missing a cluster would allow
// that cluster's roles to be deleted.
func (c *Client) ClusterSummaries(ctx context.Context) ([]Tenant, error) {
	clusters, err := c.searchClusters(ctx, "")
	tenants := make([]Tenant, len(clusters))
	for i, cluster := range clusters {
		sts := cluster.AWS().STS()
		uses := nonEmpty(sts.RoleARN(), sts.SupportRoleARN(), sts.InstanceIAMRoles().WorkerRoleARN(),
			sts.InstanceIAMRoles().MasterRoleARN(), sts.OidcConfig().ID(), cluster.AWS().AccessKeyID())
		for _, role := range sts.OperatorIAMRoles() {
			uses = append(uses, role.RoleARN())
		}
		tenants[i] = Tenant{cluster.ID(), cluster.Name(), cmp.Or(sts.OIDCEndpointURL(), sts.OidcConfig().IssuerUrl()),
			append(uses, cluster.AWS().SubnetIDs()...)}
	}
	return tenants, err
}
