package ocm

import (
	"cmp"
	"crypto/x509"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const marketplaceBilling = "marketplace-aws"

var (
	clusterName  = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,52}[a-z0-9])?$`)
	domainPrefix = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`)
	creatorARN   = regexp.MustCompile(`^arn:aws:iam::` + aws.AccountID + `:(root|(user|role)/.+)$`)
	kmsKeyARN    = regexp.MustCompile(`^arn:aws:kms:([a-z0-9-]+):\d{12}:key/[\w-]+$`)
)

// admission lists the steps that check a new cluster and fill in its defaults.
// Each may rely on those before it. None may change anything but the cluster,
// since a dry run takes them too.
var admission = []func(*call, *cluster) error{
	admitProduct, admitNames, admitVersion, admitAccount, admitRoles,
	admitCIDRs, admitSubnets, admitNodes, admitEncryption, admitProxy,
}

func createCluster(c *call) (wire.Reply, error) {
	in, err := decode[clusterInput](c)
	if err != nil {
		return wire.Reply{}, err
	}
	k := &cluster{Spec: in.clusterSpec, ExternalID: wire.UUID(), BaseDomain: newID(4) + ".sandbox.invalid", Created: c.Now, State: waiting}
	k.Spec.link = linkTo("Cluster", clustersPath, newID(32))
	if err := k.admitListening(in.Ingresses.Items); err != nil {
		return wire.Reply{}, err
	}
	for _, admit := range admission {
		if err := admit(c, k); err != nil {
			return wire.Reply{}, err
		}
	}
	if c.dryRun {
		return noContent()
	}

	config, err := c.org.oidcConfig(k.Spec.AWS.STS.OIDCConfig.ID)
	if err != nil {
		return wire.Reply{}, err
	}
	config.LastUsed = c.Now
	k.Doom, c.org.NextFailure = c.org.NextFailure, nil
	k.Awaited = k.Spec.AWS.STS.awaited(c.account)
	for _, subnet := range k.Spec.AWS.SubnetIDs {
		k.occupy(c.account, k.Spec.ID, subnet, nil)
	}
	for _, p := range k.Pools {
		k.occupy(c.account, k.ownerOf(p), p.Spec.Subnet, p.Spec.AWS.Groups)
	}
	c.org.Clusters = append(c.org.Clusters, k)
	return created(k.output())
}

func admitProduct(_ *call, k *cluster) error {
	s := &k.Spec
	s.BillingModel = cmp.Or(s.BillingModel, marketplaceBilling)
	region, known := aws.FindRegion(s.Region.ID)
	switch {
	case s.Product.ID != "rosa" || !s.Hypershift.Enabled:
		return invalid("The sandbox has only clusters with 'product.id' rosa and 'hypershift.enabled' true")
	case cmp.Or(s.CloudProvider.ID, "aws") != "aws":
		return invalid("Cloud provider '%s' is not supported for product 'rosa'", s.CloudProvider.ID)
	case cmp.Or(s.Flavour.ID, "osd-4") != "osd-4":
		return invalid("Flavour '%s' doesn't exist", s.Flavour.ID)
	case !known:
		return invalid("Region '%s' doesn't exist", s.Region.ID)
	case !describeRegion(region).SupportsHypershift:
		return invalid("Region '%s' is not supported for hosted control plane clusters", s.Region.ID)
	case !s.CCS.Enabled:
		return invalid("Attribute 'ccs.enabled' must be true for product 'rosa'")
	case !s.MultiAZ:
		return invalid("Attribute 'multi_az' must be true for hosted control plane clusters")
	case s.BillingModel != marketplaceBilling:
		return invalid("Billing model '%s' is not supported for hosted control plane clusters; use '%s'", s.BillingModel, marketplaceBilling)
	}
	s.Product, s.Flavour = linkTo("ProductLink", clustersAPI+"/products", "rosa"), linkTo("FlavourLink", clustersAPI+"/flavours", "osd-4")
	s.CloudProvider, s.Region = awsProvider, linkTo("CloudRegionLink", regionsPath, region.Name)
	return nil
}

func admitNames(c *call, k *cluster) error {
	s := &k.Spec
	if !clusterName.MatchString(s.Name) {
		return invalid("Cluster name '%s' is not valid: it must match '%s'", s.Name, clusterName)
	}
	if s.DomainPrefix == "" {
		if s.DomainPrefix = s.Name; !domainPrefix.MatchString(s.Name) {
			s.DomainPrefix = "c" + newID(14)
		}
	}
	switch {
	case !domainPrefix.MatchString(s.DomainPrefix):
		return invalid("Domain prefix '%s' is not valid: it must match '%s'", s.DomainPrefix, domainPrefix)
	case slices.ContainsFunc(c.org.Clusters, func(other *cluster) bool { return other.Spec.Name == s.Name }):
		return invalid("Duplicate cluster name: there is already a cluster named '%s' in organization '%s'", s.Name, organizationID)
	case slices.ContainsFunc(c.org.Clusters, func(other *cluster) bool { return other.Spec.DomainPrefix == s.DomainPrefix }):
		return invalid("Duplicate domain prefix: there is already a cluster with '%s' in organization '%s'", s.DomainPrefix, organizationID)
	}
	return nil
}

