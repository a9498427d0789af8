package azure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/authorization/armauthorization/v2"

	"github.com/shiftwiz/shiftwiz/provision"
)

// This file has what applications and role assignments need when another team writes them.

// OwnerMark proves that a run owns a resource that another team has created. It is one of an application's tags, and a word of a
// role assignment's description.
func OwnerMark(runID string) string { return provision.OwnerKey + "=" + runID }

// markedFor returns the id of the run that has its OwnerMark among the words, or "".
func markedFor(words []string) string {
	for _, word := range words {
		if runID, ok := strings.CutPrefix(word, OwnerMark("")); ok {
			return runID
		}
	}
	return ""
}

// Brief returns the unique name that Create would give the application.
func (Application) Brief(_ context.Context, op directoryOp, _ ApplicationIn) (map[string]string, error) {
	return map[string]string{nameValue: uniqueName(op)}, nil
}

// findRequested finds an application by its display name and its tag, because Terraform cannot set a unique name.
func (k Application) findRequested(ctx context.Context, op directoryOp, in ApplicationIn) (seen directorySeen, err error) {
	_, runID := op.OwnerTag()
	apps, err := list[application](ctx, k.graphURL("/applications?"+filter("displayName", in.DisplayName)))
	for _, app := range apps {
		switch owner := markedFor(app.Tags); {
		case owner == runID && seen.Owner == provision.Us:
			return seen, &provision.Refusal{Reason: "exists twice, with the client ids " + seen.CloudID + " and " + app.ClientID,
				Fix: "ask the other team to delete one of them"}
		case owner == runID:
			seen = directorySeen{Status: provision.Ready, Owner: provision.Us, Out: app.DirectoryObject, CloudID: app.ClientID}
		case owner == "" && seen.Owner != provision.Us && !op.Removing:
			// The team may have left the tag out.
			seen = directorySeen{Status: provision.Ready, Owner: provision.Other, Out: app.DirectoryObject, CloudID: app.ClientID}
		}
	}
	return seen, err
}

// CheckUnused keeps the role of a principal that serves other clusters, while one of them or another run uses the scope.
func (k Assignment) CheckUnused(ctx context.Context, _ assignmentOp, in AssignmentIn) error {
	if !in.Shared {
		return nil
	}
	return k.UsedBy.unused(ctx, in.Scope)
}

// RoleName returns the name of a built-in role that ARO needs, or else the role's id.
func RoleName(id string) string {
	return cmp.Or(map[string]string{NetworkContributor: "Network Contributor", Reader: "Reader"}[strings.ToLower(id)], id)
}

// describedFor returns the id of the run that an assignment's description names, or "".
func describedFor(p armauthorization.RoleAssignmentProperties) string {
	return markedFor(strings.Fields(val(p.Description)))
}

// nearMisses lists the principal's assignments that a team may have created instead of a missing one.
func (k Assignment) nearMisses(ctx context.Context, in AssignmentIn) (fields []provision.Field, err error) {
	// ARO's own principal has roles for other clusters throughout the subscription.
	within := in.Scope
	if !in.Shared {
		within = SubscriptionID(in.Scope.subscription())
	}
	all, err := listGrants(ctx, k.Client, within, strings.ReplaceAll(equals("principalId", in.Principal), " ", "%20"))
	if provision.Is(err, provision.Permanent) {
		// The caller may be allowed to read only the scope itself, and the missing assignment is reported anyway.
		return nil, nil
	}
	for _, grant := range all {
		p := val(grant.Properties)
		scope, role := ID(val(p.Scope)), ID(val(p.RoleDefinitionID)).Name()
		inside := strings.HasPrefix(scope.Key(), in.Scope.Key()+"/")
		switch sameRole := strings.EqualFold(role, in.Role); {
		case scope.Is(in.Scope) && !sameRole:
			fields = append(fields, provision.Field{Path: "role", From: RoleName(role), To: RoleName(in.Role)})
		case scope.Is(in.Scope) && val(p.Condition) != "":
			fields = append(fields, provision.Field{Path: "condition", From: "set"})
		case sameRole && (inside || !in.Shared && !scope.Is(in.Scope) && describedFor(p) == ""):
			fields = append(fields, provision.Field{Path: "scope", From: string(scope), To: string(in.Scope)})
		}
	}
	return slices.Compact(fields), err
}
