package spec

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/Masterminds/semver/v3"
)

const leastAzureDisk, largestAzureDisk = 128, 4095

const (
	guid      = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	groupName = `[-a-z0-9_().]{0,89}[-a-z0-9_()]`
)

func azureIDFormat(noun, rest, example string) format {
	return format{regexp.MustCompile(`(?i)^/subscriptions/` + guid + `/resourceGroups/` + groupName + `/providers/` + rest + `$`),
		noun, "use /subscriptions/ID/resourceGroups/GROUP/providers/" + example}
}

var (
	azureRegionFormat = format{regexp.MustCompile(`^[A-Za-z][A-Za-z0-9 ]{2,40}$`), "an Azure region", "use one such as eastus"}
	guidFormat        = format{regexp.MustCompile(`(?i)^` + guid + `$`), "a GUID", "use the id that the Azure portal or az shows"}
	groupNameFormat   = format{regexp.MustCompile(`(?i)^` + groupName + `$`), "a valid resource group name",
		"use up to 90 letters, digits and -_(). with no dot last"}
	aroDomainFormat = format{regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`), "a label or a domain",
		"use a label such as payments or a domain such as aro.example.org, in lower case and with a letter first"}
	azureSizeFormat     = format{regexp.MustCompile(`(?i)^Standard_\w+$`), "a VM size", "use one such as " + DefaultWorkerSize}
	encryptionSetFormat = azureIDFormat("a disk encryption set's id", `Microsoft\.Compute/diskEncryptionSets/[-\w]{1,80}`,
		"Microsoft.Compute/diskEncryptionSets/NAME")
)

func (ps *Problems) aro(s Spec) {
	if s.Kind == KindRoleConfig {
		ps.Add("kind", "ARO has no roles to make apart from a cluster", "write kind: Cluster")
	}
	ps.unused("is for clusters on AWS", "remove it", setKey{"roles", s.Roles != Roles{}}, setKey{"aws", s.AWS != AWS{}})
	ps.unused("ARO's API has no such setting", "remove it, and set it in the cluster with oc", setKey{"network.proxy", !s.Network.Proxy.IsZero()},
		setKey{"identityProviders", len(s.IdentityProviders) > 0}, setKey{"groups", len(s.Groups) > 0})
	ps.unused("ARO has no such setting", "remove it; an Azure lock on the resource group does that", setKey{"deleteProtection", On(s.DeleteProtection)})
	ps.required("region", s.Region, azureRegionFormat)
	ps.azureCloud(s)
	ps.aroDomain(s)
	ps.azureTags(s.Tags)
	ps.ingress(s)
	for _, p := range RevertedByARO(s) {
		ps.add(p)
	}
	ps.azureNetwork(s)
	ps.aroMachines(s)

	a := s.Azure
	ps.optional("azure.subscription", a.Subscription, guidFormat)
	ps.optional("azure.resourceGroup", a.ResourceGroup, groupNameFormat)
	ps.optional("azure.managedResourceGroup", a.ManagedResourceGroup, groupNameFormat)
	if strings.EqualFold(a.ManagedResourceGroup, cmp.Or(a.ResourceGroup, s.defaultResourceGroup())) {
		ps.Add("azure.managedResourceGroup", "is the cluster's own resource group", "name one that does not exist; ARO makes it")
	}
	ps.resourceID("azure.diskEncryptionSet", a.DiskEncryptionSet, encryptionSetFormat, a.Subscription)
	ps.secret("azure.pullSecret", a.PullSecret)
	if own := a.ServicePrincipal; own != (ServicePrincipal{}) {
		// Not quoted: an id and its secret are easily swapped.
		if !guidFormat.pattern.MatchString(own.ClientID) {
			ps.Add("azure.servicePrincipal.clientID", "is missing, or is not a GUID", "give the application's client id")
		}
		if own.ClientSecret == (Secret{}) {
			ps.Add("azure.servicePrincipal.clientSecret", "is missing", howToGiveASecret)
		}
		ps.secret("azure.servicePrincipal.clientSecret", own.ClientSecret)
	}
	if zone := a.DNSZone; zone != (DNSZone{}) {
		ps.required("azure.dnsZone.name", strings.ToLower(zone.Name), dnsNameFormat)
		ps.required("azure.dnsZone.resourceGroup", zone.ResourceGroup, groupNameFormat)
		ps.optional("azure.dnsZone.subscription", zone.Subscription, guidFormat)
	}
}

// resourceID checks an id that must lie in the cluster's subscription.
func (ps *Problems) resourceID(path, id string, f format, subscription string) {
	ps.optional(path, id, f)
	if subscription != "" && f.pattern.MatchString(id) && !strings.EqualFold(strings.Split(id, "/")[2], subscription) {
		ps.Add(path, "lies in another subscription than the cluster's, "+quoteUnless(guidFormat, subscription),
			"use one of that subscription, or set azure.subscription")
	}
}

func (ps *Problems) azureCloud(s Spec) {
	region, cloud := AzureRegion(s.Region), s.Azure.Cloud
	switch known := oneOf(ps, "azure.cloud", cloud, false); {
	case known && cloud != AzurePublic && cloud != AzureUSGovernment:
		ps.Add("azure.cloud", fmt.Sprintf("ARO is not offered in %s", cloud), fmt.Sprintf("use %s or %s", AzurePublic, AzureUSGovernment))
	case strings.HasPrefix(region, "china"):
		ps.Add("region", "ARO is not offered in AzureChinaCloud", "use a region of the public cloud")
	case known && azureRegionFormat.pattern.MatchString(s.Region) && cloud != cloudOf(region):
		ps.Add("azure.cloud", fmt.Sprintf("%s has no region %s", cloud, region), fmt.Sprintf("use %s, or another region", cloudOf(region)))
	}
}

func (ps *Problems) aroDomain(s Spec) {
	ps.optional("domain", s.Domain, aroDomainFormat)
	if !aroDomainFormat.pattern.MatchString(s.Domain) {
		return
	}
	label, rest, _ := strings.Cut(s.Domain, ".")
	if suffix := serviceDomain.FindString(s.Domain); suffix != "" && rest != AzureRegion(s.Region)+suffix {
		ps.Add("domain", fmt.Sprintf("ARO gives out only LABEL.%s%s here", AzureRegion(s.Region), suffix), "write the label alone: "+label)
	}
	if longest := 253 - len("console-openshift-console.apps."); len(s.Domain) > longest {
		ps.Add("domain", "leaves no room for the console's host name", fmt.Sprintf("use up to %d characters", longest))
	}
}

func (ps *Problems) azureTags(tags map[string]string) {
	// Azure allows 50, and two are ours.
	const maxTags = 48
	if len(tags) > maxTags {
		ps.Add("tags", fmt.Sprintf("%d tags leave no room for shiftwiz's own", len(tags)), fmt.Sprintf("keep at most %d", maxTags))
	}
	folded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		path, lower := child("tags", key), strings.ToLower(key)
		switch {
		case key == "" || utf8.RuneCountInString(key) > 512 || utf8.RuneCountInString(tags[key]) > 256:
			ps.Add(path, "the tag has a length that Azure refuses", "use 1 to 512 characters for a key, and up to 256 for a value")
		case strings.ContainsAny(key, `<>%&\?/`) || strings.ContainsFunc(key, unicode.IsControl):
			ps.Add(path, "the key has a character that Azure refuses", `leave out <>%&\?/ and control characters`)
		case strings.HasPrefix(lower, "shiftwiz-"):
			ps.Add(path, "shiftwiz sets this tag", "choose another key")
		case folded[lower] != "":
			ps.Add(path, fmt.Sprintf("Azure takes this for the same key as %q", folded[lower]), "keep one")
		}
		folded[lower] = key
	}
}

func (ps *Problems) aroMachines(s Spec) {
	ps.azureSize("azure.controlPlaneMachineType", s.Azure.ControlPlaneMachineType, true, s.Version)
	if len(s.Pools) == 0 {
		return
	}
	const inCluster = "remove it, and use MachineSets once the cluster is up"
	pool := s.Pools[0]
	ps.unused("ARO's API takes one pool", inCluster, setKey{"pools[1]", len(s.Pools) > 1})
	ps.required("pools[0].name", pool.Name, poolFormat)
	ps.optional("pools[0].machineType", pool.MachineType, azureSizeFormat)
	ps.within("pools[0].replicas", pool.Replicas, 0, maxWorkers)
	ps.within("pools[0].diskGiB", pool.DiskGiB, 75, largestAzureDisk)
	ps.unused("ARO's API takes only a size, a count and a disk", inCluster,
		setKey{"pools[0].minReplicas", pool.MinReplicas != nil}, setKey{"pools[0].maxReplicas", pool.MaxReplicas != nil},
		setKey{"pools[0].labels", len(pool.Labels) > 0}, setKey{"pools[0].taints", len(pool.Taints) > 0},
		setKey{"pools[0].zones", len(pool.Zones) > 0}, setKey{"pools[0].securityGroups", len(pool.SecurityGroups) > 0})
}

func (ps *Problems) azureSize(path, name string, controlPlane bool, version string) {
	size := FindAzureSize(name)
	v, err := semver.NewVersion(version)
	switch {
	case name == "":
	case size.Name == "":
		var names []string
		for _, size := range azureSizes() {
			if size.ControlPlane || !controlPlane {
				names = append(names, size.Name)
			}
		}
		ps.Add(path, fmt.Sprintf("%q is not a size that ARO takes", name), DidYouMean("%s", name, names, "use one such as Standard_D8s_v5"))
	case controlPlane && !size.ControlPlane:
		ps.Add(path, "ARO takes "+size.Name+" only for workers", "use one such as "+DefaultControlPlaneSize)
	case size.needs419() && err == nil && v.LessThan(semver.New(4, 19, 0, "", "")):
		ps.Add(path, fmt.Sprintf("%s needs OpenShift 4.19 or later, not %s", size.Name, version), "choose another size or version")
	}
}
