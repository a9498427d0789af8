package ocm

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

const stableGroup = "stable"

// VersionOffer is what a new cluster can have.
type VersionOffer struct {
	// Versions are newest first. Default is the one of them that the service recommends, if it does.
	Versions []string
	Default  string
}

// Versions reads the offer of the stable channel group.
func (c *Client) Versions(ctx context.Context) (VersionOffer, error) {
	return c.offerIn(ctx, stableGroup)
}

func (c *Client) offerIn(ctx context.Context, group string) (offer VersionOffer, err error) {
	offered, err := listAll(func(page, size int) (*cmv1.VersionsListResponse, error) {
		request, search := c.clusters.Versions().List().Page(page).Size(size), "enabled = 'true' AND channel_group = "+quote(group)
		if c.product.rosa() {
			search += " AND rosa_enabled = 'true'"
		}
		if c.product == HCP {
			request.Parameter("product", "hcp")
		}
		return request.Search(search).SendContext(ctx)
	})
	var parsed []*semver.Version
	for _, version := range offered {
		if v, err := semver.StrictNewVersion(version.RawID()); err == nil && v.Prerelease() == "" && (c.product != HCP || version.HostedControlPlaneEnabled()) {
			parsed = append(parsed, v)
			if c.product == HCP && version.HostedControlPlaneDefault() || c.product != HCP && version.Default() {
				offer.Default = v.String()
			}
		}
	}
	slices.SortFunc(parsed, func(a, b *semver.Version) int { return b.Compare(a) })
	for _, v := range parsed {
		offer.Versions = append(offer.Versions, v.String())
	}
	return offer, err
}

// Region is an AWS region.
type Region struct {
	ID, Name string
	// OneZone says that the service does not spread a cluster over zones there.
	OneZone bool
}

// Regions lists those that have the product.
func (c *Client) Regions(ctx context.Context) ([]Region, error) {
	offered, err := listAll(func(page, size int) (*cmv1.CloudRegionsListResponse, error) {
		return c.clusters.CloudProviders().CloudProvider("aws").Regions().List().Page(page).Size(size).SendContext(ctx)
	})
	var regions []Region
	for _, region := range offered {
		if region.Enabled() && (c.product != HCP || region.SupportsHypershift()) && (c.product != Dedicated || !region.CCSOnly()) {
			regions = append(regions, Region{region.ID(), region.DisplayName(), c.product != HCP && !region.SupportsMultiAZ()})
		}
	}
	slices.SortFunc(regions, func(a, b Region) int { return cmp.Compare(a.ID, b.ID) })
	return regions, err
}

// MachineType is an instance type that workers can have.
type MachineType struct {
	ID              string
	CPUs, MemoryGiB int
	// generic is its name in quotas.
	generic string
}

// MachineTypes lists those that the product has on AWS, whatever the region.
func (c *Client) MachineTypes(ctx context.Context) ([]MachineType, error) {
	offered, err := listAll(func(page, size int) (*cmv1.MachineTypesListResponse, error) {
		return c.clusters.MachineTypes().List().Page(page).Size(size).Search("cloud_provider.id = 'aws'").SendContext(ctx)
	})
	var machines []MachineType
	for _, machine := range offered {
		if c.product != Dedicated || !machine.CCSOnly() {
			machines = append(machines, MachineType{machine.ID(), int(machine.CPU().Value()), int(machine.Memory().Value() / (1 << 30)), machine.GenericName()})
		}
	}
	return machines, err
}
