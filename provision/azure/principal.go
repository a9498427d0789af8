package azure

import (
	"context"
	"net/http"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ProviderClientID is the application of ARO's resource provider, in every cloud.
const ProviderClientID = "f1dd0a37-89c6-4e07-bcd1-ffd3d43d8875"

// ExistingPrincipal is a service principal that is only ever looked up: the resource provider's, or the user's own.
type ExistingPrincipal struct{ *Client }

// PrincipalIn names the application.
type PrincipalIn struct {
	ClientID string `json:"clientID"`
}

func (ExistingPrincipal) Name() string { return "azure.existing-principal" }

func (k ExistingPrincipal) Observe(ctx context.Context, _ directoryOp, in PrincipalIn) (directorySeen, error) {
	if in.ClientID == "" {
		// A plan does not know the id of an application that has yet to be created.
		return directorySeen{}, nil
	}
	found, err := list[DirectoryObject](ctx, k.graphURL("/servicePrincipals?"+filter("appId", in.ClientID)))
	if len(found) == 0 {
		return directorySeen{}, err
	}
	return directorySeen{Status: provision.Ready, Out: found[0], CloudID: in.ClientID}, nil
}

// Principal is the service principal of the run's own application, and is deleted with that application.
type Principal struct{ ExistingPrincipal }

func (Principal) Name() string { return "azure.principal" }

func (Principal) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, LaggingWrites: true}
}

// Create is safe from duplicates, because Graph refuses a second principal for an application.
func (k Principal) Create(ctx context.Context, op directoryOp, in PrincipalIn) (directorySeen, error) {
	principal, err := call[DirectoryObject](ctx, http.MethodPost, k.graphURL("/servicePrincipals"), body(struct {
		ClientID string   `json:"appId"`
		Tags     []string `json:"tags"`
	}{in.ClientID, directoryTags(op)}))
	return directorySeen{Status: provision.Ready, Out: principal, CloudID: in.ClientID}, err
}

// TryLogin signs in as an application, as ARO will after it has accepted a cluster.
// It reports whether the application may manage others, which ARO refuses.
func (c *Client) TryLogin(ctx context.Context, login Login) (managesApplications bool, err error) {
	c.send(login.Secret)
	source, err := login.credential(c.plain)
	if err != nil {
		return false, err
	}
	holder, err := c.newTokens(source, "").claims(ctx, c.Graph)
	return slices.Contains(holder.Roles, "Application.ReadWrite.OwnedBy"), err
}
