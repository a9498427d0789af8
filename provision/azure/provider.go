package azure

import (
	"context"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/shiftwiz/shiftwiz/provision"
)

// AROProvider is ARO's resource provider.
const AROProvider = "Microsoft.RedHatOpenShift"

// Registration lets a subscription use a resource provider. It is never undone.
type Registration struct{ *Client }

// RegistrationIn names the provider.
type RegistrationIn struct {
	Subscription ID     `json:"subscription"`
	Namespace    string `json:"namespace"`
}

func (Registration) Name() string { return "azure.registration" }

func providersAPI(c *Client, subscription ID) *armresources.ProvidersClient {
	return sdk(c, subscription, armresources.NewProvidersClient)
}

func (k Registration) Observe(ctx context.Context, _ plainOp, in RegistrationIn) (plainSeen, error) {
	provider, err := providersAPI(k.Client, in.Subscription).Get(ctx, in.Namespace, nil)
	switch val(provider.RegistrationState) {
	case "Registered":
		return plainSeen{Status: provision.Ready}, nil
	case "Registering":
		return plainSeen{Status: provision.Pending, Detail: "registering"}, nil
	default:
		return plainSeen{}, err
	}
}

func (k Registration) Create(ctx context.Context, _ plainOp, in RegistrationIn) (plainSeen, error) {
	_, err := providersAPI(k.Client, in.Subscription).Register(ctx, in.Namespace, nil)
	return plainSeen{Status: provision.Pending, Detail: "registering"}, err
}

// Regions lists the display names, such as East US, of the regions that offer ARO.
func (c *Client) Regions(ctx context.Context, subscription ID) (regions []string, err error) {
	provider, err := providersAPI(c, subscription).Get(ctx, AROProvider, nil)
	for _, t := range provider.ResourceTypes {
		if strings.EqualFold(val(val(t).ResourceType), "openShiftClusters") {
			regions = append(regions, texts(t.Locations)...)
		}
	}
	return regions, err
}
