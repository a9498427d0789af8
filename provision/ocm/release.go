package ocm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

const versionPrefix = "openshift-v"

// Release is the version that a cluster or node pool runs, and where it can go from there.
type Release struct {
	Version string
	// Offered are the versions that it can be upgraded to, newest first.
	Offered []string
	// Policies are those that are not over.
	Policies []UpgradePolicy

	// The rest is a cluster's, and not a pool's. Channel limits what is Offered.
	Channel     string
	Settings    SettingsIn
	Hibernating bool
	version     *cmv1.Version
}

// Release reads a cluster's.
func (c *Client) Release(ctx context.Context, cluster string) (Release, error) {
	return Upgrade{Client: c}.release(ctx, UpgradeIn{Cluster: cluster})
}

// release reads the policies first, so that an upgrade that ends in between is not taken for a cancelled one.
func (k Upgrade) release(ctx context.Context, in UpgradeIn) (Release, error) {
	policies, unlisted := k.policies(ctx, in)
	if in.Pool != "" {
		reply, err := k.cluster(in.Cluster).NodePools().NodePool(in.Pool).Get().SendContext(ctx)
		return releaseOf(reply.Body().Version(), policies), cmp.Or(err, unlisted)
	}
	reply, err := k.cluster(in.Cluster).Get().SendContext(ctx)
	if reply.Body().State() == cmv1.ClusterStateReady {
		// In any other state the service may refuse the list, and that must not keep an install from being resumed.
		err = unlisted
	}
	cluster := reply.Body()
	live := releaseOf(cluster.Version(), policies)
	live.Channel, live.Settings, live.Hibernating = cluster.Channel(), liveClusterSettings(cluster), hibernating(cluster)
	return live, err
}

func releaseOf(v *cmv1.Version, policies []UpgradePolicy) Release {
	return Release{Version: rawVersion(v), Offered: offered(v), Policies: policies, version: v}
}

// rawVersion falls back on the id, which is all that a link to a version has.
func rawVersion(v *cmv1.Version) string {
	return cmp.Or(v.RawID(), strings.TrimSuffix(strings.TrimPrefix(v.ID(), versionPrefix), channelSuffix(v)))
}

// channelSuffix ends the id of every version in a channel group other than stable.
func channelSuffix(v *cmv1.Version) string {
	for _, suffix := range []string{"-fast", "-eus", "-candidate", "-nightly"} {
		if strings.HasSuffix(v.ID(), suffix) {
			return suffix
		}
	}
	return ""
}

func offered(v *cmv1.Version) []string {
	stable := slices.DeleteFunc(slices.Clone(v.AvailableUpgrades()), func(raw string) bool {
		parsed, err := semver.StrictNewVersion(raw)
		return err != nil || parsed.Prerelease() != ""
	})
	slices.SortFunc(stable, func(a, b string) int { return semver.MustParse(b).Compare(semver.MustParse(a)) })
	return stable
}

// atLeast is false if either is no version.
func atLeast(version, least string) bool {
	v, vErr := semver.NewVersion(version)
	l, lErr := semver.NewVersion(least)
	return vErr == nil && lErr == nil && !v.LessThan(l)
}

// Stopovers lists the versions that a node pool must pass through on its way to one that is not offered to it
// at once. It is empty too if the service's list of versions shows no way, which leaves the last word to the service.
func (c *Client) Stopovers(ctx context.Context, pool PoolSummary, to string) ([]string, error) {
	var way []string
	for from := pool.Version; ; {
		reply, err := c.clusters.Versions().Version(versionPrefix + from + pool.channel).Get().SendContext(ctx)
		if err != nil {
			return nil, unlessMissing(err)
		}
		next := slices.DeleteFunc(offered(reply.Body()), func(v string) bool { return !atLeast(to, v) || atLeast(from, v) })
		if len(next) == 0 {
			return nil, nil
		}
		if from = next[0]; from == to {
			return way, nil
		}
		way = append(way, from)
	}
}
