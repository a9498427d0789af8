package aro

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// SignIn implements flows.Product.
func (p *Product) SignIn(ctx context.Context, req flows.Request) flows.PreflightResult {
	_, found := p.signIn(ctx, req, req.Before.Resolved)
	return found
}

// Sweep implements flows.Product.
func (p *Product) Sweep(ctx context.Context, req flows.Request) (all []provision.Tagged, _ []flows.Check) {
	s, found := p.signIn(ctx, req, req.Typed.WithDefaults())
	if s == nil {
		return nil, found.Checks
	}
	check, at := &found.Checks[0], s.subscriptionID()
	check.Found = fmt.Sprintf("%s in the subscription %s (%s)", check.Found, s.subscription.GUID, s.subscription.Name)
	live, applications := about(ctx, at, s.azure.LiveClusters), provision.Later(ctx, s.azure.LiveApplications)
	groups, networks := about(ctx, at, s.azure.TaggedGroups), about(ctx, at, s.azure.TaggedNetworks)
	// A listing that is denied is only a warning, since a recovery looks up all that its spec describes anyway.
	judge := func(what string, err error) {
		if provision.Is(err, provision.Permanent) {
			check.Warn(fmt.Sprintf("could not search the %s: %v", what, err))
		} else {
			check.Fail("list the "+what, err)
		}
	}
	take := func(what string, read func() ([]provision.Tagged, error)) {
		some, err := read()
		all = append(all, some...)
		judge(what, err)
	}

	zones, err := about(ctx, at, s.azure.Zones)()
	judge("DNS zones", err)
	if s.spec.Azure.DNSZone.Name != "" && !slices.ContainsFunc(zones, s.zoneID().Is) {
		zones = append(zones, s.zoneID())
	}
	records := make([]func() ([]provision.Tagged, error), len(zones))
	for i, zone := range zones {
		records[i] = about(ctx, zone, s.azure.TaggedRecords)
	}
	for i, zone := range zones {
		take("records of "+zone.Name(), records[i])
	}
	take("resource groups", groups)
	take("networks", networks)

	clusters, err := live()
	check.Fail("list the clusters", err)
	for _, t := range clusters {
		all = provision.AppendTagged(all, provision.ClusterType, t.ID.Key(), t.In.Region, t.OwnerTags)
	}
	apps, err := applications()
	judge("applications", err)
	for _, app := range apps {
		all = provision.AppendTagged(all, azure.ApplicationType, app.ClientID, "", app.Tags)
	}
	if req.Adopting == provision.Recovering {
		all = s.inOwnGroup(all, check)
	}
	return all, found.Checks
}

// inOwnGroup leaves out the runs that are in another resource group. That group, typed or not, is part of what
// identifies a cluster, so those are not what the file describes, although they have its name.
func (s *session) inOwnGroup(all []provision.Tagged, check *flows.Check) []provision.Tagged {
	elsewhere := map[string]bool{}
	for _, t := range all {
		placed := !slices.Contains([]string{azure.ApplicationType, azure.RecordType, azure.LinkType}, t.Type)
		named := strings.EqualFold(t.Name, s.spec.Name)
		if group := azure.ID(t.ID).GroupName(); placed && named && !strings.EqualFold(group, s.spec.Azure.ResourceGroup) && !elsewhere[t.Run] {
			elsewhere[t.Run] = true
			check.Warn(fmt.Sprintf("a run named %s is in the resource group %s, and this file is for %s; if it is meant, set azure.resourceGroup",
				t.Name, group, s.spec.Azure.ResourceGroup))
		}
	}
	return slices.DeleteFunc(all, func(t provision.Tagged) bool { return elsewhere[t.Run] })
}
