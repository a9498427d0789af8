package spec

// choice is a string type with a fixed set of values, which are matched ignoring letter case.
type choice interface{ choices() []string }

// Kind says what a spec describes.
type Kind string

// The kinds.
const (
	KindCluster    Kind = "Cluster"
	KindRoleConfig Kind = "RoleConfig"
)

func (Kind) choices() []string { return []string{"Cluster", "RoleConfig"} }

// Visibility says whether an endpoint can be reached from the internet.
type Visibility string

// The visibilities.
const (
	Public  Visibility = "Public"
	Private Visibility = "Private"
)

func (Visibility) choices() []string { return []string{"Public", "Private"} }

// OIDCType says who hosts the issuer: Red Hat, or the user's own bucket.
type OIDCType string

// The OIDC types.
const (
	Managed   OIDCType = "Managed"
	Unmanaged OIDCType = "Unmanaged"
)

func (OIDCType) choices() []string { return []string{"Managed", "Unmanaged"} }

// MetadataTokens says whether nodes must use IMDSv2.
type MetadataTokens string

func (MetadataTokens) choices() []string { return []string{"Required", "Optional"} }

// TaintEffect is what a taint does to pods that do not tolerate it.
type TaintEffect string

func (TaintEffect) choices() []string { return []string{"NoSchedule", "PreferNoSchedule", "NoExecute"} }
