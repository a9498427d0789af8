package ocm

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// Versions lists the stable versions that a new HCP cluster can have, newest first.
func (c *Client) Versions(ctx context.Context) ([]string, error) {
	offered, err := listAll(func(page, size int) (*cmv1.VersionsListResponse, error) {
		return c.clusters.Versions().List().Page(page).Size(size).Parameter("product", "hcp").
			Search("enabled = 'true' AND rosa_enabled = 'true' AND channel_group = 'stable'").SendContext(ctx)
	})
	var parsed []*semver.Version
	for _, version := range offered {
		if v, err := semver.StrictNewVersion(version.RawID()); err == nil && v.Prerelease() == "" && version.HostedControlPlaneEnabled() {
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
type Region struct{ ID, Name string }

// Regions lists those that have HCP.
func (c *Client) Regions(ctx context.Context) ([]Region, error) {
	offered, err := listAll(func(page, size int) (*cmv1.CloudRegionsListResponse, error) {
		return c.clusters.CloudProviders().CloudProvider("aws").Regions().List().Page(page).Size(size).SendContext(ctx)
	})
	var regions []Region
	for _, region := range offered {
		if region.Enabled() && region.SupportsHypershift() {
			regions = append(regions, Region{region.ID(), region.DisplayName()})
		}
	}
	slices.SortFunc(regions, func(a, b Region) int { return cmp.Compare(a.ID, b.ID) })
	return regions, err
}

// MachineType is an instance type that workers can have.
type MachineType struct {
	ID              string
	CPUs, MemoryGiB int
}

// MachineTypes lists those of AWS, whatever the region.
func (c *Client) MachineTypes(ctx context.Context) ([]MachineType, error) {
	offered, err := listAll(func(page, size int) (*cmv1.MachineTypesListResponse, error) {
		return c.clusters.MachineTypes().List().Page(page).Size(size).Search("cloud_provider.id = 'aws'").SendContext(ctx)
	})
	machines := make([]MachineType, len(offered))
	for i, machine := range offered {
		machines[i] = MachineType{machine.ID(), int(machine.CPU().Value()), int(machine.Memory().Value() / (1 << 30))}
	}
	return machines, err
}
