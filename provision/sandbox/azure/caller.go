package azure

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// ConfineCaller makes the caller Owner of one resource group in the public cloud, and of nothing else there.
func (a *Clouds) ConfineCaller(groupName string) error {
	w := a.ByName[publicCloud]
	g := w.Groups.get(w.subscription() + "/resourceGroups/" + groupName)
	if g == nil {
		return fmt.Errorf("the sandbox has no resource group %q", groupName)
	}
	w.Assignments.drop(w.Assignments.find(func(a *assignment) bool { return a.Name == ownerAssignment }).ID)
	w.assign(ownerAssignment, grant{RoleDefinitionID: ownerRole, PrincipalID: w.environment().callerID, Scope: g.ID})
	return nil
}

// openToGroupRoles reports whether the call is allowed for a caller whose roles are all below the subscription. Such a
// caller can read a provider's registration, and list the resources in the scope of those roles.
func (c *call) openToGroupRoles() bool {
	open := []string{"GetProvider", "ListResourceGroups", "ListResources", "ListClusters", "ListVirtualNetworks", "ListZones",
		"ListPrivateZones", "ListStorageAccounts"}
	return slices.Contains(open, c.Action) && !strings.HasPrefix(c.route.pattern, inGroup) &&
		len(c.granted(c.caller.ObjectID, c.subscription())) == 0 &&
		c.Assignments.find(func(a *assignment) bool { return a.Properties.PrincipalID == c.caller.ObjectID }) != nil
}

// visible removes from a subscription's listing the resources on which the caller has no role.
func visible[T any](c *call, items []T) []T {
	if !c.openToGroupRoles() {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool {
		var h header
		_ = json.Unmarshal(encode(item), &h) // Each item is a resource.
		return !c.may(c.permission(), h.ID)
	})
}

const mfaRequired = "RequestDisallowedByAzure"

// challenge is how Resource Manager asks for a token that was issued after multifactor authentication.
func (q *Request) challenge() string {
	claims := base64.StdEncoding.EncodeToString([]byte(`{"access_token":{"acrs":{"essential":true,"values":["p1"]}}}`))
	return fmt.Sprintf(`Bearer realm="", authorization_uri="%s/common/oauth2/authorize", error="insufficient_claims", claims="%s"`,
		environments[q.cloudName].url(loginService), claims)
}
