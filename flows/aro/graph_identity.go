package aro

import (
	"errors"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

type principalRef = provision.Ref[azure.DirectoryObject]

// identity is the cluster's own service principal.
type identity struct {
	// label stands for it in the ids of its role assignments. Another principal gets other
	// nodes, so that it has its roles before the cluster moves to it, and the old one until then.
	label string
	// principal is zero for one that has its roles from someone else.
	principal      principalRef
	clientID, mark func(*provision.Needs) string
	secret         func(mark string) (state.Secret, error)
}

const principalPart, secretPart = "service-principal", "client-secret"

func applicationName(run string) string {
	return azure.ApplicationPrefix + strings.ToLower(spec.AzurePrefix(run))
}

func applicationNode(name string) provision.Node {
	return provision.Node{ID: "application/" + name, Group: identityGroup}
}

func applicationPart(part, name string) provision.Node {
	return provision.Node{ID: part + "/" + name, Group: identityGroup, Use: provision.Share, PartOf: applicationNode(name).ID}
}

// providerPrincipal is looked up, and never made or deleted. Registering the provider makes it.
// An imported cluster has granted it what it needs.
func (b *builder) providerPrincipal() principalRef {
	if b.Imported() {
		return principalRef{}
	}
	node := provision.Node{ID: "service-principal/aro-provider", Group: providersGroup, Use: provision.MustExist, Fix: azure.RegisterAgain}
	return provision.Add(b.g, node, azure.ExistingPrincipal{Client: b.azure},
		provision.Given(azure.PrincipalIn{ClientID: azure.ProviderClientID}, providerNode(azure.AROProvider)))
}

func (b *builder) identity() identity {
	if id := b.spec.Azure.ServicePrincipal.ClientID; id != "" {
		node := provision.Node{ID: "service-principal/" + id, Group: identityGroup, Use: provision.MustExist,
			Key: "azure.servicePrincipal.clientID", Fix: "check the id, or make it with: az ad sp create --id " + id}
		own := identity{
			label:    id,
			clientID: func(*provision.Needs) string { return id },
			mark:     func(*provision.Needs) string { return b.clientSecret.mark },
			secret:   func(string) (state.Secret, error) { return present(b.clientSecret.text, nil) },
		}
		// The one that an imported cluster came with may have its rights in any way, and is left as it is.
		if !b.Imported() || id != b.storedIn.ClientID || b.Run.Nodes[node.ID].Live() {
			own.principal = provision.Add(b.g, node, azure.ExistingPrincipal{Client: b.azure}, provision.Given(azure.PrincipalIn{ClientID: id}))
		}
		return own
	}
	name := applicationName(b.spec.Name)
	app := provision.Add(b.g, applicationNode(name), azure.Application{Client: b.azure}, provision.Given(azure.ApplicationIn{DisplayName: name}))
	principal := provision.Add(b.g, applicationPart(principalPart, name), b.principalKind(), func(n *provision.Needs) azure.PrincipalIn {
		return azure.PrincipalIn{ClientID: app.Get(n).ClientID}
	})
	kind := b.passwordKind(b.stored.SecretMark == "")
	password := provision.Add(b.g, applicationPart(secretPart, name), kind, func(n *provision.Needs) azure.PasswordIn {
		return azure.PasswordIn{Application: app.Get(n).ID}
	})
	return identity{label: "cluster", principal: principal,
		clientID: func(n *provision.Needs) string { return principal.Get(n).ClientID },
		mark:     func(n *provision.Needs) string { return password.Get(n).KeyID },
		secret:   func(keyID string) (state.Secret, error) { return present(kind.Text(keyID)) }}
}

func present(text state.Secret, err error) (state.Secret, error) {
	if err == nil && text.Reveal() == "" {
		err = errors.New("the service principal's secret has to be sent again, and is not at hand")
	}
	return text, err
}

func (b *builder) assignments(label string, principal principalRef, shared bool) {
	if principal.ID == "" {
		return
	}
	for _, at := range b.scopes {
		node := provision.Node{ID: "role/" + label + "/" + at.node, Group: rolesGroup, Use: provision.Share}
		provision.Add(b.g, node, b.assignmentKind(), func(n *provision.Needs) azure.AssignmentIn {
			n.After(at.node, providerNode("Microsoft.Authorization"))
			return azure.AssignmentIn{Scope: at.id, Role: at.role, Principal: principal.Get(n).ID, Shared: shared}
		})
		b.needs(node.ID, at.id, "Microsoft.Authorization/roleAssignments/write")
	}
}
