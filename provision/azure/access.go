// Package azure holds the resource kinds of ARO, on the Azure SDK, and the reads that its
// preflight needs. It imports the engine and state, and no flow or UI.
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

// Access is where one cloud is, and how to sign in to it.
type Access struct {
	Endpoints
	// cli is what `az cloud set` calls the cloud.
	cli, audience string
	// ambient says that the user's other tools have a say in the subscription.
	ambient   bool
	transport http.RoundTripper
	// secret is the one that it signs in with, if it has one.
	secret state.Secret
	signIn func(azcore.ClientOptions) (azcore.TokenCredential, error)
}

// in knows the two clouds that offer ARO. The SDK's own table has no Graph endpoints.
func cloudNamed(name string) Access {
	if name == "AzureUSGovernmentCloud" {
		return accessTo(cloud.AzureGovernment, "https://graph.microsoft.us", "AzureUSGovernment")
	}
	return accessTo(cloud.AzurePublic, "https://graph.microsoft.com", "AzureCloud")
}

func accessTo(c cloud.Configuration, graph, cli string) Access {
	arm := c.Services[cloud.ResourceManager]
	return Access{Endpoints: Endpoints{c.ActiveDirectoryAuthorityHost, arm.Endpoint, graph}, audience: arm.Audience, cli: cli}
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

// DefaultSubscription is the subscription that the environment or `az account set` names, or empty.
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

// cliDefault is the one that `az account set` chose. Without a readable profile it is zero.
func cliDefault(cloud string) cliAccount {
	folder := os.Getenv("AZURE_CONFIG_DIR")
	if folder == "" {
		home, _ := os.UserHomeDir()
		folder = filepath.Join(home, ".azure")
	}
	text, _ := textfile.Read(filepath.Join(folder, "azureProfile.json"))
	var profile struct{ Subscriptions []cliAccount }
	_ = json.Unmarshal(text, &profile)
	for _, s := range profile.Subscriptions {
		if s.IsDefault && s.EnvironmentName == cloud {
			return s
		}
	}
	return cliAccount{}
}

// Login is an application's own way to sign in.
type Login struct {
	Tenant, ClientID string
	Secret           state.Secret
}

func (l Login) credential(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	// Instance discovery would ask the public cloud about an authority that we already know.
	return azidentity.NewClientSecretCredential(l.Tenant, l.ClientID, l.Secret.Reveal(),
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
}

// Static reaches the named cloud at the given endpoints, through the transport, and signs in no other way.
func Static(cloud string, at Endpoints, login Login, transport http.RoundTripper) Access {
	a := cloudNamed(cloud)
	a.Endpoints, a.transport, a.signIn, a.secret = at, transport, login.credential, login.Secret
	return a
}
