package ocm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// lastMinor is the minor version of the newest stable channel.
const lastMinor = 20

// extendedVersions are the versions in the eus group. Its channels have even minor versions, and also contain the two
// preceding minor versions.
var extendedVersions = []string{"4.18.28", defaultVersion, "4.20.10"}

func minorOf(raw string) uint64 { return semver.MustParse(raw).Minor() }

func channelName(group string, minor uint64) string { return fmt.Sprintf("%s-4.%d", group, minor) }

// channelsOf lists the channels that contain a version: those of its own minor version and of the next.
func channelsOf(raw, group string) []string {
	if group == "eus" {
		group = "stable"
	}
	minor := minorOf(raw)
	channels := []string{channelName(group, minor)}
	if minor < lastMinor {
		channels = append(channels, channelName(group, minor+1))
	}
	for even := minor + minor%2; slices.Contains(extendedVersions, raw) && even <= min(minor+2, lastMinor); even += 2 {
		channels = append(channels, channelName("eus", even))
	}
	return channels
}

// group is the channel group of a cluster's or node pool's version.
func (v versionRef) group() string {
	found, _ := findVersion(v.ID)
	return found.ChannelGroup
}

// firstChannel returns the channel that the service derives from a channel group.
func firstChannel(raw, group string) string {
	minor := minorOf(raw)
	if group == "eus" {
		minor += minor % 2
	}
	return channelName(group, minor)
}

// channel returns the cluster's channel. It derives one if the cluster was stored without it.
func (k *cluster) channel() string {
	return cmp.Or(k.Spec.Channel, firstChannel(k.Spec.Version.RawID, k.Spec.Version.group()))
}

// inChannel reports whether the cluster's channel includes the minor version of raw.
func (k *cluster) inChannel(raw string) bool {
	_, target, _ := strings.Cut(k.channel(), "-")
	return minorOf(raw) <= minorOf(target)
}

// setChannel also moves the cluster's version to the channel's group.
func (k *cluster) setChannel(channel string) error {
	group, _, _ := strings.Cut(channel, "-")
	v, found := findVersion(versionID(k.Spec.Version.RawID, group))
	switch {
	case !found:
		return invalid("Version '%s' is not available for the desired channel group '%s'", k.Spec.Version.RawID, group)
	case !slices.Contains(v.AvailableChannels, channel):
		return invalid("Channel '%s' is not among the available channels of version '%s'", channel, v.RawID)
	}
	k.Spec.Channel, k.Spec.Version = channel, versionRef{link: v.link, RawID: v.RawID, ChannelGroup: group}
	return nil
}

// changeChannel applies the two channel attributes of a PATCH, of which at most one may be set.
func (k *cluster) changeChannel(channel, group string) error {
	switch {
	case channel+group == "":
		return nil
	case channel != "" && group != "":
		return invalid("Only one of 'channel' and 'version.channel_group' may be given")
	case k.Upgrade != nil:
		return invalid("The channel of cluster '%s' can't be changed while it has an upgrade policy", k.Spec.ID)
	}
	return k.setChannel(cmp.Or(channel, firstChannel(k.Spec.Version.RawID, group)))
}
