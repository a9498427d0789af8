package azure

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// SecretPolicy is the tenant's application management policy for client secrets. The zero policy allows any.
type SecretPolicy struct {
	// Banned is the restriction passwordAddition, and MaxLifetime the restriction passwordLifetime.
	Banned      bool
	MaxLifetime time.Duration
}

// check rejects a secret without stating the limit, as Graph does.
func (s SecretPolicy) check(p password) error {
	const policyID = "00000000-0000-4000-8000-0000000000ab"
	switch {
	case s.Banned:
		return invalid("CredentialTypeNotAllowedAsPerAppPolicy", "Credential type not allowed as per assigned policy '%s'.", policyID)
	case s.MaxLifetime > 0 && p.End.Sub(p.Start) > s.MaxLifetime:
		return invalid("CredentialInvalidLifetimeAsPerAppPolicy",
			"Credential lifetime exceeds the max value allowed as per assigned policy '%s'.", policyID)
	}
	return nil
}

// SetGraphPermissions replaces the caller's Graph permissions in both clouds. Existing tokens keep their permissions.
func (a *Clouds) SetGraphPermissions(names []string) error {
	for _, name := range names {
		if !slices.Contains([]string{manageAllApplications, manageOwnApplications, readAllApplications}, name) {
			return fmt.Errorf("the sandbox has no Graph permission %q", name)
		}
	}
	for _, w := range a.ByName {
		w.principalOf(ClientID).Roles = names
	}
	return nil
}

func insufficientPrivileges() error {
	return refuse(http.StatusForbidden, "Authorization_RequestDenied", "Insufficient privileges to complete the operation.")
}

func (c *call) holds(permission string) bool { return slices.Contains(c.caller.Roles, permission) }

// manages reports whether the caller may change an application.
func (c *call) manages(a *application) bool {
	return c.holds(manageAllApplications) || slices.Contains(a.Owners, c.caller.ObjectID)
}

// bindOwners adds the owners that a request names by their URLs.
func (c *call) bindOwners(a *application, links []string) error {
	for _, link := range links {
		id, found := strings.CutPrefix(link, c.environment().url(graphService)+"/v1.0/directoryObjects/")
		switch {
		case !found:
			return invalid(graphBadRequest, "Invalid URL format specified in @odata.bind for owners.")
		case c.Principals.get(id) == nil:
			return missingObject(id)
		}
		a.Owners = append(a.Owners, id)
	}
	return nil
}
