package azure

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Subscription is one that the caller can see.
type Subscription struct {
	GUID   string `json:"subscriptionId"`
	Name   string `json:"displayName"`
	Tenant string `json:"tenantId"`
	State  string `json:"state"`
}

// Subscriptions lists those that are not disabled.
func (c *Client) Subscriptions(ctx context.Context) ([]Subscription, error) {
	all, err := list[Subscription](ctx, c.arm, c.armURL("/subscriptions", "", "2022-12-01"))
	return slices.DeleteFunc(all, func(s Subscription) bool { return s.State == "Disabled" || s.State == "Deleted" }), err
}

// EncryptsAtHost reports whether the subscription has that feature registered.
func (c *Client) EncryptsAtHost(ctx context.Context, subscription ID) (bool, error) {
	feature, err := call[struct{ Properties struct{ State string } }](ctx, c.arm, http.MethodGet,
		c.armURL(subscription, "/providers/Microsoft.Features/providers/Microsoft.Compute/features/EncryptionAtHost", "2021-07-01"))
	if provision.Is(err, provision.Missing) {
		return false, nil
	}
	return feature.Properties.State == "Registered", err
}

// Permissions are the caller's roles at one scope.
type Permissions []struct{ Actions, NotActions []string }

// Permissions reads them. Deny assignments and conditions do not show.
func (c *Client) Permissions(ctx context.Context, scope ID) (Permissions, error) {
	return list[struct{ Actions, NotActions []string }](ctx, c.arm, c.armURL(scope, "/providers/Microsoft.Authorization/permissions", "2022-04-01"))
}

// Allow reports whether any one role has the action, and does not except it.
func (ps Permissions) Allow(action string) bool {
	covers := func(pattern string) bool {
		return regexp.MustCompile(`(?i)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`).MatchString(action)
	}
	for _, role := range ps {
		if slices.ContainsFunc(role.Actions, covers) && !slices.ContainsFunc(role.NotActions, covers) {
			return true
		}
	}
	return false
}
