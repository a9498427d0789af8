package ocm

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"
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
	request, search := c.clusters.Versions().List(), "enabled = 'true' AND channel_group = "+quote(group)
	if c.product.rosa() {
		search += " AND rosa_enabled = 'true'"
	}
	if c.product == HCP {
		request.Parameter("product", "hcp")
	}
	offered, err := listAll(ctx, request.Search(search))
	var parsed []*semver.Version
	for _, version := range offered {
		v, err := semver.StrictNewVersion(version.RawID())
		if err == nil && v.Prerelease() == "" && (c.product != HCP || version.HostedControlPlaneEnabled()) {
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
	offered, err := listAll(ctx, c.clusters.CloudProviders().CloudProvider("aws").Regions().List())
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
	offered, err := listAll(ctx, c.clusters.MachineTypes().List().Search("cloud_provider.id = 'aws'"))
	var machines []MachineType
	for _, machine := range offered {
		if c.product != Dedicated || !machine.CCSOnly() {
			cpus, memoryGiB := int(machine.CPU().Value()), int(machine.Memory().Value()/(1<<30))
			machines = append(machines, MachineType{machine.ID(), cpus, memoryGiB, machine.GenericName()})
		}
	}
	return machines, err
}
