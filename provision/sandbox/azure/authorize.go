package azure

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var apiVersion = regexp.MustCompile(`^\d{4}-\d\d-\d\d(-preview)?$`)

// authorizeARM runs the checks that Resource Manager runs before a provider sees a request.
func (c *call) authorizeARM() error {
	if err := c.authenticate(c.environment().audiences...); err != nil {
		return err
	}
	if c.route.operation == nil {
		return c.unknown()
	}
	provider, _, _ := strings.Cut(c.route.resourceType(), "/")
	switch version := c.query.Get("api-version"); {
	case version == "":
		return invalid("MissingApiVersionParameter", "The api-version query parameter is required for all requests.")
	case !apiVersion.MatchString(version):
		return invalid("InvalidApiVersionParameter", "The api-version '%s' is invalid.", version)
	case provider == aroProvider && version != aroVersion:
		return invalid("NoRegisteredProviderFound", "The sandbox serves %s only at api-version %s.", aroProvider, aroVersion)
	case len(c.names) == 0:
		return nil
	case !strings.EqualFold(c.names[0], c.environment().subscription):
		return refuse(http.StatusNotFound, "SubscriptionNotFound", "The subscription '%s' could not be found.", c.names[0])
	}
	// Any caller may list its own permissions, and poll an operation.
	open := slices.Contains([]string{"ListPermissions", "GetOperationStatus", "GetOperationResult"}, c.Action)
	if action := c.permission(); !open && !c.may(action, c.id) && !c.openToGroupRoles() {
		return refuse(http.StatusForbidden, "AuthorizationFailed",
			"The client '%s' with object id '%s' does not have authorization to perform action '%s' over scope '%s'.", c.caller.AppID,
			c.caller.ObjectID, action, c.id)
	}
	if c.Mutating && c.clouds.RequireMFA {
		return refuse(http.StatusUnauthorized, mfaRequired, "Resource '%s' was disallowed by Azure: you must authenticate through MFA.",
			nameOf(c.id))
	}
	if c.http.Method == put && slices.Contains(providers, provider) && !c.registered(provider) {
		return refuse(http.StatusConflict, "MissingSubscriptionRegistration",
			"The subscription is not registered to use namespace '%s'.", provider)
	}
	if !strings.HasPrefix(c.route.pattern, inGroup) {
		return nil
	}
	return c.checkResourceGroup()
}

func (c *call) checkResourceGroup() error {
	id := groupOf(c.id)
	g := c.Groups.get(id)
	switch {
	case g == nil && c.Action == "PutResourceGroup":
	case g == nil:
		return missingGroup(id)
	case c.Mutating && c.Clusters.get(g.ManagedBy) != nil:
		return refuse(http.StatusForbidden, "DenyAssignmentAuthorizationFailed",
			"A deny assignment protects resource group '%s', which a cluster manages.", g.Name)
	case c.Mutating && c.http.Method != del && c.running(id) != nil:
		return refuse(http.StatusConflict, "ResourceGroupBeingDeleted", "The resource group '%s' is being deleted.", g.Name)
	case strings.Count(c.id, "/") > 8 && c.http.Method != post && !c.exists(topOf(c.id)):
		if strings.Contains(strings.ToLower(c.route.pattern), "dnszones") {
			return refuse(http.StatusNotFound, "ParentResourceNotFound", "The parent resource '%s' was not found.", nameOf(topOf(c.id)))
		}
		return missing(topOf(c.id))
	}
	return nil
}

// join checks the caller's permission to use a resource that the body refers to.
func (c *call) join(resourceType, id string) error {
	if action := resourceType + "/join/action"; !c.may(action, id) {
		return refuse(http.StatusForbidden, "LinkedAuthorizationFailed",
			"The client '%s' does not have permission to perform action '%s' on the linked scope '%s'.", c.caller.AppID, action, id)
	}
	return nil
}

func (c *call) authorizeGraph() error {
	if err := c.authenticate(c.environment().url(graphService)); err != nil {
		return err
	}
	if len(c.caller.Roles) == 0 || c.Mutating && !c.holds(manageAllApplications) && !c.holds(manageOwnApplications) {
		return insufficientPrivileges()
	}
	return nil
}
