package spec

// AzureCloud is one of Microsoft's separate clouds, named as in Kubernetes.
type AzureCloud string

// The clouds. ARO is offered in the first two.
const (
	AzurePublic       AzureCloud = "AzurePublicCloud"
	AzureUSGovernment AzureCloud = "AzureUSGovernmentCloud"
)

// AzureClouds lists the names of all known clouds, including those where ARO is not offered.
func AzureClouds() []string {
	return []string{string(AzurePublic), string(AzureUSGovernment), "AzureChinaCloud", "AzureGermanCloud", "AzureStackCloud"}
}

func (AzureCloud) choices() []string { return AzureClouds() }