func admitVersion(_ *call, k *cluster) error {
	id, group := cmp.Or(k.Spec.Version.ID, "openshift-v"+defaultVersion), cmp.Or(k.Spec.Version.ChannelGroup, "stable")
	v, found := findVersion(id)
	switch {
	case !found || !v.Enabled || v.ChannelGroup != group:
		return invalid("Version '%s' doesn't exist in channel group '%s', or is not enabled", id, group)
	case !v.ROSAEnabled || !v.HCPEnabled:
		return invalid("Version '%s' is not supported for ROSA hosted control plane clusters", id)
	}
	k.Spec.Version = versionRef{v.link, v.RawID, v.ChannelGroup, v.AvailableUpgrades}
	return nil
}

func admitAccount(c *call, k *cluster) error {
	a := &k.Spec.AWS
	a.MetadataTokens = cmp.Or(a.MetadataTokens, "optional")
	switch {
	case a.AccountID != aws.AccountID:
		return invalid("Attribute 'aws.account_id' is '%s', which is not the account of the installer role", a.AccountID)
	case a.BillingAccountID == "":
		return invalid("Attribute 'aws.billing_account_id' is required for hosted control plane clusters")
	case a.BillingAccountID != aws.AccountID:
		return invalid("Billing account %s not linked to organization %s at the aws marketplace", a.BillingAccountID, organizationID)
	case !creatorARN.MatchString(k.Spec.Properties["rosa_creator_arn"]):
		return invalid("Property 'rosa_creator_arn' must be the ARN of an IAM user or role in account %s", aws.AccountID)
	}
	if err := cmp.Or(checkMetadataTokens(a.MetadataTokens), checkTags(a.Tags), c.checkOCMRole()); err != nil {
		return err
	}
	if !c.account.HasServiceLinkedRole(aws.ELBService) {
		return invalid("The service-linked role 'AWSServiceRoleForElasticLoadBalancing' doesn't exist in AWS account %s", aws.AccountID)
	}
	return nil
}

func checkMetadataTokens(value string) error {
	if value != "optional" && value != "required" {
		return invalid("Attribute 'ec2_metadata_http_tokens' must be 'optional' or 'required', not '%s'", value)
	}
	return nil
}

func checkTags(tags map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if err := aws.CheckTag(key, tags[key]); err != nil {
			return invalid("Invalid AWS tag: %v", err)
		}
	}
	return nil
}

func admitRoles(c *call, k *cluster) error {
	s := &k.Spec.AWS.STS
	if err := c.checkAccountRoles(s); err != nil {
		return err
	}
	if s.OIDCConfig.ID == "" {
		return invalid("Attribute 'aws.sts.oidc_config.id' is required for hosted control plane clusters")
	}
	config, err := c.org.oidcConfig(s.OIDCConfig.ID)
	if err != nil {
		return invalid("%v", err)
	}
	s.OIDCConfig, s.OIDCEndpointURL, s.Enabled, s.ManagedPolicies = *config, config.IssuerURL, true, true
	return s.nameOperatorRoles()
}

func admitEncryption(_ *call, k *cluster) error {
	s := &k.Spec
	for _, arn := range []string{s.AWS.KMSKeyARN, s.AWS.EtcdEncryption.KMSKeyARN} {
		if parts := kmsKeyARN.FindStringSubmatch(arn); arn != "" && (parts == nil || parts[1] != s.Region.ID) {
			return invalid("'%s' is not the ARN of a KMS key in region '%s'", arn, s.Region.ID)
		}
	}
	s.EtcdEncryption = s.EtcdEncryption || s.FIPS || s.AWS.EtcdEncryption.KMSKeyARN != ""
	return nil
}

// admitProxy does not quote the URLs, which may hold passwords.
func admitProxy(_ *call, k *cluster) error {
	unusable := func(raw string, schemes ...string) bool {
		u, err := url.Parse(raw)
		return raw != "" && (err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme))
	}
	s := &k.Spec
	switch {
	case unusable(s.Proxy.HTTP, "http"):
		return invalid("Attribute 'proxy.http_proxy' must be a URL with the scheme 'http'")
	case unusable(s.Proxy.HTTPS, "http", "https"):
		return invalid("Attribute 'proxy.https_proxy' must be a URL with the scheme 'http' or 'https'")
	case s.Proxy.NoProxy != "" && s.Proxy.HTTP+s.Proxy.HTTPS == "":
		return invalid("Attribute 'proxy.no_proxy' needs 'proxy.http_proxy' or 'proxy.https_proxy'")
	case s.TrustBundle == "":
		return nil
	case !x509.NewCertPool().AppendCertsFromPEM([]byte(s.TrustBundle)):
		return invalid("Attribute 'additional_trust_bundle' must hold certificates in PEM form")
	}
	s.TrustBundle = "REDACTED"
	return nil
}
