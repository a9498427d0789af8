package azure

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Subscription is a subscription that the caller can see.
type Subscription struct {
	GUID   string `json:"subscriptionId"`
	Name   string `json:"displayName"`
	Tenant string `json:"tenantId"`
	State  string `json:"state"`
}

// Subscriptions lists the caller's subscriptions, except disabled and deleted ones.
func (c *Client) Subscriptions(ctx context.Context) ([]Subscription, error) {
	all, err := list[Subscription](ctx, c.armURL("/subscriptions", "", "2022-12-01"))
	return slices.DeleteFunc(all, func(s Subscription) bool { return s.State == "Disabled" || s.State == "Deleted" }), err
}

// EncryptsAtHost reports whether the subscription has registered the EncryptionAtHost feature.
func (c *Client) EncryptsAtHost(ctx context.Context, subscription ID) (bool, error) {
	feature, err := get[struct{ Properties struct{ State string } }](ctx,
		c.armURL(subscription, "/providers/Microsoft.Features/providers/Microsoft.Compute/features/EncryptionAtHost", "2021-07-01"))
	if provision.Is(err, provision.Missing) {
		return false, nil
	}
	return feature.Properties.State == "Registered", err
}

// Permissions are the caller's roles at one scope.
type Permissions []role

type role struct{ Actions, NotActions []string }

// Permissions reads the caller's roles at a scope. They do not reflect deny assignments or conditions.
func (c *Client) Permissions(ctx context.Context, scope ID) (Permissions, error) {
	return list[role](ctx, c.permissionsURL(scope))
}

func (c *Client) permissionsURL(scope ID) apiURL {
	return c.armURL(scope, "/providers/Microsoft.Authorization/permissions", "2022-04-01")
}

// Allow reports whether any single role includes the action without excluding it.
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
