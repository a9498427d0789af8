package azure

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The types of tagged resources that can be outside the run's subscription.
const (
	ApplicationType = "application"
	RecordType      = "dns-record"
	LinkType        = "dns-link"
)

// ApplicationPrefix starts the display name of each application that shiftwiz creates.
const ApplicationPrefix = "shiftwiz-"

// listedResource is a resource in one of ARM's own listings.
type listedResource struct {
	ID             ID
	Type, Location string
	Tags           tags
}

// TaggedGroups lists the resource groups that have any run's tags.
func (c *Client) TaggedGroups(ctx context.Context, subscription ID) (all []provision.Tagged, err error) {
	groups, err := list[listedResource](ctx, c.armURL(subscription, "/resourcegroups", "2021-04-01"))
	for _, g := range groups {
		all = provision.AppendTagged(all, "resource-group", g.ID.Key(), g.Location, g.Tags.folded())
	}
	return all, err
}

// TaggedNetworks lists the network resources that have any run's tags. It cannot filter by tag, because ARM then omits the tags.
func (c *Client) TaggedNetworks(ctx context.Context, subscription ID) (all []provision.Tagged, err error) {
	types := map[string]string{"virtualnetworks": "vnet", "routetables": "route-table", "networksecuritygroups": "security-group",
		"privatednszones/virtualnetworklinks": LinkType}
	resources, err := list[listedResource](ctx, c.armURL(subscription, "/resources", "2021-04-01"))
	for _, r := range resources {
		// A policy may copy a group's tags to any resource that others create in it.
		if name := types[strings.TrimPrefix(strings.ToLower(r.Type), "microsoft.network/")]; name != "" {
			all = provision.AppendTagged(all, name, r.ID.Key(), r.Location, r.Tags.folded())
		}
	}
	return all, err
}

// TaggedRecords lists a zone's A records that have any run's tags.
func (c *Client) TaggedRecords(ctx context.Context, zone ID) (all []provision.Tagged, err error) {
	sets, err := list[recordSet](ctx, c.networkURL(zone+"/A"))
	for _, set := range sets {
		all = provision.AppendTagged(all, RecordType, set.ID.Key(), "", set.Properties.Metadata.folded())
	}
	return all, err
}

// LiveApplication is an application that shiftwiz may have created.
type LiveApplication struct {
	DirectoryObject
	Tags map[string]string
	// Secrets are the key ids of the unexpired secrets that shiftwiz created, newest first.
	Secrets []string
	// Created counts those secrets, including expired ones.
	Created int
}

// LiveApplications lists the tenant's applications whose names start with ApplicationPrefix.
func (c *Client) LiveApplications(ctx context.Context) (all []LiveApplication, err error) {
	query := "$filter=" + url.QueryEscape("startswith(displayName,'"+ApplicationPrefix+"')")
	apps, err := list[application](ctx, c.graphURL("/applications?"+query))
	for _, app := range apps {
		live := LiveApplication{DirectoryObject: app.DirectoryObject, Tags: map[string]string{}}
		for _, tag := range app.Tags {
			key, value, _ := strings.Cut(tag, "=")
			live.Tags[key] = value
		}
		slices.SortFunc(app.Passwords, func(a, b password) int { return b.Expires.Compare(a.Expires) })
		for _, p := range app.Passwords {
			if !ownPasswordLabel.MatchString(p.DisplayName) {
				continue
			}
			if live.Created++; time.Now().Before(p.Expires) {
				live.Secrets = append(live.Secrets, p.KeyID)
			}
		}
		all = append(all, live)
	}
	return all, err
}
