package identity

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// The groups of the service principal's nodes and of the role assignments.
const (
	Group      = "Service principal"
	RolesGroup = "Role assignments"
)

const principalPart, secretPart = "service-principal", "client-secret"

// Grantee is a service principal that is assigned roles. The zero Grantee is assigned none.
type Grantee struct {
	// label is part of the node ids of its role assignments. A different principal gets different nodes, so that it has its roles
	// before the cluster switches to it, and the old principal keeps its roles until then.
	label string
	ref   provision.Ref[azure.DirectoryObject]
	// shared means that the principal serves other clusters too.
	shared bool
}

// Principal is the cluster's service principal.
type Principal struct {
	Grantee
	// Inputs returns the client id and the mark of the client secret.
	Inputs func(*provision.Needs) (clientID, mark string)
	// Secret returns the client secret that has the mark.
	Secret func(mark string) (state.Secret, error)
	// SecretKnown is false if the spec's own secret could be read, because it may be newer than the cluster's.
	// It is also false if a new secret is to be created.
	SecretKnown bool
}

func applicationName(run string) string {
	return azure.ApplicationPrefix + strings.ToLower(spec.AzurePrefix(run))
}

func applicationNode(name string) provision.Node {
	return provision.Node{ID: "application/" + name, Group: Group}
}

func applicationPart(part, name string) provision.Node {
	return provision.Node{ID: part + "/" + name, Group: Group, Use: provision.Share, PartOf: applicationNode(name).ID}
}

// AddProvider adds ARO's own service principal, which is only looked up: registering the resource provider creates it.
// For an imported cluster it adds nothing, because that principal already has its roles.
func AddProvider(g subscription.Graph, s subscription.Session) Grantee {
	if s.Imported() {
		return Grantee{}
	}
	node := provision.Node{ID: "service-principal/aro-provider", Group: subscription.ProvidersGroup, Use: provision.MustExist,
		Fix: azure.RegisterAgain}
	in := provision.Given(azure.PrincipalIn{ClientID: azure.ProviderClientID}, subscription.ProviderNode(azure.AROProvider))
	return Grantee{"provider", provision.Add(g.Graph, node, azure.ExistingPrincipal{Client: s.Azure}, in), true}
}

// AddPrincipal adds the service principal that the spec names, or else a new application with its principal and secret.
func AddPrincipal(g subscription.Graph, s subscription.Session, secret Secret, stored StoredPrincipal) Principal {
	lookup := azure.ExistingPrincipal{Client: s.Azure}
	if id := s.Spec.Azure.ServicePrincipal.ClientID; id != "" {
		node := provision.Node{ID: "service-principal/" + id, Group: Group, Use: provision.MustExist,
			Key: "azure.servicePrincipal.clientID", Fix: "check the id, or create the service principal with: az ad sp create --id " + id}
		p := Principal{SecretKnown: secret.Text.Reveal() == "",
			Inputs: func(*provision.Needs) (string, string) { return id, secret.Mark },
			Secret: func(string) (state.Secret, error) { return required(secret.Text, nil) }}
		// The principal that an imported cluster came with may have its permissions in any form, so it is left unchanged.
		if !s.Imported() || id != stored.ClientID || s.Run.Nodes[node.ID].Live() {
			p.Grantee = Grantee{label: id, ref: provision.Add(g.Graph, node, lookup, provision.Given(azure.PrincipalIn{ClientID: id}))}
		}
		return p
	}

	name, passwords := applicationName(s.Spec.Name), PasswordKind(s)
	passwords.Needed, passwords.Received = stored.Mark == "", secret.Received
	node := applicationNode(name)
	node.Fix = "have the other team run apply.sh or apply the Terraform module, which creates a separate application"
	app := provision.Add(g.Graph, node, azure.Application{Client: s.Azure}, provision.Given(azure.ApplicationIn{DisplayName: name}))
	principal := provision.Add(g.Graph, applicationPart(principalPart, name), azure.Principal{ExistingPrincipal: lookup},
		func(n *provision.Needs) azure.PrincipalIn { return azure.PrincipalIn{ClientID: app.Get(n).ClientID} })
	password := provision.Add(g.Graph, applicationPart(secretPart, name), passwords,
		func(n *provision.Needs) azure.PasswordIn { return azure.PasswordIn{Application: app.Get(n).ID} })
	return Principal{Grantee: Grantee{label: "cluster", ref: principal}, SecretKnown: s.Run.Nodes[password.ID].Live(),
		Inputs: func(n *provision.Needs) (string, string) { return principal.Get(n).ClientID, password.Get(n).KeyID },
		Secret: func(keyID string) (state.Secret, error) { return required(passwords.Text(keyID)) }}
}

