package azure

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// ownerAssignment names the assignment that makes the caller Owner.
const ownerAssignment = "00000000-0000-4000-8000-0000000000ee"

var guid = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

type assignment struct {
	header
	Properties grant `json:"properties"`
}

type grant struct {
	RoleDefinitionID string    `json:"roleDefinitionId"`
	PrincipalID      string    `json:"principalId"`
	PrincipalType    string    `json:"principalType"`
	Scope            string    `json:"scope"`
	Description      *string   `json:"description"`
	CreatedOn        time.Time `json:"createdOn"`
	CreatedBy        string    `json:"createdBy"`
}

func (w *cloud) assign(name string, g grant) *assignment {
	g.RoleDefinitionID = w.subscription() + authorization + "/roleDefinitions/" + strings.ToLower(nameOf(g.RoleDefinitionID))
	g.PrincipalType = cmp.Or(g.PrincipalType, "ServicePrincipal")
	a := &assignment{header{ID: g.Scope + authorization + "/roleAssignments/" + name, Name: name,
		Type: authorizationProvider + "/roleAssignments"}, g}
	w.Assignments.put(a.ID, a)
	return a
}

func (c *call) checkScope() error {
	switch {
	case c.exists(c.scope):
		return nil
	case c.Groups.get(groupOf(c.scope)) == nil:
		return missingGroup(groupOf(c.scope))
	}
	return missing(topOf(c.scope))
}

func listAssignments(c *call) (wire.Reply, error) {
	if err := c.checkScope(); err != nil {
		return wire.Reply{}, err
	}
	filter := c.query.Get("$filter")
	field, principalID := equality(filter)
	if filter != "" && filter != "atScope()" && field != "principalId" {
		return wire.Reply{}, invalid("UnsupportedQuery",
			"The filter '%s' is not supported. Use atScope() or principalId eq '{value}'.", filter)
	}
	return page(c, slices.DeleteFunc(c.Assignments.all(), func(a *assignment) bool {
		p := a.Properties
		inherited, below := within(c.scope, p.Scope), within(p.Scope, c.scope) && filter != "atScope()"
		return !inherited && !below || field != "" && !strings.EqualFold(p.PrincipalID, principalID)
	}), pageSize)
}

func getAssignment(c *call) (wire.Reply, error) {
	if a := c.Assignments.get(c.id); a != nil {
		return ok(a)
	}
	return wire.Reply{}, cmp.Or(c.checkScope(),
		refuse(http.StatusNotFound, "RoleAssignmentNotFound", "The role assignment '%s' is not found.", nameOf(c.id)))
}

func putAssignment(c *call) (wire.Reply, error) {
	var in struct{ Properties grant }
	if err := cmp.Or(c.checkScope(), c.decode(&in)); err != nil {
		return wire.Reply{}, err
	}
	g, name := in.Properties, nameOf(c.id)
	role := strings.ToLower(nameOf(g.RoleDefinitionID))
	same := func(a *assignment) bool {
		p := a.Properties
		return strings.EqualFold(p.Scope, c.scope) && strings.EqualFold(p.PrincipalID, g.PrincipalID) && nameOf(p.RoleDefinitionID) == role
	}
	named := c.Assignments.find(func(a *assignment) bool { return strings.EqualFold(a.Name, name) })
	var err error
	switch p := c.Principals.get(g.PrincipalID); {
	case !guid.MatchString(name):
		err = invalid("InvalidRoleAssignmentId", "The role assignment ID '%s' is not valid. It must be a GUID.", name)
	case !guid.MatchString(g.PrincipalID):
		err = invalid("InvalidPrincipalId", "A valid principal ID must be provided for role assignment.")
	case !strings.Contains(strings.ToLower(g.RoleDefinitionID), strings.ToLower(authorization+"/roleDefinition")):
		err = invalid("InvalidRoleDefinitionId", "The role definition ID '%s' is not valid.", g.RoleDefinitionID)
	case builtInRole(role).Actions == nil:
		err = invalid("RoleDefinitionDoesNotExist", "The specified role definition with ID '%s' does not exist.", role)
	case g.PrincipalType == "" && (p == nil || !p.Propagated):
		err = invalid("PrincipalNotFound", "Principal %s does not exist in the directory %s.", g.PrincipalID, TenantID)
	case p != nil && g.PrincipalType != "" && g.PrincipalType != "ServicePrincipal":
		err = invalid("UnmatchedPrincipalType", "The principal '%s' has type ServicePrincipal, not %s.", g.PrincipalID, g.PrincipalType)
	case named != nil && !same(named):
		err = invalid("RoleAssignmentUpdateNotPermitted", "The principal, role and scope of a role assignment cannot be updated.")
	case named != nil:
		named.Properties.Description = g.Description
		return ok(named)
	case c.Assignments.find(same) != nil:
		err = refuse(http.StatusConflict, "RoleAssignmentExists", "The role assignment already exists.")
	}
	if err != nil {
		return wire.Reply{}, err
	}
	g.Scope, g.CreatedOn, g.CreatedBy = c.scope, c.Now, c.caller.ObjectID
	if blobRoles[role].DataActions != nil {
		c.NewDataRoles.put(name, new(c.Now))
	}
	return jsonReply(http.StatusCreated, c.assign(name, g)), nil
}

func deleteAssignment(c *call) (wire.Reply, error) {
	if a := c.Assignments.get(c.id); a != nil {
		c.Assignments.drop(c.id)
		return ok(a)
	}
	if err := c.checkScope(); err != nil {
		return wire.Reply{}, err
	}
	return noContent()
}
