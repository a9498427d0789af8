package ocm

import "time"

// clusterSpec contains the properties that a client may set.
type clusterSpec struct {
	link
	Name             string            `json:"name"`
	DomainPrefix     string            `json:"domain_prefix"`
	Product          link              `json:"product"`
	CloudProvider    link              `json:"cloud_provider"`
	Region           link              `json:"region"`
	Flavour          link              `json:"flavour"`
	Version          versionRef        `json:"version"`
	Channel          string            `json:"channel,omitempty"`
	BillingModel     string            `json:"billing_model"`
	MultiAZ          bool              `json:"multi_az"`
	FIPS             bool              `json:"fips"`
	EtcdEncryption   bool              `json:"etcd_encryption"`
	NoUserMonitoring bool              `json:"disable_user_workload_monitoring"`
	Hypershift       toggle            `json:"hypershift"`
	CCS              ccs               `json:"ccs"`
	API              api               `json:"api"`
	Network          network           `json:"network"`
	Nodes            nodes             `json:"nodes"`
	AWS              awsSpec           `json:"aws,omitzero"`
	Proxy            *proxy            `json:"proxy,omitempty"`
	TrustBundle      string            `json:"additional_trust_bundle,omitempty"`
	Properties       map[string]string `json:"properties,omitempty"`

	LoadBalancerQuota int           `json:"load_balancer_quota,omitempty"`
	StorageQuota      *storageQuota `json:"storage_quota,omitempty"`
}

// clusterInput is the body of a create call.
type clusterInput struct {
	clusterSpec
	Admins    *htpasswdBlock `json:"htpasswd"`
	Ingresses struct {
		link
		Items []ingressInput `json:"items"`
	} `json:"ingresses"`
}

// clusterOutput is a cluster as the API returns it.
type clusterOutput struct {
	clusterSpec
	ExternalID       string        `json:"external_id"`
	OpenShiftVersion string        `json:"openshift_version"`
	Managed          bool          `json:"managed"`
	Created          time.Time     `json:"creation_timestamp"`
	State            clusterState  `json:"state"`
	Status           clusterStatus `json:"status"`
	DeleteProtection toggle        `json:"delete_protection"`
	Console          struct {
		URL string `json:"url"`
	} `json:"console,omitzero"`
	DNS struct {
		BaseDomain string `json:"base_domain"`
	} `json:"dns"`
}

type toggle struct {
	Enabled bool `json:"enabled"`
}

type ccs struct {
	link
	Enabled          bool `json:"enabled"`
	DisableSCPChecks bool `json:"disable_scp_checks"`
}

type versionRef struct {
	link
	RawID             string   `json:"raw_id,omitempty"`
	ChannelGroup      string   `json:"channel_group,omitempty"`
	AvailableUpgrades []string `json:"available_upgrades,omitempty"`
	AvailableChannels []string `json:"available_channels,omitempty"`
}

type listening string

const (
	external listening = "external"
	internal listening = "internal"
)

type api struct {
	URL       string    `json:"url,omitempty"`
	Listening listening `json:"listening"`
}

type network struct {
	Type        string `json:"type"`
	MachineCIDR string `json:"machine_cidr"`
	ServiceCIDR string `json:"service_cidr"`
	PodCIDR     string `json:"pod_cidr"`
	HostPrefix  int    `json:"host_prefix"`
}

type volume struct {
	Size int `json:"size"`
	IOPS int `json:"iops,omitempty"`
}

type nodes struct {
	Compute     *int              `json:"compute,omitempty"`
	Autoscale   *autoscaling      `json:"autoscale_compute,omitempty"`
	MachineType link              `json:"compute_machine_type"`
	Zones       []string          `json:"availability_zones"`
	Labels      map[string]string `json:"compute_labels,omitempty"`
	RootVolume  rootVolume        `json:"compute_root_volume"`
}

type autoscaling struct {
	link
	Min int `json:"min_replicas"`
	Max int `json:"max_replicas"`
}

type rootVolume struct {
	AWS volume `json:"aws"`
}

type storageQuota struct {
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

type awsSpec struct {
	AccountID        string            `json:"account_id"`
	BillingAccountID string            `json:"billing_account_id,omitempty"`
	AccessKeyID      string            `json:"access_key_id,omitempty"`
	SecretAccessKey  string            `json:"secret_access_key,omitempty"`
	SubnetIDs        []string          `json:"subnet_ids,omitempty"`
	PrivateLink      bool              `json:"private_link"`
	Tags             map[string]string `json:"tags,omitempty"`
	KMSKeyARN        string            `json:"kms_key_arn,omitempty"`
	MetadataTokens   string            `json:"ec2_metadata_http_tokens"`
	ComputeGroups    []string          `json:"additional_compute_security_group_ids,omitempty"`
	STS              stsSpec           `json:"sts,omitzero"`
	EtcdEncryption   struct {
		KMSKeyARN string `json:"kms_key_arn"`
	} `json:"etcd_encryption,omitzero"`
}

type stsSpec struct {
	Enabled            bool           `json:"enabled"`
	AutoMode           bool           `json:"auto_mode"`
	ManagedPolicies    bool           `json:"managed_policies"`
	RoleARN            string         `json:"role_arn"`
	SupportRoleARN     string         `json:"support_role_arn"`
	ExternalID         string         `json:"external_id,omitempty"`
	PermissionBoundary string         `json:"permission_boundary,omitempty"`
	OIDCConfig         oidcConfig     `json:"oidc_config,omitzero"`
	OIDCEndpointURL    string         `json:"oidc_endpoint_url"`
	OperatorRolePrefix string         `json:"operator_role_prefix,omitempty"`
	OperatorRoles      []operatorRole `json:"operator_iam_roles"`
	InstanceRoles      struct {
		Worker string `json:"worker_role_arn"`
		Master string `json:"master_role_arn,omitempty"`
	} `json:"instance_iam_roles"`
}

type operatorRole struct {
	ID             string `json:"id,omitempty"`
	Name           string `json:"name"`
	Namespace      string `json:"namespace"`
	ARN            string `json:"role_arn"`
	ServiceAccount string `json:"service_account,omitempty"`
}
