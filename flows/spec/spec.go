// Package spec is what a user asks for: its types, how a file becomes one, its
// defaults and its rules. The struct tags are the one table of fields; the loader
// and the journal both read them. It imports no SDK, and of the project only yamlfile.
package spec

import "cmp"

// APIVersion is the one version of the format.
const APIVersion = "shiftwiz/v1"

// Spec describes a cluster, or roles for one. A zero value means "no opinion".
type Spec struct {
	APIVersion       string            `json:"apiVersion"`
	Kind             Kind              `json:"kind"`
	Name             string            `json:"name"`
	Product          Product           `json:"product"`
	Region           string            `json:"region"`
	Version          string            `json:"version,omitzero"`
	Domain           string            `json:"domain,omitzero"`
	Tags             map[string]string `json:"tags,omitempty"`
	FIPS             *bool             `json:"fips,omitzero"`
	DeleteProtection *bool             `json:"deleteProtection,omitzero"`
	API              API               `json:"api,omitzero"`
	Ingress          []Ingress         `json:"ingress,omitempty"`
	Network          Network           `json:"network,omitzero"`
	Pools            []Pool            `json:"pools,omitempty"`
	Roles            Roles             `json:"roles,omitzero"`
	AWS              AWS               `json:"aws,omitzero"`
	Azure            Azure             `json:"azure,omitzero"`

	IdentityProviders []IdentityProvider `json:"identityProviders,omitempty"`
	// Groups lists users by group.
	Groups map[string][]string `json:"groups,omitempty"`
}

// API is the cluster's Kubernetes API endpoint.
type API struct {
	Visibility Visibility `json:"visibility,omitzero"`
}

// Network holds the address ranges, and either the zones of a new VPC or existing subnets.
type Network struct {
	CIDR        string   `json:"cidr,omitzero"`
	PodCIDR     string   `json:"podCIDR,omitzero"`
	ServiceCIDR string   `json:"serviceCIDR,omitzero"`
	HostPrefix  *int     `json:"hostPrefix,omitzero"`
	MultiAZ     *bool    `json:"multiAZ,omitzero"`
	Zones       []string `json:"zones,omitempty"`
	Subnets     []string `json:"subnets,omitempty"`
	Proxy       Proxy    `json:"proxy,omitzero"`
}

// Pool is a set of workers. Its counts are totals over its zones.
type Pool struct {
	Name           string            `json:"name"`
	MachineType    string            `json:"machineType,omitzero"`
	Replicas       *int              `json:"replicas,omitzero"`
	MinReplicas    *int              `json:"minReplicas,omitzero"`
	MaxReplicas    *int              `json:"maxReplicas,omitzero"`
	DiskGiB        *int              `json:"diskGiB,omitzero"`
	Labels         map[string]string `json:"labels,omitempty"`
	Taints         []Taint           `json:"taints,omitempty"`
	Zones          []string          `json:"zones,omitempty"`
	SecurityGroups []string          `json:"securityGroups,omitempty"`
}

// Taint keeps pods off a pool's nodes. A file may also give it as key=value:Effect.
type Taint struct {
	Key    string      `json:"key"`
	Value  string      `json:"value,omitzero"`
	Effect TaintEffect `json:"effect"`
}

// Roles says where the IAM roles come from: made here, Ref, or Existing.
type Roles struct {
	AccountPrefix       string         `json:"accountPrefix,omitzero"`
	OperatorPrefix      string         `json:"operatorPrefix,omitzero"`
	Path                string         `json:"path,omitzero"`
	PermissionsBoundary string         `json:"permissionsBoundary,omitzero"`
	ExternalID          string         `json:"externalID,omitzero"`
	OIDC                OIDC           `json:"oidc,omitzero"`
	Ref                 string         `json:"ref,omitzero"`
	Existing            *ExistingRoles `json:"existing,omitzero"`
}

// NoBoundary as a permissions boundary removes the one that the roles have. Leaving the key out keeps it.
const NoBoundary = "None"

// OIDC chooses who hosts the issuer, or names an existing config.
type OIDC struct {
	Type OIDCType `json:"type,omitzero"`
	ID   string   `json:"id,omitzero"`
}

// ExistingRoles are roles that were made elsewhere.
type ExistingRoles struct {
	InstallerRoleARN string         `json:"installerRoleARN,omitzero"`
	SupportRoleARN   string         `json:"supportRoleARN,omitzero"`
	WorkerRoleARN    string         `json:"workerRoleARN,omitzero"`
	OIDCID           string         `json:"oidcID,omitzero"`
	ExternalID       string         `json:"externalID,omitzero"`
	OperatorPrefix   string         `json:"operatorPrefix,omitzero"`
	OperatorRoles    []OperatorRole `json:"operatorRoles,omitempty"`
	// ControlPlaneRoleARN is for ROSA classic.
	ControlPlaneRoleARN string `json:"controlPlaneRoleARN,omitzero"`
}

// OperatorRole is the role of one cluster operator.
type OperatorRole struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	ARN       string `json:"arn"`
}

// AWS holds the settings that only AWS has.
type AWS struct {
	AccountID      string         `json:"accountID,omitzero"`
	BillingAccount string         `json:"billingAccount,omitzero"`
	PrivateLink    *bool          `json:"privateLink,omitzero"`
	MetadataTokens MetadataTokens `json:"metadataTokens,omitzero"`
	KMSKeyARN      string         `json:"kmsKeyARN,omitzero"`
	EtcdKMSKeyARN  string         `json:"etcdKMSKeyARN,omitzero"`
	// CCS puts an OSD cluster in the user's own account.
	CCS *bool `json:"ccs,omitzero"`
}

// MadeHere reports whether the run makes its own roles.
func (r Roles) MadeHere() bool { return r.Ref == "" && r.Existing == nil }

// MakesOperatorRoles reports whether the run makes its own operator roles, and chooses their OIDC config.
// That includes a spec whose existing roles are only the account roles.
func (r Roles) MakesOperatorRoles() bool {
	return r.MadeHere() || r.Existing != nil && r.Existing.accountOnly()
}

func (e ExistingRoles) accountOnly() bool {
	return e.OIDCID == "" && e.OperatorPrefix == "" && len(e.OperatorRoles) == 0
}

// PolicyPrefix names ROSA classic's operator policies. Existing account roles need not share a prefix, so the policies are then the cluster's alone.
func (r Roles) PolicyPrefix() string { return cmp.Or(r.AccountPrefix, r.OperatorPrefix) }

// autoscales reports whether the pool has a range in place of a count.
func (p Pool) autoscales() bool { return p.MinReplicas != nil || p.MaxReplicas != nil }

// ZoneCount is how many zones the cluster spans, or 0 if only its subnets can tell.
func (n Network) ZoneCount() int {
	switch {
	case len(n.Zones) > 0:
		return len(n.Zones)
	case len(n.Subnets) > 0:
		return 0
	case n.MultiAZ != nil && *n.MultiAZ:
		return 3
	default:
		return 1
	}
}
