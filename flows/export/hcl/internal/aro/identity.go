package aro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// identity is the cluster's own service principal.
type identity struct {
	principal *tf.Block
	// secret is left out if only the cluster has it.
	secret tf.Expr
}

// scope is a resource that ARO must be able to use.
type scope struct {
	name, role string
	id         azure.ID
	ref        tf.Expr
	// each is a set of ids, if the scope stands for several.
	each     tf.Expr
	borrowed bool
}

func (w *writer) identityFile() *tf.File { return w.m.File("identity.tf") }

func (w *writer) identity() identity {
	file := w.identityFile()
	if id := w.Spec.Azure.ServicePrincipal.ClientID; id != "" {
		if w.exists {
			w.m.Note("azure.servicePrincipal.clientSecret: Azure never shows it, so the first apply sends the cluster the variable client_secret, in place.")
		}
		return identity{file.Data("azuread_service_principal", "cluster").Set("client_id", tf.String(id)),
			w.m.Variable(tf.Variable{Name: "client_secret", Description: "The secret of the cluster's service principal.", Sensitive: true})}
	}
	var owners tf.Expr
	if !w.exists {
		// Without this, azuread takes the caller off the list, and with that its right to add the secret.
		owners = tf.List(file.Data("azuread_client_config", "current").Ref("object_id"))
	}
	app := w.asImported(file.Resource("azuread_application", "cluster"), "owners").
		Import(w.exists, "/applications/"+export.Find(w.Subject, azure.Application{}, nil).Out.ID).
		Set("display_name", tf.String("shiftwiz-"+strings.ToLower(spec.AzurePrefix(w.Spec.Name)))).Set("owners", owners)
	principal := w.asImported(file.Resource("azuread_service_principal", "cluster"), "owners").
		Import(w.exists, "/servicePrincipals/"+export.Find(w.Subject, azure.Principal{}, nil).Out.ID).
		Set("client_id", app.Ref("client_id")).Set("owners", owners)
	if w.exists {
		w.m.Note(fmt.Sprintf("azure.servicePrincipal: the secret that shiftwiz made cannot be imported, so the cluster keeps it and the module sends none. "+
			"It lasts two years; renew it with: az aro update --refresh-credentials --resource-group '%s' --name %s",
			w.Spec.Azure.ResourceGroup, spec.ShellWord(w.Spec.Name)))
		return identity{principal: principal}
	}
	password := file.Resource("azuread_application_password", "cluster").Set("application_id", app.Ref("id")).
		Comment("It lasts two years. To renew it, apply with -replace=azuread_application_password.cluster")
	return identity{principal, password.Ref("value")}
}

func (w *writer) providerPrincipal() *tf.Block {
	file := w.identityFile()
	var registered *tf.Block
	if !w.exists {
		registered = file.Data("azurerm_client_config", "current").Comment("It is read once azurerm has registered ARO, which makes the principal below.")
	}
	return file.Data("azuread_service_principal", "aro").Comment("ARO's resource provider, which has this id in every cloud.").
		Set("client_id", tf.String(azure.ProviderClientID)).After(registered)
}

func (w *writer) roles(own *tf.Block) {
	provider := w.providerPrincipal()
	if w.exists {
		w.importRoles(provider, own)
		return
	}
	for _, at := range w.scopes {
		w.grant("aro", provider, at)
		w.grant("cluster", own, at)
	}
	if slices.ContainsFunc(w.scopes, func(at scope) bool { return at.borrowed }) {
		w.m.Note("azure: the module grants roles on resources that exist. Azure refuses one that is there already, as another cluster's may be; remove that block from identity.tf.")
	}
}

// importRoles goes by the journal, which also has what was attached to existing subnets.
func (w *writer) importRoles(provider, own *tf.Block) {
	for _, stored := range export.All(w.Subject, azure.Assignment{}) {
		in, who, principal := stored.In, "cluster", own
		if in.Shared {
			who, principal = "aro", provider
		}
		if !stored.Own {
			w.m.Note(fmt.Sprintf("azure: the role of the principal %s on %s was granted by someone else, and is left out. The cluster needs it until it is deleted.", who, in.Scope.Name()))
			continue
		}
		// Azure may give the scope back in another letter case, which would replace the assignment.
		w.grant(who, principal, w.scopeOf(in)).Ignore("scope").
			Import(true, string(in.Scope.Resource("Microsoft.Authorization/roleAssignments", stored.Out.Name)))
	}
}

func (w *writer) scopeOf(in azure.AssignmentIn) scope {
	if i := slices.IndexFunc(w.scopes, func(at scope) bool { return at.id.Is(in.Scope) }); i >= 0 {
		return w.scopes[i]
	}
	name := in.Scope.Name()
	at := scope{name: name, id: in.Scope, role: in.Role, borrowed: true,
		ref: w.networkFile().Local(name+"_id", tf.String(in.Scope))}
	w.scopes = append(w.scopes, at)
	return at
}

func (w *writer) grant(who string, principal *tf.Block, at scope) *tf.Block {
	role := map[string]string{azure.NetworkContributor: "Network Contributor", azure.Reader: "Reader"}[at.role]
	// With the type given, Azure does not look for a principal that it may not have heard of yet.
	b := w.identityFile().Resource("azurerm_role_assignment", who+"_"+at.name).Set("for_each", at.each).Set("scope", at.ref).
		Set("role_definition_name", tf.String(role)).Set("principal_id", principal.Ref("object_id")).Set("principal_type", `"ServicePrincipal"`)
	if who == "aro" && at.borrowed {
		b.Shared(w.exists, "Any other ARO cluster that uses this resource needs the role too.")
	}
	w.before = append(w.before, b)
	return b
}
