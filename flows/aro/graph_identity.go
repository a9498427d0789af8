package aro

import (
	"errors"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

type principalRef = provision.Ref[azure.DirectoryObject]

// identity is the cluster's own service principal.
type identity struct {
	// label stands for it in the ids of its role assignments. Another principal gets other
	// nodes, so that it has its roles before the cluster moves to it, and the old one until then.
	label     string
	principal principalRef
	mark      func(*provision.Needs) string
	secret    func(mark string) (state.Secret, error)
}

// providerPrincipal is looked up, and never made or deleted. Registering the provider makes it.
func (b *builder) providerPrincipal() principalRef {
	node := provision.Node{ID: "service-principal/aro-provider", Group: providersGroup, Use: provision.Borrow, Fix: azure.RegisterAgain}
	return provision.Add(b.g, node, azure.ExistingPrincipal{Client: b.azure},
		provision.Given(azure.PrincipalIn{ClientID: azure.ProviderClientID}, providerNode(azure.AROProvider)))
}

func (b *builder) identity() identity {
	if id := b.spec.Azure.ServicePrincipal.ClientID; id != "" {
		node := provision.Node{ID: "service-principal/" + id, Group: identityGroup, Use: provision.Borrow,
			Key: "azure.servicePrincipal.clientID", Fix: "check the id, or make it with: az ad sp create --id " + id}
		return identity{
			label:     id,
			principal: provision.Add(b.g, node, azure.ExistingPrincipal{Client: b.azure}, provision.Given(azure.PrincipalIn{ClientID: id})),
			mark:      func(*provision.Needs) string { return b.clientSecret.mark },
			secret:    func(string) (state.Secret, error) { return present(b.clientSecret.text, nil) },
		}
	}
	name := "shiftwiz-" + b.spec.Name
	app := provision.Add(b.g, provision.Node{ID: "application/" + name, Group: identityGroup},
		azure.Application{Client: b.azure}, provision.Given(azure.ApplicationIn{DisplayName: name}))
	part := func(kind string) provision.Node {
		return provision.Node{ID: kind + "/" + name, Group: identityGroup, Use: provision.Share, PartOf: app.ID}
	}
	principal := provision.Add(b.g, part("service-principal"), b.principalKind(), func(n *provision.Needs) azure.PrincipalIn {
		return azure.PrincipalIn{ClientID: app.Get(n).ClientID}
	})
	kind := b.passwordKind(b.stored.SecretMark == "")
	password := provision.Add(b.g, part("client-secret"), kind, func(n *provision.Needs) azure.PasswordIn {
		return azure.PasswordIn{Application: app.Get(n).ID}
	})
	return identity{label: "cluster", principal: principal,
		mark:   func(n *provision.Needs) string { return password.Get(n).KeyID },
		secret: func(keyID string) (state.Secret, error) { return present(kind.Text(keyID)) }}
}

func present(text state.Secret, err error) (state.Secret, error) {
	if err == nil && text.Reveal() == "" {
		err = errors.New("the service principal's secret has to be sent again, and is not at hand")
	}
	return text, err
}

func (b *builder) assignments(label string, principal principalRef, shared bool) {
	for _, at := range b.scopes {
		node := provision.Node{ID: "role/" + label + "/" + at.node, Group: rolesGroup, Use: provision.Share}
		provision.Add(b.g, node, b.assignmentKind(), func(n *provision.Needs) azure.AssignmentIn {
			n.After(at.node, providerNode("Microsoft.Authorization"))
			return azure.AssignmentIn{Scope: at.id, Role: at.role, Principal: principal.Get(n).ID, Shared: shared}
		})
		b.needs(node.ID, at.id, "Microsoft.Authorization/roleAssignments/write")
	}
}
