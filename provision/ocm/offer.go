package ocm

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// Versions lists the stable versions that a new cluster can have, newest first.
func (c *Client) Versions(ctx context.Context) ([]string, error) {
	offered, err := listAll(func(page, size int) (*cmv1.VersionsListResponse, error) {
		request, search := c.clusters.Versions().List().Page(page).Size(size), "enabled = 'true' AND channel_group = 'stable'"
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
		}
	}
	slices.SortFunc(parsed, func(a, b *semver.Version) int { return b.Compare(a) })
	versions := make([]string, len(parsed))
	for i, v := range parsed {
		versions[i] = v.String()
	}
	return versions, err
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
