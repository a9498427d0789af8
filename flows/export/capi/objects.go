package capi

import "github.com/shiftwiz/shiftwiz/flows/spec"

// These are the parts of the v1beta2 types that an export fills. An empty list is
// omitted, because the webhook treats even an empty one as a conflict.

type objectType struct{ group, kind string }

const infrastructureGroup = "infrastructure.cluster.x-k8s.io"

var (
	clusterType         = objectType{"cluster.x-k8s.io", "Cluster"}
	machinePoolType     = objectType{"cluster.x-k8s.io", "MachinePool"}
	controlPlaneType    = objectType{"controlplane.cluster.x-k8s.io", "ROSAControlPlane"}
	rosaClusterType     = objectType{infrastructureGroup, "ROSACluster"}
	rosaMachinePoolType = objectType{infrastructureGroup, "ROSAMachinePool"}
	networkType         = objectType{infrastructureGroup, "ROSANetwork"}
	roleConfigType      = objectType{infrastructureGroup, "ROSARoleConfig"}
)

type object[S any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       S        `json:"spec"`
}

type metadata struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type reference struct {
	APIGroup string `json:"apiGroup,omitzero"`
	Kind     string `json:"kind,omitzero"`
	Name     string `json:"name"`
}

func (t objectType) named(name string) reference { return reference{t.group, t.kind, name} }

type clusterSpec struct {
	InfrastructureRef reference `json:"infrastructureRef"`
	ControlPlaneRef   reference `json:"controlPlaneRef"`
}

type roleConfigSpec struct {
	Account struct {
		Prefix     string `json:"prefix"`
		Version    string `json:"version"`
		Path       string `json:"path,omitzero"`
		Boundary   string `json:"permissionsBoundaryARN,omitzero"`
		ExternalID string `json:"trustPolicyExternalID,omitzero"`
	} `json:"accountRoleConfig"`
	Operator struct {
		Prefix   string `json:"prefix"`
		Boundary string `json:"permissionsBoundaryARN,omitzero"`
		OIDCID   string `json:"oidcID,omitzero"`
	} `json:"operatorRoleConfig"`
	OIDCType spec.OIDCType `json:"oidcProviderType"`
}

type networkSpec struct {
	StackName string            `json:"stackName"`
	Region    string            `json:"region"`
	CIDR      string            `json:"cidrBlock"`
	Zones     []string          `json:"availabilityZones,omitempty"`
	ZoneCount int               `json:"availabilityZoneCount,omitzero"`
	Tags      map[string]string `json:"stackTags,omitempty"`
}

type controlPlaneSpec struct {
	Name           string          `json:"rosaClusterName"`
	Domain         string          `json:"domainPrefix,omitzero"`
	Region         string          `json:"region"`
	Version        string          `json:"version"`
	ChannelGroup   string          `json:"channelGroup"`
	BillingAccount string          `json:"billingAccount,omitzero"`
	Access         spec.Visibility `json:"endpointAccess"`
	FIPS           string          `json:"fips,omitzero"`
	EtcdKey        string          `json:"etcdEncryptionKMSARN,omitzero"`
	roleFields
	placement
	Network     ranges            `json:"network"`
	DefaultPool machines          `json:"defaultMachinePoolSpec"`
	Tags        map[string]string `json:"additionalTags,omitempty"`
}

type ranges struct {
	MachineCIDR string `json:"machineCIDR"`
	PodCIDR     string `json:"podCIDR"`
	ServiceCIDR string `json:"serviceCIDR"`
	HostPrefix  *int   `json:"hostPrefix,omitzero"`
}

// roleFields has either Config or the other fields.
type roleFields struct {
	Config     reference `json:"rosaRoleConfigRef,omitzero"`
	OIDCID     string    `json:"oidcID,omitzero"`
	Installer  string    `json:"installerRoleARN,omitzero"`
	Support    string    `json:"supportRoleARN,omitzero"`
	Worker     string    `json:"workerRoleARN,omitzero"`
	ExternalID string    `json:"trustPolicyExternalID,omitzero"`
	// Operators maps the keys of operatorFields to ARNs.
	Operators map[string]string `json:"rolesRef,omitempty"`
}

// placement has either VPC or the other fields.
type placement struct {
	VPC     reference `json:"rosaNetworkRef,omitzero"`
	Subnets []string  `json:"subnets,omitempty"`
	Zones   []string  `json:"availabilityZones,omitempty"`
}

type machines struct {
	InstanceType string      `json:"instanceType"`
	VolumeSize   int         `json:"volumeSize,omitzero"`
	Autoscaling  autoscaling `json:"autoscaling,omitzero"`
}

type autoscaling struct {
	Min int `json:"minReplicas"`
	Max int `json:"maxReplicas"`
}

type nodePoolSpec struct {
	Name   string `json:"nodePoolName"`
	Zone   string `json:"availabilityZone,omitzero"`
	Subnet string `json:"subnet,omitzero"`
	machines
	AutoRepair     bool              `json:"autoRepair"`
	Labels         map[string]string `json:"labels,omitempty"`
	Taints         []spec.Taint      `json:"taints,omitempty"`
	SecurityGroups []string          `json:"additionalSecurityGroups,omitempty"`
}

type machinePoolSpec struct {
	ClusterName string `json:"clusterName"`
	Replicas    *int   `json:"replicas,omitzero"`
	Template    struct {
		Spec struct {
			ClusterName string `json:"clusterName"`
			Bootstrap   struct {
				// An empty name means that the service boots the nodes.
				DataSecretName string `json:"dataSecretName"`
			} `json:"bootstrap"`
			InfrastructureRef reference `json:"infrastructureRef"`
		} `json:"spec"`
	} `json:"template"`
}
