package ocm

import (
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// ClusterIn describes a cluster. Its JSON keys are the spec's, so that a plan and a refusal name those.
type ClusterIn struct {
	Name           string            `json:"name"`
	Region         string            `json:"region"`
	Version        string            `json:"version"`
	Domain         string            `json:"domain,omitzero"`
	Tags           map[string]string `json:"tags,omitempty"`
	API            Visibility        `json:"api.visibility"`
	Account        string            `json:"aws.accountID"`
	BillingAccount string            `json:"aws.billingAccount"`
	// MetadataTokens is required or optional.
	MetadataTokens string         `json:"aws.metadataTokens"`
	CIDR           string         `json:"network.cidr"`
	PodCIDR        string         `json:"network.podCIDR"`
	ServiceCIDR    string         `json:"network.serviceCIDR"`
	HostPrefix     int            `json:"network.hostPrefix"`
	Zones          []string       `json:"network.zones"`
	Subnets        []string       `json:"network.subnets"`
	InstallerRole  string         `json:"roles.installer"`
	SupportRole    string         `json:"roles.support"`
	WorkerRole     string         `json:"roles.worker"`
	OperatorRoles  []OperatorRole `json:"roles.operators"`
	OIDCID         string         `json:"roles.oidc.id"`
	ExternalID     string         `json:"roles.externalID,omitzero"`
	FirstPoolName  string         `json:"pools[0].name"`

	// These matter only at creation. Afterwards they are other nodes' concern, or nobody's.
	Creator   string     `json:"creator"`
	Ingress   Visibility `json:"ingress[0].visibility"`
	FirstPool Workers    `json:"pools[0]"`
}

// OperatorRole is the role of one operator.
type OperatorRole struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	ARN       string `json:"arn"`
}

// Fixed leaves out what matters only at creation.
func (in ClusterIn) Fixed() ClusterIn {
	in.Creator, in.Ingress, in.FirstPool = "", "", Workers{}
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

func (in ClusterIn) body(properties map[string]string) (*cmv1.Cluster, error) {
	cluster := cmv1.NewCluster().Name(in.Name).Properties(properties).
		Product(cmv1.NewProduct().ID("rosa")).Hypershift(cmv1.NewHypershift().Enabled(true)).
		CloudProvider(cmv1.NewCloudProvider().ID("aws")).Region(cmv1.NewCloudRegion().ID(in.Region)).
		CCS(cmv1.NewCCS().Enabled(true)).BillingModel(cmv1.BillingModelMarketplaceAWS).
		// This is about the hosted control plane, which always spans zones.
		MultiAZ(true).
		Version(cmv1.NewVersion().ID("openshift-v" + in.Version).ChannelGroup("stable")).
		API(cmv1.NewClusterAPI().Listening(in.API.listening())).
		Ingresses(cmv1.NewIngressList().Items(cmv1.NewIngress().Default(true).Listening(in.Ingress.listening()))).
		Network(cmv1.NewNetwork().MachineCIDR(in.CIDR).PodCIDR(in.PodCIDR).ServiceCIDR(in.ServiceCIDR).HostPrefix(in.HostPrefix)).
		Nodes(in.nodes()).AWS(in.aws())
	if in.Domain != "" {
		cluster.DomainPrefix(in.Domain)
	}
	return cluster.Build()
}

func (in ClusterIn) nodes() *cmv1.ClusterNodesBuilder {
	pool := in.FirstPool
	nodes := cmv1.NewClusterNodes().AvailabilityZones(in.Zones...).ComputeMachineType(cmv1.NewMachineType().ID(pool.MachineType))
	if pool.autoscales() {
		nodes.AutoscaleCompute(cmv1.NewMachinePoolAutoscaling().MinReplicas(pool.MinReplicas).MaxReplicas(pool.MaxReplicas))
	} else {
		nodes.Compute(pool.Replicas)
	}
	if pool.DiskGiB > 0 {
		nodes.ComputeRootVolume(cmv1.NewRootVolume().AWS(cmv1.NewAWSVolume().Size(pool.DiskGiB)))
	}
	if len(pool.Labels) > 0 {
		nodes.ComputeLabels(pool.Labels)
	}
	return nodes
}

func (in ClusterIn) aws() *cmv1.AWSBuilder {
	var operators []*cmv1.OperatorIAMRoleBuilder
	for _, role := range in.OperatorRoles {
		operators = append(operators, cmv1.NewOperatorIAMRole().Namespace(role.Namespace).Name(role.Name).RoleARN(role.ARN))
	}
	sts := cmv1.NewSTS().RoleARN(in.InstallerRole).SupportRoleARN(in.SupportRole).
		InstanceIAMRoles(cmv1.NewInstanceIAMRoles().WorkerRoleARN(in.WorkerRole)).
		OperatorIAMRoles(operators...).OidcConfig(cmv1.NewOidcConfig().ID(in.OIDCID))
	if in.ExternalID != "" {
		sts.ExternalID(in.ExternalID)
	}
	aws := cmv1.NewAWS().AccountID(in.Account).BillingAccountID(in.BillingAccount).SubnetIDs(in.Subnets...).
		PrivateLink(in.API == private).Ec2MetadataHttpTokens(cmv1.Ec2MetadataHttpTokens(in.MetadataTokens)).STS(sts)
	if len(in.Tags) > 0 {
		aws.Tags(in.Tags)
	}
	if groups := in.FirstPool.SecurityGroups; len(groups) > 0 {
		aws.AdditionalComputeSecurityGroupIds(groups...)
	}
	return aws
}
