package azure

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Application is an app registration. Display names are not unique, so it is found again by a unique
// name made from the client token. That is new for every run, since a deleted application keeps its name.
type Application struct{ *Client }

// ApplicationIn is what people see it as.
type ApplicationIn struct {
	DisplayName string `json:"displayName"`
}

// DirectoryObject is an application or a service principal.
type DirectoryObject struct {
	ID       string `json:"id"`
	ClientID string `json:"appId"`
}

type (
	directoryOp   = provision.Op[DirectoryObject]
	directorySeen = provision.Observation[DirectoryObject]
)

type application struct {
	DirectoryObject
	Tags      []string   `json:"tags"`
	Passwords []password `json:"passwordCredentials"`
}

type password struct {
	KeyID       string    `json:"keyId"`
	DisplayName string    `json:"displayName"`
	Expires     time.Time `json:"endDateTime"`
	SecretText  string    `json:"secretText"`
}

// Name implements provision.Kind.
func (Application) Name() string { return "azure.application" }

// Traits describes its API to the engine.
func (Application) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true}
}

func (c *Client) applicationURL(id string) string {
	return c.graphURL("/applications/" + url.PathEscape(id))
}

func (k Application) uniqueURL(op directoryOp) string {
	return k.graphURL("/applications(uniqueName='shiftwiz-" + op.Token + "')")
}

// directoryTags are the run's tags as Graph has them: plain strings.
func directoryTags(op directoryOp) (all []string) {
	for key, value := range op.Tags() {
		all = append(all, key+"="+value)
	}
	return all
}

// Observe implements provision.Kind.
func (k Application) Observe(ctx context.Context, op directoryOp, _ ApplicationIn) (directorySeen, error) {
	link := k.uniqueURL(op)
	if op.Known != nil {
		link = k.applicationURL(op.Known.ID)
	}
	app, err := call[DirectoryObject](ctx, k.graph, http.MethodGet, link)
	return directorySeen{Status: provision.Ready, Owner: provision.Us, Out: app, CloudID: app.ClientID}, err
}

// Create implements provision.Creator.
func (k Application) Create(ctx context.Context, op directoryOp, in ApplicationIn) (directorySeen, error) {
	app, err := call[DirectoryObject](ctx, k.graph, http.MethodPatch, k.uniqueURL(op), body(struct {
		DisplayName string   `json:"displayName"`
		Audience    string   `json:"signInAudience"`
		Tags        []string `json:"tags"`
	}{in.DisplayName, "AzureADMyOrg", directoryTags(op)}), func(request *policy.Request) error {
		request.Raw().Header.Set("Prefer", "create-if-missing")
		return nil
	})
	if err == nil && app.ID == "" {
		// An earlier request had made it, and Graph does not say so with a body.
		err = &provision.Fault{Class: provision.Passing, Message: "Graph has the application, but does not show it yet"}
	}
	return directorySeen{Status: provision.Ready, Owner: provision.Us, Out: app, CloudID: app.ClientID}, err
}

// Delete implements provision.Deleter. It takes its service principal and secrets along.
func (k Application) Delete(ctx context.Context, op directoryOp, _ ApplicationIn) (bool, error) {
	_, err := call[provision.None](ctx, k.graph, http.MethodDelete, k.applicationURL(op.Known.ID))
	return true, err
}
