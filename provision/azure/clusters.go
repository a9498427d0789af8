package azure

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	aro "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/redhatopenshift/armredhatopenshift"
	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/state"
)

// LiveCluster is an existing cluster, in the form that a journal stores.
type LiveCluster struct {
	ClusterOut
	In    ClusterIn
	State string
	// OwnerTags are the cluster's tags with their keys in lower case, like the keys of a run's tags.
	OwnerTags map[string]string
	// Subnets has the subnet of the control plane, and then those of all workers.
	Subnets []ID
}

// LiveClusters lists a subscription's clusters.
func (c *Client) LiveClusters(ctx context.Context, subscription ID) (all []LiveCluster, err error) {
	clusters, err := orNone(pages(ctx, clustersAPI(c, subscription).NewListPager(nil),
		func(page aro.OpenShiftClustersClientListResponse) []*aro.OpenShiftCluster { return page.Value }))
	for _, cluster := range clusters {
		p, in := val(cluster.Properties), readInputs(cluster)
		live := LiveCluster{ClusterOut: ClusterOut{ID: in.ID}, In: in, State: string(val(p.ProvisioningState)),
			OwnerTags: tags(cluster.Tags).folded(), Subnets: []ID{in.ControlPlaneSubnet}}
		live.read(cluster)
		for _, workers := range slices.Concat(p.WorkerProfiles, p.WorkerProfilesStatus) {
			if subnet := ID(val(val(workers).SubnetID)); subnet != "" && !slices.ContainsFunc(live.Subnets, subnet.Is) {
				live.Subnets = append(live.Subnets, subnet)
			}
		}
		all = append(all, live)
	}
	return all, err
}

// Versions lists the versions that a region offers, newest first. The list is empty until the provider is registered.
func (c *Client) Versions(ctx context.Context, subscription ID, region string) (names []string, err error) {
	listed, err := orNone(pages(ctx, sdk(c, subscription, aro.NewOpenShiftVersionsClient).NewListPager(region, nil),
		func(page aro.OpenShiftVersionsClientListResponse) []*aro.OpenShiftVersion { return page.Value }))
	var versions []*semver.Version
	for _, item := range listed {
		if v, err := semver.StrictNewVersion(val(val(item.Properties).Version)); err == nil && v.Prerelease() == "" {
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	for _, v := range versions {
		names = append(names, v.Original())
	}
	return names, err
}

// Admin is the cluster's built-in administrator.
type Admin struct {
	Username string
	Password state.Secret
}

// Credentials reads kubeadmin's password. The request is a POST, but changes nothing.
func (c *Client) Credentials(ctx context.Context, cluster ID) (Admin, error) {
	reply, err := clustersAPI(c, cluster).ListCredentials(ctx, cluster.GroupName(), cluster.Name(), nil)
	return Admin{val(reply.KubeadminUsername), state.NewSecret(val(reply.KubeadminPassword))}, err
}

// Kubeconfig reads the administrator's kubeconfig, which has a client certificate and no CA.
func (c *Client) Kubeconfig(ctx context.Context, cluster ID) (state.Secret, error) {
	reply, err := clustersAPI(c, cluster).ListAdminCredentials(ctx, cluster.GroupName(), cluster.Name(), nil)
	if err != nil {
		return state.Secret{}, err
	}
	text, err := base64.StdEncoding.DecodeString(val(reply.Kubeconfig))
	if err != nil {
		return state.Secret{}, fmt.Errorf("decode the kubeconfig from ARO: %w", err)
	}
	return state.NewSecret(string(text)), nil
}
