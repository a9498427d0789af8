// Package azure implements the resource kinds of ARO with the Azure SDK, and the reads that preflight needs. It imports the engine and
// state, and no flow or UI.
package azure

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/shiftwiz/shiftwiz/provision/textfile"
	"github.com/shiftwiz/shiftwiz/state"
)

// Endpoints are the URLs of one cloud.
type Endpoints struct{ Login, ARM, Graph string }

// Access has the endpoints of one cloud and a way to sign in to it.
type Access struct {
	Endpoints
	// cli is the cloud's name in `az cloud set`.
	cli, audience string
	// blobDomain follows a storage account's name in its host name. defaultRegion is for a new account.
	blobDomain, defaultRegion string
	// vaultDomain is the end of a key vault's host name, and the audience of its tokens.
	vaultDomain string
	// ambient means that the environment and the Azure CLI's profile may choose the subscription.
	ambient   bool
	transport http.RoundTripper
	// secret is the client secret or password that signIn uses, if any.
	secret state.Secret
	signIn func(azcore.ClientOptions) (azcore.TokenCredential, error)
}

// cloudNamed returns one of the two clouds that offer ARO. The SDK's own table has no Graph endpoints.
func cloudNamed(name string) Access {
	if name == "AzureUSGovernmentCloud" {
		a := accessTo(cloud.AzureGovernment, "https://graph.microsoft.us", "AzureUSGovernment")
		a.blobDomain, a.vaultDomain, a.defaultRegion = "blob.core.usgovcloudapi.net", "vault.usgovcloudapi.net", "usgovvirginia"
		return a
	}
	a := accessTo(cloud.AzurePublic, "https://graph.microsoft.com", "AzureCloud")
	a.blobDomain, a.vaultDomain, a.defaultRegion = "blob.core.windows.net", "vault.azure.net", "eastus"
	return a
}

func accessTo(c cloud.Configuration, graph, cli string) Access {
	arm := c.Services[cloud.ResourceManager]
	return Access{Endpoints: Endpoints{c.ActiveDirectoryAuthorityHost, arm.Endpoint, graph}, audience: arm.Audience, cli: cli}
}

// ManualCloud returns the Azure CLI's name of a cloud, and the root of its Graph API, for another team's script.
func ManualCloud(cloud string) (cli, graph string) {
	a := cloudNamed(cloud)
	return a.cli, a.Graph + "/v1.0"
}

// Ambient signs in to the named cloud as azidentity does: from the environment, a workload or managed identity, or `az login`.
func Ambient(cloud string) Access {
	a := cloudNamed(cloud)
	a.ambient, a.secret = true, state.NewSecret(cmp.Or(os.Getenv("AZURE_CLIENT_SECRET"), os.Getenv("AZURE_PASSWORD")))
	a.signIn = func(options azcore.ClientOptions) (azcore.TokenCredential, error) {
		return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: options})
	}
	return a
}

// DefaultSubscription returns the subscription that the environment or `az account set` selects, or "".
func (a Access) DefaultSubscription() string {
	if !a.ambient {
		return ""
	}
	return cmp.Or(os.Getenv("AZURE_SUBSCRIPTION_ID"), cliDefault(a.cli).ID)
}

// cliAccount is a subscription in the Azure CLI's profile, with the identity that is signed in to it.
type cliAccount struct {
	ID, EnvironmentName string
	IsDefault           bool
	User                struct{ Type string }
}

func cliFolder() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("AZURE_CONFIG_DIR"), filepath.Join(home, ".azure"))
}

// cliDefault returns the account that `az account set` selected, or zero if the profile cannot be read.
func cliDefault(cloud string) cliAccount {
	text, _ := textfile.Read(filepath.Join(cliFolder(), "azureProfile.json"))
	var profile struct{ Subscriptions []cliAccount }
	_ = json.Unmarshal(text, &profile)
	for _, s := range profile.Subscriptions {
		if s.IsDefault && s.EnvironmentName == cloud {
			return s
		}
	}
	return cliAccount{}
}

// Login has an application's credentials.
type Login struct {
	Tenant, ClientID string
	Secret           state.Secret
}

func (l Login) credential(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	// Instance discovery would ask the public cloud about an authority that is already known.
	return azidentity.NewClientSecretCredential(l.Tenant, l.ClientID, l.Secret.Reveal(),
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
}

// Static reaches the named cloud at the given endpoints through the transport, and signs in only with the login.
func Static(cloud string, at Endpoints, login Login, transport http.RoundTripper) Access {
	a := cloudNamed(cloud)
	a.Endpoints, a.transport, a.signIn, a.secret = at, transport, login.credential, login.Secret
	return a
}
