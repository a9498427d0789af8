package azure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/authorization/armauthorization/v2"
	"github.com/google/uuid"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The built-in roles that ARO's principals need.
const (
	NetworkContributor = "4d97b98b-1d4f-4787-a291-c67834d212e7"
	Reader             = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
)

// Assignment grants a role. It has no tags, so its name is derived from the run's id, or another team puts the run's OwnerMark in its
// description. An equivalent assignment that has neither, or that is inherited from a higher scope, is someone else's.
type Assignment struct {
	*Client
	UsedBy UsedBy
}

// AssignmentIn says which principal gets which role at which scope.
type AssignmentIn struct {
	Scope     ID     `json:"scope"`
	Role      string `json:"role"`
	Principal string `json:"principal"`
	// Shared means that the principal serves other clusters too.
	Shared bool `json:"shared,omitzero"`
}

// Fixed omits the principal, which changes if its application has to be created again.
func (in AssignmentIn) Fixed() AssignmentIn {
	in.Scope, in.Principal = in.Scope.folded(), ""
	return in
}

// AssignmentOut names the assignment that grants the role.
type AssignmentOut struct {
	Name string `json:"name"`
}

type (
	assignmentOp   = provision.Op[AssignmentOut]
	assignmentSeen = provision.Observation[AssignmentOut]
)

func (Assignment) Name() string { return "azure.assignment" }

func (Assignment) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, UniqueID: true}
}

func assignmentsAPI(c *Client, scope ID) *armauthorization.RoleAssignmentsClient {
	return sdk(c, scope, armauthorization.NewRoleAssignmentsClient)
}

func assignmentName(op assignmentOp, in AssignmentIn, principal string) string {
	_, run := op.OwnerTag()
	seed := strings.ToLower(strings.Join([]string{run, string(in.Scope), principal, in.Role}, " "))
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(seed)).String()
}

func ourAssignment(name string) assignmentSeen {
	return assignmentSeen{Status: provision.Ready, Owner: provision.Us, Out: AssignmentOut{name}, CloudID: name}
}

// grants lists the assignments at a scope, including inherited ones.
func grants(ctx context.Context, c *Client, scope ID) ([]armauthorization.RoleAssignment, error) {
	return listGrants(ctx, c, scope, "atScope()")
}

// listGrants takes a filter that is already escaped, because the SDK does not escape it.
func listGrants(ctx context.Context, c *Client, scope ID, filter string) ([]armauthorization.RoleAssignment, error) {
	return pages(ctx, assignmentsAPI(c, scope).NewListForScopePager(string(scope[1:]),
		&armauthorization.RoleAssignmentsClientListForScopeOptions{Filter: &filter}),
		func(page armauthorization.RoleAssignmentsClientListForScopeResponse) []*armauthorization.RoleAssignment {
			return page.Value
		})
}

// ProviderHasRole reports whether ARO's own service principal has any role at the scope.
func (c *Client) ProviderHasRole(ctx context.Context, scope ID) (bool, error) {
	provider, err := ExistingPrincipal{c}.Observe(ctx, directoryOp{}, PrincipalIn{ProviderClientID})
	if err != nil {
		return false, err
	}
	return hasRole(ctx, c, scope, provider.Out.ID)
}

func hasRole(ctx context.Context, c *Client, scope ID, principal string) (bool, error) {
	all, err := grants(ctx, c, scope)
	return slices.ContainsFunc(all, func(grant armauthorization.RoleAssignment) bool {
		return strings.EqualFold(val(val(grant.Properties).PrincipalID), principal)
	}), err
}

func (k Assignment) Observe(ctx context.Context, op assignmentOp, in AssignmentIn) (assignmentSeen, error) {
	all, err := grants(ctx, k.Client, in.Scope)
	_, runID := op.OwnerTag()
	var seen assignmentSeen
	for _, grant := range all {
		name, p := strings.ToLower(val(grant.Name)), val(grant.Properties)
		principal := val(p.PrincipalID)
		suffices := strings.EqualFold(ID(val(p.RoleDefinitionID)).Name(), in.Role) && val(p.Condition) == ""
		ours := name == assignmentName(op, in, principal) && (suffices || !op.Unaccepted() || op.Removing) ||
			describedFor(p) == runID && in.Scope.Is(ID(val(p.Scope))) && (suffices || name == val(op.Known).Name)
		switch serves := strings.EqualFold(principal, in.Principal); {
		case ours && (serves || op.Known != nil && name == op.Known.Name):
			if seen = ourAssignment(name); !serves {
				seen.Status, seen.Detail = provision.Drifted, "is for a deleted principal"
				seen.Fields = []provision.Field{{Path: "principal", From: principal, To: in.Principal}}
			}
			return seen, nil
		case serves && suffices:
			// An assignment cannot be tagged afterwards, so one that a team creates in its own way is used and kept like any other.
			seen = assignmentSeen{Status: provision.Ready, Owner: provision.Other, Out: AssignmentOut{name}, CloudID: name,
				TaggedFor: cmp.Or(describedFor(p), "someone else")}
		}
	}
	if err == nil && seen.Status == provision.Absent && op.Unaccepted() && !op.Removing {
		seen.Fields, err = k.nearMisses(ctx, in)
	}
	if op.Known != nil && seen.Owner != provision.Us {
		// Listings lag behind writes, and an assignment that is mistaken for deleted would be left behind permanently.
		grant, err := assignmentsAPI(k.Client, in.Scope).Get(ctx, string(in.Scope[1:]), op.Known.Name, nil)
		switch p := val(grant.Properties); {
		case err == nil && op.Known.Name == assignmentName(op, in, in.Principal),
			err == nil && describedFor(p) == runID && strings.EqualFold(val(p.PrincipalID), in.Principal):
			return ourAssignment(op.Known.Name), nil
		case err != nil && !provision.Is(err, provision.Missing):
			return seen, err
		}
	}
	return seen, err
}

func (k Assignment) Create(ctx context.Context, op assignmentOp, in AssignmentIn) (assignmentSeen, error) {
	name := assignmentName(op, in, in.Principal)
	role := SubscriptionID(in.Scope.subscription()).Resource("Microsoft.Authorization/roleDefinitions", in.Role)
	_, err := assignmentsAPI(k.Client, in.Scope).Create(ctx, string(in.Scope[1:]), name, armauthorization.RoleAssignmentCreateParameters{
		Properties: &armauthorization.RoleAssignmentProperties{PrincipalID: &in.Principal, RoleDefinitionID: optional(role),
			// If the type is given, Azure does not look up a principal that may not have replicated yet.
			PrincipalType: new(armauthorization.PrincipalTypeServicePrincipal)}}, nil)
	return ourAssignment(name), err
}

// Update deletes the assignment, because its principal cannot change. The engine then creates the new one.
func (k Assignment) Update(ctx context.Context, op assignmentOp, in AssignmentIn) error {
	_, err := assignmentsAPI(k.Client, in.Scope).Delete(ctx, string(in.Scope[1:]), op.Known.Name, nil)
	return err
}

func (k Assignment) Delete(ctx context.Context, op assignmentOp, in AssignmentIn) (bool, error) {
	if err := k.CheckUnused(ctx, op, in); err != nil {
		return false, err
	}
	return true, k.Update(ctx, op, in)
}
