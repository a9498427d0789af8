package ocm

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

const (
	clusterTagPrefix = "kubernetes.io/cluster/"
	ec2TagLimit      = 50
	// OpenShift accepts 25 tags for its resources, and the service adds 8 tags to a hosted cluster.
	resourceTagLimit, hostedServiceTags = 25, 8
)

var (
	installerTagText = regexp.MustCompile(`^[0-9A-Za-z_.:/=+@\p{Z}-]+$`)
	platformTagKey   = regexp.MustCompile(`^([^/]*\.)?(kubernetes|openshift)\.io/`)
)

// installFailure returns an error for which the service has no specific code.
func installFailure(format string, args ...any) *provisionError {
	return &provisionError{"OCM3999", fmt.Sprintf(format, args...)}
}

// givenSubnets returns the subnets that the cluster was created with.
func (k *cluster) givenSubnets(account *aws.Account) []aws.Subnet {
	if !k.hasOwnVPC() {
		return nil
	}
	return slices.DeleteFunc(account.SubnetsOf(k.Spec.Region.ID, k.VPC), func(s aws.Subnet) bool {
		return !slices.Contains(k.Spec.AWS.SubnetIDs, s.ID)
	})
}

// clusterTagValues are the values of the tags that tie a resource to any cluster.
func clusterTagValues(tags map[string]string) (values []string) {
	for key, value := range tags {
		if strings.HasPrefix(key, clusterTagPrefix) {
			values = append(values, value)
		}
	}
	return values
}

// validateInstallConfig simulates the checks of openshift-install, which runs after the service has accepted the cluster.
func validateInstallConfig(k *cluster, account *aws.Account, _ time.Time) *provisionError {
	for _, key := range slices.Sorted(maps.Keys(k.Spec.AWS.Tags)) {
		if !installerTagText.MatchString(key) || !installerTagText.MatchString(k.Spec.AWS.Tags[key]) || platformTagKey.MatchString(key) {
			return installFailure("platform.aws.userTags[%s]: the tag is empty, has invalid characters or is in a reserved namespace", key)
		}
	}
	for _, s := range k.givenSubnets(account) {
		switch {
		case slices.Contains(clusterTagValues(s.Tags), "owned"), slices.Contains(clusterTagValues(s.VPCTags), "owned"):
			return installFailure("platform.aws.vpc.subnets: Forbidden: subnet %s or its VPC is owned by other clusters", s.ID)
		case len(s.Tags) >= ec2TagLimit:
			return installFailure("TagLimitExceeded: could not tag subnet %s as shared", s.ID)
		}
	}
	if !k.hasOwnVPC() || semver.MustParse(k.Spec.Version.RawID).LessThan(semver.MustParse("4.19.0-0")) {
		return nil
	}
	var untagged []string
	for _, s := range account.SubnetsOf(k.Spec.Region.ID, k.VPC) {
		if !slices.Contains(k.Spec.AWS.SubnetIDs, s.ID) && len(clusterTagValues(s.Tags)) == 0 {
			untagged = append(untagged, s.ID)
		}
	}
	if len(untagged) == 0 {
		return nil
	}
	return installFailure("platform.aws.vpc.subnets: Forbidden: additional subnets %v without tag prefix %s are found in vpc %s",
		untagged, clusterTagPrefix, k.VPC)
}

func placeLoadBalancers(k *cluster, account *aws.Account, _ time.Time) *provisionError {
	if count := len(k.Spec.AWS.Tags) + hostedServiceTags; k.hosted() && count > resourceTagLimit {
		return installFailure("spec.platform.aws.resourceTags: Too many: %d: must have at most %d items", count, resourceTagLimit)
	}
	for _, s := range k.givenSubnets(account) {
		if s.Free < 8 {
			return installFailure("InvalidSubnet: Not enough IP space available in %s. ELB requires at least 8 free IP addresses", s.ID)
		}
	}
	return nil
}

// registerNodes fails if the nodes get names that Kubernetes refuses, or addresses that the cluster uses internally.
func registerNodes(k *cluster, account *aws.Account, _ time.Time) *provisionError {
	for _, s := range k.givenSubnets(account) {
		if s.DomainName != strings.ToLower(s.DomainName) || strings.Contains(s.DomainName, " ") {
			return installFailure("No node has joined: the DHCP domain name '%s' of %s makes their names invalid", s.DomainName, s.VPC)
		}
	}
	// These are OVN-Kubernetes' join, transit and masquerade subnets.
	internal := []string{"100.64.0.0/16", "100.88.0.0/16", "169.254.0.0/17"}
	if k.hosted() {
		internal = append(internal, "172.20.0.1/32")
	}
	n := k.Spec.Network
	for _, block := range []string{n.MachineCIDR, n.ServiceCIDR, n.PodCIDR} {
		for _, used := range internal {
			if netip.MustParsePrefix(block).Overlaps(netip.MustParsePrefix(used)) {
				return installFailure("The cluster's network is not ready: %s overlaps the built-in subnet %s", block, used)
			}
		}
	}
	return nil
}
