package azure

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const ownerRole = "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"

type permission struct {
	Actions     []string `json:"actions"`
	NotActions  []string `json:"notActions"`
	DataActions []string `json:"dataActions,omitempty"`
}

const readRoles = "Microsoft.Authorization/*/read"

// roles are the built-in roles that can be assigned, with only the actions that matter here.
var roles = map[string]permission{
	ownerRole: {Actions: []string{"*"}},
	// Contributor
	"b24988ac-6180-42a0-ab88-20f7382dd24c": {Actions: []string{"*"},
		NotActions: []string{"Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"}},
	// Reader
	"acdd72a7-3385-48ef-bd42-f606fba81ae7": {Actions: []string{"*/read"}},
	// User Access Administrator
	"18d7d88d-d35e-4fb5-a5c3-7773c20a72d9": {Actions: []string{"*/read", "Microsoft.Authorization/*"}},
	// Network Contributor
	"4d97b98b-1d4f-4787-a291-c67834d212e7": {Actions: []string{readRoles, "Microsoft.Network/*",
		"Microsoft.Resources/subscriptions/resourceGroups/read"}},
	// DNS Zone Contributor
	"befefa01-2a29-4197-83a8-272ff33ce314": {Actions: []string{readRoles, "Microsoft.Network/dnsZones/*"}},
	// Private DNS Zone Contributor
	"b12aa53e-6015-4669-85d0-8515ebb3ae7f": {Actions: []string{readRoles, "Microsoft.Network/privateDnsZones/*",
		"Microsoft.Network/virtualNetworks/join/action"}},
}

func (p permission) allows(action string) bool {
	fits := func(pattern string) bool { return wildcard(strings.ToLower(pattern), strings.ToLower(action)) }
	return slices.ContainsFunc(p.Actions, fits) && !slices.ContainsFunc(p.NotActions, fits)
}

func wildcard(pattern, text string) bool {
	prefix, rest, starred := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, prefix)
	if !found || !starred {
		return found && text == ""
	}
	for i := range len(text) + 1 {
		if wildcard(rest, text[i:]) {
			return true
		}
	}
	return false
}

// granted lists what a principal's assignments at and above a scope allow.
func (w *cloud) granted(principalID, scope string) []permission {
	var all []permission
	for _, a := range w.Assignments.all() {
		if p := a.Properties; strings.EqualFold(p.PrincipalID, principalID) && within(scope, p.Scope) {
			all = append(all, builtInRole(nameOf(p.RoleDefinitionID)))
		}
	}
	return all
}

func allowed(granted []permission, action string) bool {
	return slices.ContainsFunc(granted, func(p permission) bool { return p.allows(action) })
}

// permissions returns the permissions of the caller at a scope.
func (c *call) permissions(scope string) []permission {
	all := c.granted(c.caller.ObjectID, scope)
	for i := range all {
		all[i].NotActions = append([]string{}, all[i].NotActions...)
		if c.caller.AppID == ClientID {
			all[i].NotActions = append(all[i].NotActions, c.clouds.Denied...)
		}
	}
	return all
}

func (c *call) may(action, scope string) bool { return allowed(c.permissions(scope), action) }

func listPermissions(c *call) (wire.Reply, error) {
	if err := c.checkScope(); err != nil {
		return wire.Reply{}, err
	}
	return page(c, c.permissions(c.scope), pageSize)
}
