package azure

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Application is an app registration. Display names are not unique, so it is found by a unique name that is derived from the client
// token. The token differs for every run, which matters because a deleted application keeps its unique name.
type Application struct{ *Client }

// ApplicationIn has the name that people see.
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
	Starts      time.Time `json:"startDateTime"`
	Expires     time.Time `json:"endDateTime"`
	SecretText  string    `json:"secretText"`
	// Hint is the first three characters of the text.
	Hint string `json:"hint"`
}

func (Application) Name() string { return "azure.application" }

func (Application) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, NonIdempotent: true, UniqueID: true, LaggingWrites: true}
}

func applicationPath(id string) string { return "/applications/" + url.PathEscape(id) }

func uniqueName(op directoryOp) string { return ApplicationPrefix + op.Token }

// directoryTags returns the run's tags as plain strings, which is how Graph stores them.
func directoryTags(op directoryOp) (all []string) {
	for key, value := range op.Tags() {
		all = append(all, key+"="+value)
	}
	return all
}

func (k Application) Observe(ctx context.Context, op directoryOp, in ApplicationIn) (directorySeen, error) {
	path := "/applications(uniqueName='" + uniqueName(op) + "')"
	if op.Known != nil {
		path = applicationPath(op.Known.ID)
	}
	app, err := get[DirectoryObject](ctx, k.graphURL(path))
	if provision.Is(err, provision.Missing) && op.Known == nil && op.Unaccepted() {
		return k.findRequested(ctx, op, in)
	}
	if provision.Is(err, provision.Missing) && op.Known != nil && op.Removing && k.inDeletedItems(ctx, op.Known.ID) {
		return directorySeen{Certain: true}, nil
	}
	return directorySeen{Status: provision.Ready, Owner: provision.Us, Out: app, CloudID: app.ClientID}, err
}

// inDeletedItems distinguishes a deleted application from one that has not replicated yet. A failed read proves nothing.
func (k Application) inDeletedItems(ctx context.Context, id string) bool {
	return k.graphURL("/directory/deletedItems/"+url.PathEscape(id)).do(ctx, http.MethodGet) == nil
}

// Create is safe from duplicates, because Graph refuses a second application with the same unique name. It names the caller as the owner,
// because only an owner or an administrator may add a secret or delete the application.
func (k Application) Create(ctx context.Context, op directoryOp, in ApplicationIn) (directorySeen, error) {
	caller, err := k.tokens.claims(ctx, k.Graph)
	if err != nil {
		return directorySeen{}, err
	}
	var owners []string
	if caller.Object != "" {
		owners = append(owners, k.graphURL("/directoryObjects/"+url.PathEscape(caller.Object)).text)
	}
	app, err := call[DirectoryObject](ctx, http.MethodPost, k.graphURL("/applications"), body(struct {
		DisplayName string   `json:"displayName"`
		UniqueName  string   `json:"uniqueName"`
		Audience    string   `json:"signInAudience"`
		Tags        []string `json:"tags"`
		Owners      []string `json:"owners@odata.bind,omitempty"`
	}{in.DisplayName, uniqueName(op), "AzureADMyOrg", directoryTags(op), owners}))
	return directorySeen{Status: provision.Ready, Owner: provision.Us, Out: app, CloudID: app.ClientID}, err
}

// Delete also deletes the application's service principal and secrets.
func (k Application) Delete(ctx context.Context, op directoryOp, _ ApplicationIn) (bool, error) {
	return true, k.graphURL(applicationPath(op.Known.ID)).do(ctx, http.MethodDelete)
}
