package ocm

import (
	"cmp"
	"strings"
)

const (
	rosa = "rosa"
	osd  = "osd"

	marketplaceBilling = "marketplace-aws"
	standardBilling    = "standard"
)

// hosted reports whether the cluster is ROSA HCP. ROSA classic and OSD have their own control plane machines.
func (k *cluster) hosted() bool { return k.Spec.Hypershift.Enabled }

// usesSTS is true for ROSA. The simulator does not support ROSA without STS.
func (k *cluster) usesSTS() bool { return k.Spec.Product.ID == rosa }

// typeName returns the type of the cluster, for error messages.
func (k *cluster) typeName() string {
	switch {
	case k.hosted():
		return "hosted control plane"
	case k.usesSTS():
		return "ROSA classic"
	case k.Spec.CCS.Enabled:
		return "OSD CCS"
	}
	return "non-CCS OSD"
}

func admitProduct(_ *call, k *cluster) error {
	s, billing := &k.Spec, standardBilling
	if k.hosted() {
		billing = marketplaceBilling
	}
	s.BillingModel = cmp.Or(s.BillingModel, billing)
	switch {
	case s.Product.ID != rosa && s.Product.ID != osd:
		return invalid("The sandbox has only clusters with 'product.id' rosa or osd")
	case s.Product.ID == osd && k.hosted():
		return invalid("Attribute 'hypershift.enabled' is not supported for product 'osd'")
	case cmp.Or(s.CloudProvider.ID, "aws") != "aws":
		return invalid("Cloud provider '%s' is not supported for product '%s'", s.CloudProvider.ID, s.Product.ID)
	case cmp.Or(s.Flavour.ID, "osd-4") != "osd-4":
		return invalid("Flavour '%s' doesn't exist", s.Flavour.ID)
	case s.Product.ID == rosa && !s.CCS.Enabled:
		return invalid("Attribute 'ccs.enabled' must be true for product 'rosa'")
	case k.hosted() && !s.MultiAZ:
		return invalid("Attribute 'multi_az' must be true for hosted control plane clusters")
	case s.BillingModel != billing:
		return invalid("Billing model '%s' is not supported for %s clusters; use '%s'", s.BillingModel, k.typeName(), billing)
	}
	s.Product = linkTo("ProductLink", clustersAPI+"/products", s.Product.ID)
	s.Flavour = linkTo("FlavourLink", clustersAPI+"/flavours", "osd-4")
	s.CloudProvider = awsProvider
	return nil
}

func admitRegion(c *call, k *cluster) error {
	s := &k.Spec
	found, known := c.account.Region(s.Region.ID)
	switch region := c.describeRegion(found); {
	case !known:
		return invalid("Region '%s' doesn't exist", s.Region.ID)
	case k.hosted() && !region.SupportsHypershift, region.CCSOnly && !s.CCS.Enabled:
		return invalid("Region '%s' is not supported for %s clusters", s.Region.ID, k.typeName())
	case s.MultiAZ && !region.SupportsMultiAZ:
		return invalid("Region '%s' is not supported for clusters in several availability zones", s.Region.ID)
	}
	s.Region = linkTo("CloudRegionLink", regionsPath, found.Name)
	return nil
}

func admitVersion(_ *call, k *cluster) error {
	id, group := cmp.Or(k.Spec.Version.ID, "openshift-v"+defaultVersion), k.Spec.Version.ChannelGroup
	if k.Spec.Channel != "" && group != "" {
		return invalid("Only one of 'channel' and 'version.channel_group' may be given")
	}
	ofChannel, _, _ := strings.Cut(k.Spec.Channel, "-")
	group = cmp.Or(group, ofChannel, "stable")
	v, found := findVersion(id)
	switch {
	case !found || !v.Enabled || v.ChannelGroup != group:
		return invalid("Version '%s' doesn't exist in channel group '%s', or is not enabled", id, group)
	case k.hosted() && (!v.ROSAEnabled || !v.HCPEnabled):
		return invalid("Version '%s' is not supported for ROSA hosted control plane clusters", id)
	// Red Hat's manual names the groups stable and eus for OSD.
	case k.usesSTS() && !v.ROSAEnabled, !k.usesSTS() && group != "stable" && group != "eus":
		return invalid("Version '%s' is not supported for %s clusters", id, k.typeName())
	}
	k.Spec.Version.RawID = v.RawID
	return k.setChannel(cmp.Or(k.Spec.Channel, firstChannel(v.RawID, group)))
}
