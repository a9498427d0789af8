package ocm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// StableGroup is the default channel group.
const StableGroup = "stable"

// versionID is the id of a version in a channel group. An empty group means stable.
func versionID(version, group string) string {
	return strings.TrimSuffix(versionPrefix+version+"-"+cmp.Or(group, StableGroup), "-"+StableGroup)
}

// channelGroup returns the group of a cluster's channel.
func channelGroup(cluster *cmv1.Cluster) string {
	group, _, _ := strings.Cut(cluster.Channel(), "-")
	return cmp.Or(group, cluster.Version().ChannelGroup(), StableGroup)
}

func (c *Client) version(ctx context.Context, id string) (*cmv1.Version, error) {
	return get(ctx, c.clusters.Versions().Version(id).Get())
}

// HasVersion reports whether a channel group contains a version, even one that new clusters can no longer have.
func (c *Client) HasVersion(ctx context.Context, version, group string) (bool, error) {
	_, err := c.version(ctx, versionID(version, group))
	return err == nil, unlessMissing(err)
}

// VersionOffer lists the versions that are available for a new cluster.
type VersionOffer struct {
	// Versions is sorted newest first. Default is the version that the service recommends, if any.
	Versions []string
	Default  string
}

// Versions returns the versions in a channel group. An empty group means stable.
func (c *Client) Versions(ctx context.Context, group string) (offer VersionOffer, err error) {
	request, search := c.clusters.Versions().List(), "enabled = 'true' AND channel_group = "+quote(cmp.Or(group, StableGroup))
	if c.product.rosa() {
		search += " AND rosa_enabled = 'true'"
	}
	if c.product == HCP {
		request.Parameter("product", "hcp")
	}
	offered, err := listAll(ctx, request.Search(search))
	for _, version := range offered {
		if isRelease(version.RawID()) && (c.product != HCP || version.HostedControlPlaneEnabled()) {
			offer.Versions = append(offer.Versions, version.RawID())
			if c.product == HCP && version.HostedControlPlaneDefault() || c.product != HCP && version.Default() {
				offer.Default = version.RawID()
			}
		}
	}
	slices.SortFunc(offer.Versions, newestFirst)
	return offer, err
}

// Region is an AWS region.
type Region struct {
	ID, Name string
	// OneZone means that the region does not support multi-zone clusters.
	OneZone bool
}

// Regions lists the regions that support the client's product.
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

// MachineType is an instance type for workers.
type MachineType struct {
	ID              string
	CPUs, MemoryGiB int
	// generic is the type's name in quotas.
	generic string
}

// MachineTypes lists the instance types that the client's product supports on AWS, in any region.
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
