package azure

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
)

const groupID = `(?i)^/subscriptions/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/resourceGroups/` + armName

var (
	clusterDomain = regexp.MustCompile(`^[a-z][-a-z0-9]{0,61}[a-z0-9](\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)*$`)
	validGroupID  = regexp.MustCompile(groupID + `$`)
	validSubnetID = regexp.MustCompile(groupID +
		`/providers/Microsoft\.Network/virtualNetworks/[-a-z0-9_.]{2,64}/subnets/[-a-z0-9_.]{2,80}$`)
	validDiskSetID = regexp.MustCompile(groupID + `/providers/Microsoft\.Compute/diskEncryptionSets/[-a-z0-9_]{1,80}$`)
	minorVersion   = regexp.MustCompile(`^4\.(19|[2-9]\d)\.`)

	reservedRanges = []string{"100.64.0.0/16", "100.88.0.0/16", "169.254.169.0/29"}
)

func targeted(code, target, format string, args ...any) error {
	return &fault{status: http.StatusBadRequest, Code: code, Message: fmt.Sprintf(format, args...), Target: target}
}

func parameter(path, format string, args ...any) error {
	return targeted("InvalidParameter", "properties."+path, format, args...)
}

// expect returns the RP's error for a value, or nil if the value is valid.
func expect[T string | int](valid bool, path string, value T, rule string) error {
	if valid {
		return nil
	}
	return parameter(path, "The provided value '%v' is invalid: %s.", value, rule)
}

func either(path, value, a, b string) error {
	return expect(value == a || value == b, path, value, "must be "+a+" or "+b)
}

// checkStatic returns the first failure among the rules that need only the document.
func (c *call) checkStatic(d *clusterDocument, region string, create bool) error {
	switch {
	case !strings.EqualFold(d.ID, c.id):
		return targeted("MismatchingResourceID", "id", "The provided resource ID '%s' does not match the URL.", d.ID)
	case !strings.EqualFold(d.Name, nameOf(c.id)):
		return targeted("MismatchingResourceName", "name", "The provided resource name '%s' does not match the URL.", d.Name)
	case !strings.EqualFold(d.Type, c.route.resourceType()):
		return targeted("MismatchingResourceType", "type", "The provided resource type '%s' does not match the URL.", d.Type)
	case !strings.EqualFold(d.Location, region):
		return targeted("InvalidParameter", "location", "The provided location '%s' is invalid.", d.Location)
	}
	p := &d.Properties
	err := cmp.Or(
		c.checkClusterProfile(p, region),
		expect(guid.MatchString(p.Principal.ClientID), "servicePrincipalProfile.clientId", p.Principal.ClientID, "must be a UUID"),
		expect(p.Principal.Secret != "", "servicePrincipalProfile.clientSecret", "", "must not be empty"),
		p.checkNetworkProfile(create),
		c.checkMasterProfile(p),
		either("apiserverProfile.visibility", p.API.Visibility, public, private),
	)
	switch {
	case err != nil || !create:
		return err
	case len(p.WorkerStatus) > 0:
		return parameter("workerProfilesStatus", "The worker profiles' status must not be set.")
	case len(p.Workers) != 1:
		return parameter("workerProfiles", "There should be exactly one worker profile.")
	case len(p.Ingresses) != 1:
		return cmp.Or(p.checkWorkerProfile(), parameter("ingressProfiles", "There should be exactly one ingress profile."))
	}
	in := p.Ingresses[0]
	path := "ingressProfiles['" + in.Name + "']"
	return cmp.Or(p.checkWorkerProfile(), expect(in.Name == "default", path+".name", in.Name, "must be default"),
		either(path+".visibility", in.Visibility, public, private))
}

func (c *call) checkClusterProfile(p *clusterProperties, region string) error {
	profile, base := p.Cluster, "."+c.environment().clusterDomain
	var pullSecret struct {
		Auths map[string]map[string]json.RawMessage
	}
	if profile.PullSecret != "" && json.Unmarshal([]byte(profile.PullSecret), &pullSecret) != nil {
		return parameter("clusterProfile.pullSecret", "The provided pull secret is invalid.")
	}
	label := strings.TrimSuffix(profile.Domain, "."+region+base)
	const groupPath = "clusterProfile.resourceGroupId"
	return cmp.Or(
		expect(clusterDomain.MatchString(profile.Domain), "clusterProfile.domain", profile.Domain,
			"must be a lower-case DNS name that begins with a letter"),
		expect(!strings.HasSuffix(profile.Domain, base) || !strings.Contains(label, "."), "clusterProfile.domain", profile.Domain,
			"must be one label under "+region+base),
		expect(validGroupID.MatchString(profile.GroupID), groupPath, profile.GroupID, "must be the id of a resource group"),
		expect(within(profile.GroupID, c.subscription()), groupPath, profile.GroupID, "must be in the cluster's subscription"),
		expect(!within(c.id, profile.GroupID), groupPath, profile.GroupID, "must differ from the cluster's resource group"),
		either("clusterProfile.fipsValidatedModules", profile.FIPS, enabled, disabled),
	)
}

