package aro

import (
	"context"
	"fmt"
	"maps"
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
		var needed []right
		granted := map[azure.ID]func() (grant, error){}
		for _, change := range plan.Changes {
			if change.Action != provision.Delete {
				needed = append(needed, f.rights[change.Resource]...)
			}
		}
		for _, r := range needed {
			if granted[r.scope] == nil {
				granted[r.scope] = about(ctx, r.scope, f.granted)
			}
		}
		lacking := map[azure.ID][]string{}
		for _, r := range needed {
			g, err := granted[r.scope]()
			if err != nil {
				check.Warn("could not read your permissions: " + err.Error())
				return check
			}
			if !g.Allow(r.action) && !slices.Contains(lacking[g.scope], r.action) {
				lacking[g.scope] = append(lacking[g.scope], r.action)
			}
		}
		for _, scope := range slices.Sorted(maps.Keys(lacking)) {
			check.Problems.Add("", fmt.Sprintf("you lack %s on %s", strings.Join(lacking[scope], ", "), scope),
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
