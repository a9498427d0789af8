package azure

import (
	"cmp"
	"slices"
	"strings"

	aro "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/redhatopenshift/armredhatopenshift"
)

// ClusterIn is a cluster as the PUT that creates it describes it. A new setting needs a field here, and a line in properties and in
// readInputs.
type ClusterIn struct {
	ID           ID     `json:"id"`
	Region       string `json:"region"`
	Domain       string `json:"domain"`
	ManagedGroup ID     `json:"managedResourceGroup"`
	FIPS         bool   `json:"fips"`
	API          string `json:"apiVisibility"`
	// Ingress is fixed although Kubernetes could change it, because ARO's own DNS would not follow the new address.
	Ingress string `json:"defaultIngressVisibility"`

	PodCIDR          string `json:"podCIDR"`
	ServiceCIDR      string `json:"serviceCIDR"`
	OutboundType     string `json:"outboundType"`
	PreconfiguredNSG bool   `json:"preconfiguredNSG"`
	// OutboundIPs is 0 to leave the number unchanged. ARO's default is 1.
	OutboundIPs int32 `json:"azure.outboundIPs,omitzero" format:"2"`

	ControlPlaneSize   string `json:"controlPlaneMachineType"`
	ControlPlaneSubnet ID     `json:"controlPlaneSubnet"`
	WorkerSize         string `json:"machineType"`
	WorkerSubnet       ID     `json:"workerSubnet"`
	Workers            int32  `json:"replicas"`
	DiskGiB            int32  `json:"diskGiB"`
	EncryptionAtHost   bool   `json:"encryptionAtHost"`
	DiskEncryptionSet  ID     `json:"diskEncryptionSet,omitzero"`

	// Version is empty for ARO's default. If the provider was not yet registered during preflight, it may also be X.Y or empty.
	Version  string            `json:"version,omitzero"`
	Tags     map[string]string `json:"tags,omitempty"`
	ClientID string            `json:"clientID"`
	// The marks distinguish secrets without revealing them. Azure never returns the secrets.
	SecretMark     string `json:"clientSecretMark"`
	PullSecretMark string `json:"pullSecretMark,omitzero"`
}

// Fixed omits the inputs that change in place and those that matter only at creation.
func (in ClusterIn) Fixed() ClusterIn {
	in.Version, in.Tags, in.ClientID, in.SecretMark, in.PullSecretMark, in.OutboundIPs = "", nil, "", "", "", 0
	for _, id := range []*ID{&in.ID, &in.ManagedGroup, &in.ControlPlaneSubnet, &in.WorkerSubnet, &in.DiskEncryptionSet} {
		*id = id.folded()
	}
	return in
}

// enabled converts a switch. ARO refuses a request that omits one.
func enabled[T ~string](on bool) *T {
	if on {
		return new(T("Enabled"))
	}
	return new(T("Disabled"))
}

// properties returns the request's properties, except for the two secrets.
func (in ClusterIn) properties() *aro.OpenShiftClusterProperties {
	encrypted := enabled[aro.EncryptionAtHost](in.EncryptionAtHost)
	return &aro.OpenShiftClusterProperties{
		ClusterProfile: &aro.ClusterProfile{Domain: &in.Domain, Version: optional(in.Version), ResourceGroupID: optional(in.ManagedGroup),
			FipsValidatedModules: enabled[aro.FipsValidatedModules](in.FIPS)},
		NetworkProfile: &aro.NetworkProfile{PodCidr: &in.PodCIDR, ServiceCidr: &in.ServiceCIDR, LoadBalancerProfile: in.loadBalancer(),
			OutboundType: new(aro.OutboundType(in.OutboundType)), PreconfiguredNSG: enabled[aro.PreconfiguredNSG](in.PreconfiguredNSG)},
		MasterProfile: &aro.MasterProfile{VMSize: &in.ControlPlaneSize, SubnetID: optional(in.ControlPlaneSubnet),
			EncryptionAtHost: encrypted, DiskEncryptionSetID: optional(in.DiskEncryptionSet)},
		WorkerProfiles: []*aro.WorkerProfile{{Name: new("worker"), VMSize: &in.WorkerSize, SubnetID: optional(in.WorkerSubnet),
			Count: &in.Workers, DiskSizeGB: &in.DiskGiB, EncryptionAtHost: encrypted, DiskEncryptionSetID: optional(in.DiskEncryptionSet)}},
		ApiserverProfile: &aro.APIServerProfile{Visibility: new(aro.Visibility(in.API))},
		IngressProfiles:  []*aro.IngressProfile{{Name: new("default"), Visibility: new(aro.Visibility(in.Ingress))}},
	}
}

func (in ClusterIn) loadBalancer() *aro.LoadBalancerProfile {
	if in.OutboundIPs == 0 {
		return nil
	}
	return &aro.LoadBalancerProfile{ManagedOutboundIPs: &aro.ManagedOutboundIPs{Count: &in.OutboundIPs}}
}

// outboundIPs counts a cluster's managed outbound addresses. An old cluster has no profile, and one address.
func outboundIPs(cluster aro.OpenShiftCluster) int32 {
	return max(1, val(val(val(val(val(cluster.Properties).NetworkProfile).LoadBalancerProfile).ManagedOutboundIPs).Count))
}

// readInputs is the inverse of properties. The workers are those that the cluster was created with, which ARO remembers.
func readInputs(cluster aro.OpenShiftCluster) ClusterIn {
	p := val(cluster.Properties)
	profile, network, master := val(p.ClusterProfile), val(p.NetworkProfile), val(p.MasterProfile)
	in := ClusterIn{ID: ID(val(cluster.ID)), Region: val(cluster.Location), Domain: val(profile.Domain), Version: val(profile.Version),
		ManagedGroup: ID(val(profile.ResourceGroupID)), FIPS: val(profile.FipsValidatedModules) == "Enabled",
		API:     string(val(val(p.ApiserverProfile).Visibility)),
		PodCIDR: val(network.PodCidr), ServiceCIDR: val(network.ServiceCidr), PreconfiguredNSG: val(network.PreconfiguredNSG) == "Enabled",
		OutboundType:     string(cmp.Or(val(network.OutboundType), aro.OutboundTypeLoadbalancer)),
		ControlPlaneSize: val(master.VMSize), ControlPlaneSubnet: ID(val(master.SubnetID)),
		EncryptionAtHost: val(master.EncryptionAtHost) == "Enabled", DiskEncryptionSet: ID(val(master.DiskEncryptionSetID)),
		ClientID: strings.ToLower(val(val(p.ServicePrincipalProfile).ClientID)), Tags: map[string]string{}}
	if count := outboundIPs(cluster); count > 1 {
		in.OutboundIPs = count
	}
	// Until 2023, an update stored one profile for each MachineSet. A profile that had no ready machine has only a name and a count.
	for _, profile := range slices.Concat(p.WorkerProfiles, p.WorkerProfilesStatus) {
		if workers := val(profile); in.WorkerSize == "" {
			in.WorkerSize, in.WorkerSubnet, in.DiskGiB = val(workers.VMSize), ID(val(workers.SubnetID)), val(workers.DiskSizeGB)
		}
	}
	for _, profile := range p.WorkerProfiles {
		in.Workers += val(val(profile).Count)
	}
	for _, ingress := range p.IngressProfiles {
		if val(val(ingress).Name) == "default" {
			in.Ingress = string(val(ingress.Visibility))
		}
	}
	for key, value := range cluster.Tags {
		in.Tags[key] = val(value)
	}
	return in
}