// PasswordKind returns the kind that stores client secrets in the run's folder.
func PasswordKind(s subscription.Session) azure.Password {
	return azure.Password{Client: s.Azure, Home: s.Home, Run: s.Spec.Name}
}

func required(text state.Secret, err error) (state.Secret, error) {
	if err == nil && text.Reveal() == "" {
		err = errors.New("the service principal's secret must be sent to ARO again, but shiftwiz cannot read it")
	}
	return text, err
}

// AddRoles assigns a principal its role at each scope.
func AddRoles(g subscription.Graph, kind azure.Assignment, to Grantee, scopes []subscription.RoleScope) {
	if to.ref.ID == "" {
		return
	}
	for _, scope := range scopes {
		node := provision.Node{ID: "role/" + to.label + "/" + scope.Node, Group: RolesGroup, Use: provision.Share}
		provision.Add(g.Graph, node, kind, func(n *provision.Needs) azure.AssignmentIn {
			n.After(scope.Node, subscription.ProviderNode("Microsoft.Authorization"))
			return azure.AssignmentIn{Scope: scope.ID, Role: scope.Role, Principal: to.ref.Get(n).ID, Shared: to.shared}
		})
		g.Require(node.ID, scope.ID, "Microsoft.Authorization/roleAssignments/write")
	}
}

// RolesUsedBy returns another cluster that uses the service principal of a run that is being destroyed, and so needs its roles.
func RolesUsedBy(s subscription.Session, clusterUsing func(clientIDs []string) (string, error)) (string, error) {
	run, err := s.Home.Read(s.Spec.Name)
	if err != nil || run.Operation != state.Destroy && !s.DryRun() {
		return "", err
	}
	var clientIDs []string
	for _, n := range run.LiveNodes() {
		if n.Group == Group && n.CloudID != "" {
			clientIDs = append(clientIDs, n.CloudID)
		}
	}
	return clusterUsing(clientIDs)
}

// Recover finds the run's application. If the application has one secret, that is assumed to be the cluster's. If it has several,
// Azure cannot tell which one the cluster has, so the next apply sends a new secret and deletes the others.
func Recover(ctx context.Context, check *flows.Check, s subscription.Session, hasCluster bool) []state.Node {
	if s.Typed.Azure.ServicePrincipal.ClientID != "" {
		return nil
	}
	apps, err := provision.Read(ctx, s.Azure.LiveApplications)
	at := slices.IndexFunc(apps, func(app azure.LiveApplication) bool { return app.Tags[provision.OwnerKey] == s.RunID })
	if check.Fail("list the applications", err) || at < 0 {
		return nil
	}
	app, name := apps[at], applicationName(s.Typed.Name)
	hints := []state.Node{provision.Hint(applicationNode(name), state.Done, s.RunID,
		azure.Application{}, azure.ApplicationIn{DisplayName: name}, app.DirectoryObject, app.ClientID)}
	secretNode := applicationPart(secretPart, name)
	if !hasCluster || s.Run.Nodes[secretNode.ID].Live() {
		return hints
	}
	for _, keyID := range app.Secrets {
		node := secretNode
		if len(app.Secrets) > 1 {
			node.ID += "/" + keyID
		}
		hint := provision.Hint(node, state.Done, s.RunID,
			azure.Password{}, azure.PasswordIn{Application: app.ID}, azure.PasswordOut{KeyID: keyID}, "")
		// The generation ensures that the next secret gets an unused label.
		hint.Generation = app.Created
		hints = append(hints, hint)
	}
	if len(app.Secrets) != 1 {
		hints = append(hints, state.Node{ID: secretNode.ID, Stage: state.Gone, Generation: app.Created})
	}
	return hints
}
