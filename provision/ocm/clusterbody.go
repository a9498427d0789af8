package ocm

import (
	"cmp"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// ClusterIn describes a cluster. Its JSON keys match the spec's keys, so that plans and errors name keys that the user knows.
type ClusterIn struct {
	Name           string            `json:"name"`
	Region         string            `json:"region"`
	Version        string            `json:"version"`
	Domain         string            `json:"domain,omitzero"`
	Tags           map[string]string `json:"tags,omitempty"`
	API            Visibility        `json:"api.visibility"`
	Account        string            `json:"aws.accountID"`
	BillingAccount string            `json:"aws.billingAccount"`
	// MetadataTokens is "required" or "optional".
	MetadataTokens   string         `json:"aws.metadataTokens"`
	CIDR             string         `json:"network.cidr"`
	PodCIDR          string         `json:"network.podCIDR"`
	ServiceCIDR      string         `json:"network.serviceCIDR"`
	HostPrefix       int            `json:"network.hostPrefix"`
	Zones            []string       `json:"network.zones"`
	Subnets          []string       `json:"network.subnets"`
	InstallerRole    string         `json:"roles.installer"`
	SupportRole      string         `json:"roles.support"`
	WorkerRole       string         `json:"roles.worker"`
	OperatorRoles    []OperatorRole `json:"roles.operators"`
	OIDCID           string         `json:"roles.oidc.id"`
	ExternalID       string         `json:"roles.externalID,omitzero"`
	FirstPoolName    string         `json:"pools[0].name"`
	Product          Product        `json:"product,omitzero"`
	FIPS             bool           `json:"fips,omitzero"`
	Key              string         `json:"aws.kmsKeyARN,omitzero"`
	EtcdKey          string         `json:"aws.etcdKMSKeyARN,omitzero"`
	ControlPlaneRole string         `json:"roles.controlPlane,omitzero"`
	// MultiAZ does not apply to HCP. PrivateLink is only for OSD, because on ROSA a private API implies it.
	MultiAZ     bool `json:"network.multiAZ,omitzero"`
	PrivateLink bool `json:"aws.privateLink,omitzero"`

	// These fields are only used at creation. Other nodes manage the ones that can change later.
	Creator   string         `json:"creator"`
	Ingress   Visibility     `json:"ingress[0].visibility"`
	FirstPool Workers        `json:"pools[0]"`
	Proxy     *ProxySettings `json:"network.proxy,omitzero"`
	// AccessKey is the key's id, which is also the Mark of its secret.
	AccessKey string `json:"accessKey,omitzero"`
	// Channel is the channel group. Empty means stable.
	Channel string `json:"channel,omitzero" format:"2"`
	// Expiry has the properties that record the run's expiry.
	Expiry map[string]string `json:"expiry,omitempty" format:"2"`
}

// OperatorRole is the role of one operator.
type OperatorRole struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	ARN       string `json:"arn"`
}

// APIChanges reports whether the visibility of the cluster's API can be changed in place.
func (in ClusterIn) APIChanges() bool { return in.Product != Classic && !in.PrivateLink }

// Fixed omits the fields that are only used at creation, and those that Settings changes.
func (in ClusterIn) Fixed() ClusterIn {
	if in.BillingAccount = ""; in.APIChanges() {
		in.API = ""
	}
	in.Creator, in.Ingress, in.FirstPool, in.Proxy, in.AccessKey, in.Channel = "", "", Workers{}, nil, "", ""
	in.Expiry = nil
	return in
}

// Visibility is Public or Private.
type Visibility string

// The visibilities.
const (
	public  Visibility = "Public"
	private Visibility = "Private"
)

func (v Visibility) listening() cmv1.ListeningMethod {
	if v == private {
		return cmv1.ListeningMethodInternal
	}
	return cmv1.ListeningMethodExternal
}