func checkCIDR(field, text string, longest int) error {
	path := "networkProfile." + field
	prefix, err := netip.ParsePrefix(text)
	if err != nil || !prefix.Addr().Is4() {
		return expect(false, path, text, "must be an IPv4 CIDR")
	}
	for _, reserved := range reservedRanges {
		if prefix.Overlaps(netip.MustParsePrefix(reserved)) {
			return targeted("InvalidCIDRRange", "properties.networkProfile",
				"The range '%s' meets %s, which the cluster uses internally.", text, reserved)
		}
	}
	if prefix.Bits() <= longest && prefix != prefix.Masked() {
		return targeted("InvalidNetworkAddress", "properties."+path,
			"The provided CIDR '%s' is invalid, expecting: '%s'.", text, prefix.Masked())
	}
	return expect(prefix.Bits() <= longest, path, text, fmt.Sprintf("must be /%d or larger", longest))
}

func (p *clusterProperties) checkNetworkProfile(create bool) error {
	const outboundPath, balancerPath = "networkProfile.outboundType", "networkProfile.loadBalancerProfile"
	n := p.Network
	routed := n.OutboundType == userDefinedRouting
	// The RP looks at the first ingress profile, whatever its name.
	hidden := len(p.Ingresses) == 0 || p.API.Visibility == private && p.Ingresses[0].Visibility == private
	err := cmp.Or(
		checkCIDR("podCidr", n.PodCIDR, 18), checkCIDR("serviceCidr", n.ServiceCIDR, 22),
		either(outboundPath, cmp.Or(n.OutboundType, loadBalancer), loadBalancer, userDefinedRouting),
		expect(!routed || hidden, outboundPath, n.OutboundType, "the API server and the ingress must both be private"),
	)
	switch lb := n.LoadBalancer; {
	case err != nil || lb == nil:
		return err
	case routed:
		return parameter(balancerPath, "A loadBalancerProfile cannot be used with UserDefinedRouting.")
	case lb.Managed != nil && (lb.Managed.Count < 1 || lb.Managed.Count > 20):
		return expect(false, balancerPath+".managedOutboundIps.count", lb.Managed.Count, "must be from 1 to 20")
	case create && lb.Effective != nil:
		return parameter(balancerPath+".effectiveOutboundIps", "The field effectiveOutboundIps is read only.")
	}
	return nil
}

func (p *clusterProperties) checkSize(path, name string, master bool) error {
	s, known := sizeOf(name)
	return cmp.Or(
		expect(known && (s.controlPlane || !master), path+".vmSize", name, "this VM size is not supported for the role"),
		expect(!s.needs419() || minorVersion.MatchString(p.Cluster.Version), path+".vmSize", name,
			"this VM size needs OpenShift 4.19 or later"),
	)
}

func (c *call) checkMasterProfile(p *clusterProperties) error {
	m := p.Master
	return cmp.Or(
		p.checkSize("masterProfile", m.VMSize, true),
		expect(validSubnetID.MatchString(m.SubnetID) && within(m.SubnetID, c.subscription()),
			"masterProfile.subnetId", m.SubnetID, "must be the id of a subnet in the cluster's subscription"),
		either("masterProfile.encryptionAtHost", m.EncryptionAtHost, enabled, disabled),
		expect(m.DiskSetID == "" || validDiskSetID.MatchString(m.DiskSetID) && within(m.DiskSetID, c.subscription()),
			"masterProfile.diskEncryptionSetId", m.DiskSetID, "must be the id of a disk encryption set in the cluster's subscription"),
	)
}

func (p *clusterProperties) checkWorkerProfile() error {
	w, m := p.Workers[0], p.Master
	path := "workerProfiles['" + w.Name + "']"
	return cmp.Or(
		expect(w.Name == "worker", path+".name", w.Name, "must be worker"),
		p.checkSize(path, w.VMSize, false),
		expect(w.DiskGB >= 128, path+".diskSizeGB", w.DiskGB, "must be at least 128"),
		expect(validSubnetID.MatchString(w.SubnetID), path+".subnetId", w.SubnetID, "must be the id of a subnet"),
		either(path+".encryptionAtHost", w.EncryptionAtHost, enabled, disabled),
		expect(within(w.SubnetID, topOf(m.SubnetID)) && !strings.EqualFold(w.SubnetID, m.SubnetID), path+".subnetId", w.SubnetID,
			"must be another subnet of the master's vnet"),
		expect(w.Count >= 2 && w.Count <= 50, path+".count", w.Count, "must be from 2 to 50"),
		expect(strings.EqualFold(w.DiskSetID, m.DiskSetID), path+".subnetId", w.DiskSetID, "must be the master's disk encryption set"),
	)
}
