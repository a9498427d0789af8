package questions

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// AzureCatalog is what Azure offers the signed-in user. Calls may be slow, may fail, and may be
// made concurrently. While a provider is not registered, its lists are empty, with no error.
type AzureCatalog interface {
	// Subscriptions signs in to a cloud, and lists ids with the user's usual one first.
	// Its error says how to sign in.
	Subscriptions(ctx context.Context, cloud spec.AzureCloud) ([]Choice, error)
	Regions(ctx context.Context, at AzurePlace) ([]Choice, error)
	ResourceGroups(ctx context.Context, at AzurePlace) ([]Choice, error)
	DNSZones(ctx context.Context, at AzurePlace) ([]spec.DNSZone, error)
	// Versions are X.Y.Z, newest first. It and the lists below need the region.
	Versions(ctx context.Context, at AzurePlace) ([]Choice, error)
	// Sizes are those that both ARO and the subscription take.
	Sizes(ctx context.Context, at AzurePlace) ([]spec.AzureSize, error)
	// Vnets have only ids, names and ranges, and so have their subnets.
	Vnets(ctx context.Context, at AzurePlace) ([]VPC, error)
}

// AzurePlace is where to look.
type AzurePlace struct {
	Cloud                spec.AzureCloud
	Subscription, Region string
}
