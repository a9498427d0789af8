package aro

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/classic"
	"github.com/shiftwiz/shiftwiz/flows/aro/identity"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

func (p *Product) Clusters(ctx context.Context, req flows.Request) (all []flows.Listed, _ []flows.Check) {
	s, result := p.signIn(ctx, req, req.Typed.WithDefaults())
	if s == nil {
		return nil, result.Checks
	}
	check := flows.Check{Name: "Clusters"}
	for _, c := range classic.List(ctx, &check, s.Session, req.Typed.Azure.ResourceGroup) {
		if region := spec.AzureRegion(c.In.Region); cmp.Or(s.Spec.Region, region) == region {
			all = append(all, flows.Listed{Name: c.ID.Name(), Region: region, Version: c.Version, State: strings.ToLower(c.State),
				ResourceGroup: c.ID.GroupName()})
		}
	}
	return all, []flows.Check{check}
}

func (p *Product) Inspect(ctx context.Context, req flows.Request, resources []provision.Tagged) (found flows.Inspection, _ []flows.Check) {
	s, result := p.signIn(ctx, req, req.Typed.WithDefaults())
	if s == nil {
		return found, result.Checks
	}
	check := flows.Check{Name: "What exists"}
	switch {
	case req.Adopting == provision.Importing:
		found = classic.Import(ctx, &check, s.Session)
	case req.Run.RunID == "" && !slices.ContainsFunc(resources, locatesRun):
		// The guard of a destroy looks for other users only in the run's subscription. Without a journal, that must be proved.
		check.Problems.Add("azure.subscription", s.Spec.Name+" has no cluster, network or resource group in the subscription "+
			s.Spec.Azure.Subscription+", so the resources that have its tags may serve a cluster in another subscription",
			"set this key to that subscription; if there is none, manually delete the resources that `shiftwiz doctor` lists")
	default:
		var hasCluster bool
		found, hasCluster = classic.Recover(ctx, &check, s.Session, s.profiles, resources)
		found.Hints = append(found.Hints, identity.Recover(ctx, &check, s.Session, hasCluster)...)
	}
	return found, []flows.Check{check}
}

// locatesRun reports whether a resource of this type is always in its run's subscription and resource group.
func locatesRun(t provision.Tagged) bool {
	return t.Type != azure.ApplicationType && t.Type != azure.RecordType && t.Type != azure.LinkType
}

func (p *Product) Sweep(ctx context.Context, req flows.Request) (all []provision.Tagged, _ []flows.Check) {
	s, result := p.signIn(ctx, req, req.Typed.WithDefaults())
	if s == nil {
		return nil, result.Checks
	}
	check := &result.Checks[0]
	check.Found = fmt.Sprintf("%s in the subscription %s (%s)", check.Found, s.chosen.GUID, s.chosen.Name)
	readClusters, readApps := provision.LaterWith(ctx, s.Azure.LiveClusters, s.ID()), provision.Later(ctx, s.Azure.LiveApplications)
	groups, networks := provision.LaterWith(ctx, s.Azure.TaggedGroups, s.ID()), provision.LaterWith(ctx, s.Azure.TaggedNetworks, s.ID())
	// A denied listing is only a warning, because a recovery also looks up each resource that its spec describes.
	report := func(what string, err error) {
		if provision.Is(err, provision.Permanent) {
			check.Warn(fmt.Sprintf("could not search the %s: %v", what, err))
		} else {
			check.Fail("list the "+what, err)
		}
	}
	collect := func(what string, read func() ([]provision.Tagged, error)) {
		some, err := read()
		all = append(all, some...)
		report(what, err)
	}
	zones, err := provision.ReadWith(ctx, s.Azure.Zones, s.ID())
	report("DNS zones", err)
	if zone := classic.ZoneID(s.Spec); zone != "" && !slices.ContainsFunc(zones, zone.Is) {
		zones = append(zones, zone)
	}
	records := make([]func() ([]provision.Tagged, error), len(zones))
	for i, zone := range zones {
		records[i] = provision.LaterWith(ctx, s.Azure.TaggedRecords, zone)
	}
	for i, zone := range zones {
		collect("records of "+zone.Name(), records[i])
	}
	collect("resource groups", groups)
	collect("networks", networks)
	clusters, err := readClusters()
	check.Fail("list the clusters", err)
	for _, c := range clusters {
		all = provision.AppendTagged(all, provision.ClusterType, c.ID.Key(), c.In.Region, c.OwnerTags)
	}
	apps, err := readApps()
	report("applications", err)
	for _, app := range apps {
		all = provision.AppendTagged(all, azure.ApplicationType, app.ClientID, "", app.Tags)
	}
	if req.Adopting == provision.Recovering {
		all = inResourceGroup(check, s.Spec, all)
	}
	return all, result.Checks
}

// inResourceGroup omits the runs that have the spec's name but are in another resource group. The group is part of a cluster's
// identity even when it is a default, so the file does not describe those runs.
func inResourceGroup(check *flows.Check, s spec.Spec, all []provision.Tagged) []provision.Tagged {
	elsewhere := map[string]bool{}
	for _, t := range all {
		group := azure.ID(t.ID).GroupName()
		if locatesRun(t) && strings.EqualFold(t.Name, s.Name) && !strings.EqualFold(group, s.Azure.ResourceGroup) && !elsewhere[t.Run] {
			elsewhere[t.Run] = true
			check.Warn(fmt.Sprintf("a cluster named %s has resources in the resource group %s, but this file is for %s; "+
				"to recover that cluster, set azure.resourceGroup", t.Name, group, s.Azure.ResourceGroup))
		}
	}
	return slices.DeleteFunc(all, func(t provision.Tagged) bool { return elsewhere[t.Run] })
}
