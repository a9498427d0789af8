package spec

import (
	"cmp"
	"fmt"
	"strings"
)

// checkARO applies the rules across keys for every ARO cluster, new or existing.
func checkARO(ps *Problems, s Spec) {
	checkAzureCloud(ps, s)
	checkARODomain(ps, s)
	checkAzureTags(ps, s)
	checkIngress(ps, s)
	*ps = append(*ps, RevertedByARO(s)...)
	checkAzureNetwork(ps, s)
	ps.addIf(len(s.Pools) > 1, "pools[1]", "ARO's API supports only one pool", useMachineSets)
	ps.addIf(strings.EqualFold(s.Azure.ManagedResourceGroup, cmp.Or(s.Azure.ResourceGroup, s.defaultResourceGroup())),
		"azure.managedResourceGroup", "is the cluster's own resource group", "name a group that does not exist; ARO creates it")
}

func checkAzureCloud(ps *Problems, s Spec) {
	region, cloud := AzureRegion(s.Region), s.Azure.Cloud
	switch {
	case cloud != "" && cloud != AzurePublic && cloud != AzureUSGovernment:
		ps.Add("azure.cloud", fmt.Sprintf("ARO is not offered in %s", cloud), fmt.Sprintf("use %s or %s", AzurePublic, AzureUSGovernment))
	case strings.HasPrefix(region, "china"):
		ps.Add("region", "ARO is not offered in AzureChinaCloud", "use a region of the public cloud")
	case cloud != "" && azureRegionFormat.matches(s.Region) && cloud != cloudOf(region):
		ps.Add("azure.cloud", fmt.Sprintf("%s has no region %s", cloud, region), fmt.Sprintf("use %s, or another region", cloudOf(region)))
	}
}

func checkARODomain(ps *Problems, s Spec) {
	label, rest, _ := strings.Cut(s.Domain, ".")
	if suffix := serviceDomain.FindString(s.Domain); suffix != "" && rest != AzureRegion(s.Region)+suffix {
		message := fmt.Sprintf("ARO assigns only LABEL.%s%s in this region", AzureRegion(s.Region), suffix)
		ps.Add("domain", message, "write only the label: "+label)
	}
	if longest := 253 - len("console-openshift-console.apps."); len(s.Domain) > longest {
		ps.Add("domain", "leaves no room for the console's host name", fmt.Sprintf("use up to %d characters", longest))
	}
}

func checkAzureSize(ps *Problems, s Spec, path, name string, controlPlane bool) {
	size := FindAzureSize(name)
	switch {
	case name == "":
	case size.Name == "":
		var names []string
		for _, size := range azureSizes() {
			if size.ControlPlane || !controlPlane {
				names = append(names, size.Name)
			}
		}
		fix := DidYouMean("%s", name, names, "use one such as Standard_D8s_v5")
		ps.Add(path, fmt.Sprintf("%q is not a size that ARO supports", name), fix)
	case controlPlane && !size.ControlPlane:
		ps.Add(path, "ARO supports "+size.Name+" only for workers", "use one such as "+DefaultControlPlaneSize)
	case size.needs419() && versionFormat.matches(s.Version) && CompareVersions(s.Version, "4.19") < 0:
		ps.Add(path, fmt.Sprintf("%s needs OpenShift 4.19 or later, not %s", size.Name, s.Version), "choose another size or version")
	}
}

// RevertedByARO lists the settings of the default ingress profile that ARO would change back.
func RevertedByARO(s Spec) (ps Problems) {
	defaultProfile, at := s.profile(DefaultIngress)
	path := index("ingress", at)
	if defaultProfile.CertificateSecret != "" && !s.CustomDomain() {
		const replaced = "on ARO's own domain, every update of the cluster replaces the certificate %q with ARO's"
		ps.Add(path+".certificateSecret", fmt.Sprintf(replaced, defaultProfile.CertificateSecret),
			"remove it, or move it to an additional profile; the default profile keeps a certificate only on a custom domain")
	}
	ps.addIf(defaultProfile.Replicas != nil && *defaultProfile.Replicas == 1,
		path+".replicas", "ARO raises the default profile's 1 replica to 2", "use 2 or more, or remove it")
	return ps
}
