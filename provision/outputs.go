package provision

import (
	"strings"
)

// Outputs are what a user needs from a finished run.
type Outputs struct {
	ClusterID  string `json:"clusterID,omitzero"`
	APIURL     string `json:"apiURL,omitzero"`
	ConsoleURL string `json:"consoleURL,omitzero"`
	OIDCID     string `json:"oidcID,omitzero"`
	// ClusterState is set while the cluster is installed, but not running.
	ClusterState string `json:"clusterState,omitzero"`
	// Roles are ARNs, by account role type or by an operator's namespace/name.
	Roles   map[string]string        `json:"roles,omitempty"`
	Ingress map[string]IngressOutput `json:"ingress,omitempty"`
	// DNSRecords are those that the cluster needs in the user's own zones.
	DNSRecords []DNSRecord `json:"dnsRecords,omitempty"`
	// IdentityProviders are the ways to log in, by name.
	IdentityProviders map[string]ProviderOutput `json:"identityProviders,omitempty"`
}

// ProviderOutput is one identity provider.
type ProviderOutput struct {
	Type string `json:"type"`
	// CallbackURL is what an OAuth provider's application must be registered with.
	CallbackURL string `json:"callbackURL,omitzero"`
}

// DNSRecord is one record set.
type DNSRecord struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
	// Managed means that shiftwiz maintains the record. Otherwise the user must create it.
	Managed bool `json:"managed"`
}

// IngressOutput is the address of one ingress profile.
type IngressOutput struct {
	Address    string `json:"address"`
	Visibility string `json:"visibility,omitzero"`
	Domain     string `json:"domain,omitzero"`
	// Unmanaged marks a profile that someone else added, and that the spec does not name.
	Unmanaged bool `json:"unmanaged,omitzero"`
}

// UpgradeGate is a notice that the user must agree to before a service makes an upgrade.
type UpgradeGate struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	URL         string `json:"url,omitzero"`
}

func (g UpgradeGate) String() string {
	return strings.TrimSpace("gate " + g.ID + ": " + g.Description + " " + g.URL)
}
