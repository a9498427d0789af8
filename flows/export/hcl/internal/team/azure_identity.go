package team

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/aro"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

var azureCloud = cloud{
	providers: func(m *module) { aro.AzureRM(m.Module, m.Spec.Azure.Cloud, tf.String(m.Run.Target.AzureSubscription)) },
	writers:   slices.Concat(identityWriters, vnetWriters),
}

var identityWriters = []writer{
	plain(azure.Application{}, func(r resource[azure.ApplicationIn, azure.DirectoryObject]) {
		b := inDirectory(r.node, r.declare("azuread_application", "/applications/"+r.Out.ID).Text("display_name", r.In.DisplayName))
		r.provides(b, "id", "id", r.Out.ID)
		r.provides(b, "client_id", "appId", r.Out.ClientID)
	}),
	plain(azure.Principal{}, func(r resource[azure.PrincipalIn, azure.DirectoryObject]) {
		b := r.declare("azuread_service_principal", "/servicePrincipals/"+r.Out.ID).Set("client_id", r.ref(r.In.ClientID))
		r.provides(inDirectory(r.node, b), "object_id", "id", r.Out.ID)
	}),
	plain(azure.Password{}, clientSecret),
	plain(azure.Assignment{}, assignment),
}

// inDirectory gives an application or a principal the run's tags, and an owner.
func inDirectory(n node, b *tf.Block) *tf.Block {
	caller := n.once("azuread", func() tf.Expr {
		file := n.File(dataFile)
		tenant := file.Data("azurerm_subscription", "this").Ref("tenant_id")
		aro.AzureAD(n.Module, n.Spec.Azure.Cloud).Set("tenant_id", tenant)
		return file.Data("azuread_client_config", "current").Ref("object_id")
	})
	var words []string
	for key, value := range n.ownerTags() {
		words = append(words, key+"="+value)
	}
	slices.Sort(words)
	// Without owners, azuread removes the caller from them, and the caller then cannot add a secret.
	return b.List("tags", words).Set("owners", tf.List(caller)).Ignore("owners")
}

// clientSecret manages a secret only until shiftwiz has received it. Terraform cannot import one, so it would create another if a
// script had created this one. Each secret has its own address, because a cluster uses the old one until it has the new one.
func clientSecret(r resource[azure.PasswordIn, azure.PasswordOut]) {
	application := cmp.Or(r.references[r.In.Application], tf.String("/applications/"+r.In.Application))
	for generation := range r.Generation + 1 {
		secret := r.node
		if secret.ID = fmt.Sprint(r.ID, "/", generation); generation < r.Generation || r.mode != managed || exists(r.Node) {
			secret.mode = forgotten
		}
		b := secret.declare("azuread_application_password", "").Set("application_id", application).
			Text("display_name", azure.ManualPasswordLabel(r.Node))
		if secret.mode == managed {
			r.SensitiveOutput("client_secret", "The secret with which the cluster signs in to Azure.", b.Ref("value"))
			r.Module.Note("After the apply, save the client secret with: (umask 077; terraform output -raw client_secret >client-secret). "+
				"Send that file securely to the owner of %s, who resumes with %s. "+
				"The state has the secret until the next export is applied.", r.Run.Name, azure.ClientSecretFlag)
		}
	}
	if r.mode == deleted && r.modes[r.PartOf] != deleted {
		r.Module.Note("Terraform cannot import a client secret. Delete it with: az ad app credential delete --id %s --key-id %s",
			r.In.Application, r.Out.KeyID)
	}
}

func assignment(r resource[azure.AssignmentIn, azure.AssignmentOut]) {
	// With principal_type set, Azure does not look up a new principal that may not have replicated yet.
	b := r.declare("azurerm_role_assignment", string(r.In.Scope.Resource("Microsoft.Authorization/roleAssignments", r.Out.Name))).
		Set("scope", r.armRef(r.In.Scope)).Text("role_definition_name", azure.RoleName(r.In.Role)).
		Set("principal_id", r.ref(r.In.Principal)).Text("principal_type", "ServicePrincipal").Text("description", azure.OwnerMark(r.Owner))
	// An assignment that shiftwiz created has no description, and Azure may return the scope in another letter case.
	// Either would replace the assignment under a running cluster.
	b.Ignore("scope", "description")
}
