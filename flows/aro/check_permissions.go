package aro

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// right is an action that the caller needs in order to make or change a node.
type right struct {
	scope  azure.ID
	action string
}

// permissionCheck asks only for what the plan would write, since what is borrowed needs no rights.
// Graph has no call that tells whether the caller may register an application.
func (f *preflight) permissionCheck(ctx context.Context) func(*provision.Plan) flows.Check {
	return func(plan *provision.Plan) flows.Check {
		check := flows.Check{Name: "Permissions"}
		var scopes []azure.ID
		actions := map[azure.ID][]string{}
		for _, change := range plan.Changes {
			for _, r := range f.rights[change.Resource] {
				if change.Action == provision.Delete || slices.Contains(actions[r.scope], r.action) {
					continue
				}
				if actions[r.scope] = append(actions[r.scope], r.action); len(actions[r.scope]) == 1 {
					scopes = append(scopes, r.scope)
				}
			}
		}
		granted := make([]func() (grant, error), len(scopes))
		for i, scope := range scopes {
			granted[i] = about(ctx, scope, f.granted)
		}
		var order []azure.ID
		lacking := map[azure.ID][]string{}
		for i, scope := range scopes {
			g, err := granted[i]()
			if err != nil {
				check.Warn("could not read your permissions: " + err.Error())
				return check
			}
			for _, action := range actions[scope] {
				if g.Allow(action) || slices.Contains(lacking[g.scope], action) {
					continue
				}
				if lacking[g.scope] = append(lacking[g.scope], action); len(lacking[g.scope]) == 1 {
					order = append(order, g.scope)
				}
			}
		}
		for _, scope := range order {
			check.Problems.Add("", provision.Printable(fmt.Sprintf("you lack %s on %s", strings.Join(lacking[scope], ", "), scope)),
				"ask for Owner there, or for Contributor and User Access Administrator")
		}
		return check
	}
}

// grant is what the caller may do at a scope that exists.
type grant struct {
	scope azure.ID
	azure.Permissions
}

// granted reads a scope, or the nearest one above it if it is yet to be made.
func (f *preflight) granted(ctx context.Context, scope azure.ID) (grant, error) {
	permissions, err := f.azure.Permissions(ctx, scope)
	if above := scope.Above(); above != "" && (provision.Is(err, provision.Missing) || provision.HasCode(err, "AuthorizationFailed")) {
		return f.granted(ctx, above)
	}
	return grant{scope, permissions}, err
}