func (k Cluster) body(in ClusterIn, properties map[string]string) (*cmv1.ClusterBuilder, error) {
	cluster := cmv1.NewCluster().Name(in.Name).
		CloudProvider(cmv1.NewCloudProvider().ID("aws")).Region(cmv1.NewCloudRegion().ID(in.Region)).
		CCS(cmv1.NewCCS().Enabled(in.Product != Dedicated)).MultiAZ(in.MultiAZ).
		Version(cmv1.NewVersion().ID(versionID(in.Version, in.Channel)).ChannelGroup(cmp.Or(in.Channel, StableGroup))).
		API(cmv1.NewClusterAPI().Listening(in.API.listening())).
		Network(cmv1.NewNetwork().MachineCIDR(in.CIDR).PodCIDR(in.PodCIDR).ServiceCIDR(in.ServiceCIDR).HostPrefix(in.HostPrefix)).
		Nodes(in.nodes())
	optional(cluster.DomainPrefix, in.Domain)
	optional(cluster.FIPS, in.FIPS)
	optional(cluster.EtcdEncryption, in.FIPS || in.EtcdKey != "")
	if in.Product.rosa() {
		properties["rosa_creator_arn"] = in.Creator
		cluster.Product(cmv1.NewProduct().ID("rosa")).AWS(in.aws().STS(in.sts()))
	} else {
		cluster.Product(cmv1.NewProduct().ID("osd")).BillingModel(cmv1.BillingModelStandard)
	}
	switch in.Product {
	case HCP:
		// multi_az refers to the hosted control plane, which always spans several zones.
		cluster.Hypershift(cmv1.NewHypershift().Enabled(true)).MultiAZ(true)
		// GovCloud has no billing account, and accepts neither of these fields.
		if in.BillingAccount != "" {
			cluster.BillingModel(cmv1.BillingModelMarketplaceAWS).
				Ingresses(cmv1.NewIngressList().Items(cmv1.NewIngress().Default(true).Listening(in.Ingress.listening())))
		}
	case Dedicated:
		// These amounts are included with every such cluster. Larger values would consume additional quota.
		cluster.LoadBalancerQuota(0).StorageQuota(cmv1.NewValue().Unit("B").Value(100 << 30))
	case DedicatedCCS:
		secret, err := k.vault.reveal(Mark(in.AccessKey))
		if err != nil {
			return nil, err
		}
		cluster.AWS(in.aws().AccessKeyID(in.AccessKey).SecretAccessKey(secret))
	}
	if in.Proxy != nil {
		if err := setProxy(k.vault, cluster, ProxySettings{}, *in.Proxy); err != nil {
			return nil, err
		}
	}
	return cluster.Properties(in.withRecoveryProperties(properties)), nil
}

func (in ClusterIn) nodes() *cmv1.ClusterNodesBuilder {
	pool := in.FirstPool
	nodes := cmv1.NewClusterNodes().ComputeMachineType(cmv1.NewMachineType().ID(pool.MachineType))
	optionalList(nodes.AvailabilityZones, in.Zones)
	if pool.autoscales() {
		nodes.AutoscaleCompute(pool.machineRange())
	} else {
		nodes.Compute(pool.Replicas)
	}
	if pool.DiskGiB > 0 {
		nodes.ComputeRootVolume(pool.rootVolume())
	}
	// HCP does not accept labels here. Its default pools are labelled when the cluster is ready.
	if in.Product != HCP {
		optionalMap(nodes.ComputeLabels, pool.Labels)
	}
	return nodes
}

func (in ClusterIn) sts() *cmv1.STSBuilder {
	operators := slice.Map(in.OperatorRoles, func(role OperatorRole) *cmv1.OperatorIAMRoleBuilder {
		return cmv1.NewOperatorIAMRole().Namespace(role.Namespace).Name(role.Name).RoleARN(role.ARN)
	})
	instances := cmv1.NewInstanceIAMRoles().WorkerRoleARN(in.WorkerRole)
	optional(instances.MasterRoleARN, in.ControlPlaneRole)
	sts := cmv1.NewSTS().RoleARN(in.InstallerRole).SupportRoleARN(in.SupportRole).InstanceIAMRoles(instances).
		OperatorIAMRoles(operators...).OidcConfig(cmv1.NewOidcConfig().ID(in.OIDCID))
	optional(sts.ExternalID, in.ExternalID)
	return sts
}

func (in ClusterIn) aws() *cmv1.AWSBuilder {
	aws := cmv1.NewAWS().AccountID(in.Account).SubnetIDs(in.Subnets...).
		PrivateLink(in.PrivateLink || in.Product.rosa() && in.API == private).
		Ec2MetadataHttpTokens(cmv1.Ec2MetadataHttpTokens(in.MetadataTokens))
	optional(aws.BillingAccountID, in.BillingAccount)
	optional(aws.KMSKeyArn, in.Key)
	optionalList(aws.AdditionalComputeSecurityGroupIds, in.FirstPool.SecurityGroups)
	if in.EtcdKey != "" {
		aws.EtcdEncryption(cmv1.NewAwsEtcdEncryption().KMSKeyARN(in.EtcdKey))
	}
	optionalMap(aws.Tags, in.Tags)
	return aws
}
