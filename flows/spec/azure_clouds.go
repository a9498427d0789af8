package spec

// AzureCloud is one of Microsoft's separate clouds, by the name that Kubernetes gives it.
type AzureCloud string

// The clouds. ARO is offered in the first two.
const (
	AzurePublic       AzureCloud = "AzurePublicCloud"
	AzureUSGovernment AzureCloud = "AzureUSGovernmentCloud"
)

// AzureClouds lists every known name, whether ARO is offered there or not.
func AzureClouds() []string {
	return []string{string(AzurePublic), string(AzureUSGovernment), "AzureChinaCloud", "AzureGermanCloud", "AzureStackCloud"}
}

func (AzureCloud) choices() []string { return AzureClouds() }
