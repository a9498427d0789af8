package azure

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

const internalError = "InternalServerError"

// advice returns text to append to an error whose own message does not say what to do, or "".
func advice(c *Client, request *http.Request, fault *provision.Fault) string {
	const exempt = "ask an Entra administrator to exempt the application from the policy"
	path := request.URL.Path
	switch {
	case fault.Code == "Authorization_RequestDenied" && fault.Class == provision.Permanent:
		return "; " + graphPermission(c, request)
	case fault.Code == "CredentialTypeNotAllowedAsPerAppPolicy":
		return "; the tenant's policy does not allow client secrets, and the cluster's service principal needs one; " + exempt +
			", or set azure.servicePrincipal to one that is exempt"
	case fault.Code == "CredentialInvalidLifetimeAsPerAppPolicy":
		return "; the tenant's policy limits client secrets to less than two years, which is Graph's default; " + exempt +
			", or create your own with `az ad app create --display-name NAME`, `az ad sp create --id CLIENT_ID` and " +
			"`az ad app credential reset --id CLIENT_ID --end-date YYYY-MM-DD`, and set azure.servicePrincipal"
	case fault.Code == internalError && request.Method != http.MethodGet && strings.Contains(strings.ToLower(path), "/openshiftclusters/"):
		return internalErrorAdvice(request.Context(), c, ID(path))
	default:
		return ""
	}
}

// graphPermission says what a denied request needs. Graph itself says only that the privileges are insufficient.
func graphPermission(c *Client, request *http.Request) string {
	_, rest, existing := strings.Cut(request.URL.Path, "/applications/")
	switch {
	case request.Method == http.MethodGet:
		return "to read applications and service principals, a service principal or managed identity needs the Microsoft Graph " +
			"permission Application.Read.All or Application.ReadWrite.OwnedBy, and a guest user needs the Entra role Directory Readers"
	case !existing:
		return "to register an application, a service principal or managed identity needs the Microsoft Graph permission " +
			"Application.ReadWrite.OwnedBy, and a user may need the Entra role Application Developer; " +
			"or set azure.servicePrincipal to an existing one"
	}
	id, _, _ := strings.Cut(rest, "/")
	// If there is no token, the user fills in the placeholder.
	caller, _ := c.tokens.claims(request.Context(), c.Graph)
	return "only the application's owners may change it, so ask one of them or an Entra administrator to run `az ad app owner add --id " +
		id + " --owner-object-id " + cmp.Or(caller.Object, "YOUR_OBJECT_ID") + "`"
}

// internalErrorAdvice explains the code that ARO returns for any unclassified failure, including the loss of its own service principal.
func internalErrorAdvice(ctx context.Context, c *Client, cluster ID) string {
	provider, err := ExistingPrincipal{c}.Observe(ctx, directoryOp{}, PrincipalIn{ProviderClientID})
	if err == nil && provider.Status == provision.Absent {
		return "; ARO's own service principal is missing from the tenant, so " + RegisterAgain
	}
	return "; look for the cause with `az monitor activity-log list --resource-group '" + cluster.GroupName() + "' --status Failed`, " +
		"and likewise in the managed resource group; if neither shows one, open an Azure support request"
}
