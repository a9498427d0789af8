package azure

import (
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

// dataRoleLag is how long the Blob service takes to notice a new assignment of a data role. Azure allows up to 10 minutes.
const dataRoleLag = 30 * time.Second

// blobRoles are the built-in roles that have data actions on blobs.
var blobRoles = map[string]permission{
	// Storage Blob Data Owner
	"b7e6dc6d-f1e8-4753-8033-0f276bb0955b": {Actions: []string{containerActions + "*"}, DataActions: []string{blobActions + "*"}},
	// Storage Blob Data Contributor
	"ba92f5b4-2d11-453d-a403-e96b0029c9fe": {
		Actions: []string{containerActions + "read", containerActions + "write", containerActions + "delete"},
		DataActions: []string{blobActions + "read", blobActions + "write", blobActions + "delete", blobActions + "add/action",
			blobActions + "move/action"}},
	// Storage Blob Data Reader
	"2a2b9908-6ea1-4ae2-8e65-a410df84e7d1": {Actions: []string{containerActions + "read"}, DataActions: []string{blobActions + "read"}},
}

func builtInRole(id string) permission {
	if role, found := blobRoles[id]; found {
		return role
	}
	return roles[id]
}

// settleDataRoles forgets the assignments that the Blob service has noticed.
func (w *cloud) settleDataRoles(now clock.Clock) (changed bool) {
	for name, created := range w.NewDataRoles {
		if now.Passed(*created, dataRoleLag) {
			delete(w.NewDataRoles, name)
			changed = true
		}
	}
	return changed
}

// mayUseStorage checks a request to the Blob service. Containers need actions, which Owner has. Blobs need data actions, which it lacks.
func (c *call) mayUseStorage(action, scope string) bool {
	return slices.ContainsFunc(c.Assignments.all(), func(a *assignment) bool {
		role, created := builtInRole(nameOf(a.Properties.RoleDefinitionID)), c.NewDataRoles.get(a.Name)
		if strings.HasPrefix(action, blobActions) {
			role = permission{Actions: role.DataActions}
		}
		if c.caller.AppID == ClientID {
			role.NotActions = slices.Concat(role.NotActions, c.clouds.Denied)
		}
		return strings.EqualFold(a.Properties.PrincipalID, c.caller.ObjectID) && within(scope, a.Properties.Scope) &&
			role.allows(action) && (created == nil || c.Passed(*created, dataRoleLag))
	})
}
