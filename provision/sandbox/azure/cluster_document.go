package azure

import (
	"encoding/json"
	"time"
)

const (
	enabled  = "Enabled"
	disabled = "Disabled"
	public   = "Public"
	private  = "Private"

	loadBalancer       = "Loadbalancer"
	userDefinedRouting = "UserDefinedRouting"
)

// clusterDocument is a cluster in the format of API version 2023-11-22.
type clusterDocument struct {
	header
	SystemData *systemData       `json:"systemData,omitempty"`
	Properties clusterProperties `json:"properties"`
}

type systemData struct {
	CreatedBy          string    `json:"createdBy"`
	CreatedByType      string    `json:"createdByType"`
	CreatedAt          time.Time `json:"createdAt"`
	LastModifiedBy     string    `json:"lastModifiedBy"`
	LastModifiedByType string    `json:"lastModifiedByType"`
	LastModifiedAt     time.Time `json:"lastModifiedAt"`
}

type clusterProperties struct {
	provisioned
	Cluster struct {
		PullSecret string `json:"pullSecret,omitempty"`
		Domain     string `json:"domain,omitempty"`
		Version    string `json:"version,omitempty"`
		GroupID    string `json:"resourceGroupId,omitempty"`
		FIPS       string `json:"fipsValidatedModules,omitempty"`
	} `json:"clusterProfile"`
	Console struct {
		URL string `json:"url,omitempty"`
	} `json:"consoleProfile"`
	Principal struct {
		ClientID string `json:"clientId,omitempty"`
		Secret   string `json:"clientSecret,omitempty"`
	} `json:"servicePrincipalProfile"`
	Network struct {
		PodCIDR          string               `json:"podCidr,omitempty"`
		ServiceCIDR      string               `json:"serviceCidr,omitempty"`
		OutboundType     string               `json:"outboundType,omitempty"`
		LoadBalancer     *loadBalancerProfile `json:"loadBalancerProfile,omitempty"`
		PreconfiguredNSG string               `json:"preconfiguredNSG,omitempty"`
	} `json:"networkProfile"`
	Master       machineProfile  `json:"masterProfile"`
	Workers      []workerProfile `json:"workerProfiles,omitempty"`
	WorkerStatus []workerProfile `json:"workerProfilesStatus,omitempty"`
	API          struct {
		Visibility string `json:"visibility,omitempty"`
		URL        string `json:"url,omitempty"`
		IP         string `json:"ip,omitempty"`
	} `json:"apiserverProfile"`
	Ingresses []ingressProfile `json:"ingressProfiles,omitempty"`
}

type loadBalancerProfile struct {
	Managed   *outboundIPs `json:"managedOutboundIps,omitempty"`
	Effective []reference  `json:"effectiveOutboundIps,omitempty"`
}

type outboundIPs struct {
	Count int `json:"count"`
}

type machineProfile struct {
	VMSize           string `json:"vmSize,omitempty"`
	SubnetID         string `json:"subnetId,omitempty"`
	EncryptionAtHost string `json:"encryptionAtHost,omitempty"`
	DiskSetID        string `json:"diskEncryptionSetId,omitempty"`
}

type workerProfile struct {
	Name string `json:"name,omitempty"`
	machineProfile
	DiskGB int `json:"diskSizeGB,omitempty"`
	Count  int `json:"count,omitempty"`
}

type ingressProfile struct {
	Name       string `json:"name,omitempty"`
	Visibility string `json:"visibility,omitempty"`
	IP         string `json:"ip,omitempty"`
}

func (d clusterDocument) clone() clusterDocument {
	var out clusterDocument
	_ = json.Unmarshal(encode(d), &out) // The document's own encoding always decodes.
	return out
}

// writable is a copy without the read-only fields.
func (d clusterDocument) writable() clusterDocument {
	out := d.clone()
	p := &out.Properties
	out.SystemData, p.WorkerStatus, p.Console.URL, p.API.URL, p.API.IP = nil, nil, "", "", ""
	if p.Network.LoadBalancer != nil {
		p.Network.LoadBalancer.Effective = nil
	}
	for i := range p.Ingresses {
		p.Ingresses[i].IP = ""
	}
	return out
}
