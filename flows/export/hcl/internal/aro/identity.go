package aro

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

const identityFile = "identity.tf"

// identity is the cluster's own service principal. Its secret is empty if only the cluster has it.
type identity struct {
	principal *tf.Block
	secret    tf.Expr
}

// scope is a resource that ARO must be able to use.
type scope struct {
	name, role string
	id         azure.ID
	// each is a set of ids, if the scope stands for several resources.
	ref, each tf.Expr
	foreign   bool
}

func (w *writer) identity() identity {
	file := w.File(identityFile)
	if given := w.Spec.Azure.ServicePrincipal; given.ClientID != "" {
		if w.Importing {
			w.Note("azure.servicePrincipal.clientSecret: Azure never returns the secret, so the first apply updates the cluster " +
				"in place with client_secret.")
		}
		return identity{file.Data("azuread_service_principal", "cluster").Text("client_id", given.ClientID),
			w.Secret("client_secret", "The secret of the cluster's service principal.", given.ClientSecret)}
	}
	var owners tf.Expr
	if w.IsNew() {
		// Without this, azuread removes the caller from the owners, and the caller then cannot add the secret.
		owners = tf.List(file.Data("azuread_client_config", "current").Ref("object_id"))
	}
	app := file.Resource("azuread_application", "cluster").Import("/applications/"+export.Find(w.Subject, azure.Application{}, nil).Out.ID).
		Text("display_name", "shiftwiz-"+strings.ToLower(spec.AzurePrefix(w.Spec.Name))).Set("owners", owners).IgnoreImported("owners")
	principal := file.Resource("azuread_service_principal", "cluster").Set("client_id", app.Ref("client_id")).Set("owners", owners).
		IgnoreImported("owners").Import("/servicePrincipals/" + export.Find(w.Subject, azure.Principal{}, nil).Out.ID)
	if w.Importing {
		w.Note("azure.servicePrincipal: the secret that shiftwiz created cannot be imported, so the cluster keeps it and the module "+
			"sends none. It is valid for two years. To renew it, run: az aro update --refresh-credentials --resource-group '%s' --name %s",
			w.Spec.Azure.ResourceGroup, spec.ShellWord(w.Spec.Name))
		return identity{principal: principal}
	}
	password := file.Resource("azuread_application_password", "cluster").Set("application_id", app.Ref("id")).
		Comment("The secret is valid for two years. To renew it, apply with -replace=azuread_application_password.cluster")
	return identity{principal, password.Ref("value")}
}

func (w *writer) roles(own *tf.Block) {
	var registered *tf.Block
	if w.IsNew() {
		registered = w.File(identityFile).Data("azurerm_client_config", "current").
			Comment("Terraform reads this after azurerm has registered ARO, which creates the principal below.")
	}
	provider := w.File(identityFile).Data("azuread_service_principal", "aro").Text("client_id", azure.ProviderClientID).
		Comment("ARO's resource provider, which has this id in every cloud.").After(registered)
	if w.Importing {
		w.importRoles(provider, own)
		return
	}
	for _, at := range w.scopes {
		w.grant("aro", provider, at)
		w.grant("cluster", own, at)
		if at.foreign {
			w.Note("azure: the module grants roles on existing resources. Azure refuses an assignment that already exists, " +
				"such as another cluster's. In that case, remove its block from identity.tf.")
		}
	}
}

// importRoles uses the journal, which also has the roles on resources that were attached to existing subnets.
func (w *writer) importRoles(provider, own *tf.Block) {
	for _, stored := range export.All(w.Subject, azure.Assignment{}) {
		in, who, principal := stored.In, "cluster", own
		if in.Shared {
			who, principal = "aro", provider
		}
		if !stored.Own {
			w.Note("azure: the role of the principal %s on %s was granted by someone else, so it is omitted. "+
				"Keep the role until the cluster is deleted.", who, in.Scope.Name())
			continue
		}
		// Azure may return the scope in another letter case, which would replace the assignment.
		w.grant(who, principal, w.scopeOf(in)).Ignore("scope").
			Import(string(in.Scope.Resource("Microsoft.Authorization/roleAssignments", stored.Out.Name)))
	}
}

func (w *writer) scopeOf(in azure.AssignmentIn) scope {
	if i := slices.IndexFunc(w.scopes, func(at scope) bool { return at.id.Is(in.Scope) }); i >= 0 {
		return w.scopes[i]
	}
	name := in.Scope.Name()
	at := scope{name: name, id: in.Scope, role: in.Role, foreign: true, ref: w.File(networkFile).Local(name+"_id", tf.String(in.Scope))}
	w.scopes = append(w.scopes, at)
	return at
}

func (w *writer) grant(who string, principal *tf.Block, at scope) *tf.Block {
	// With principal_type set, Azure does not look up a new principal that may not have replicated yet.
	b := w.File(identityFile).Resource("azurerm_role_assignment", who+"_"+at.name).Set("for_each", at.each).Set("scope", at.ref).
		Text("role_definition_name", azure.RoleName(at.role)).Set("principal_id", principal.Ref("object_id")).
		Text("principal_type", "ServicePrincipal")
	if who == "aro" && at.foreign {
		b.Shared("Other ARO clusters that use this resource need the role too.")
	}
	w.prerequisites = append(w.prerequisites, b)
	return b
}
