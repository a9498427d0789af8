package azure

import (
	"fmt"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/kube"
)

const (
	aroVersion     = "2023-11-22"
	defaultVersion = "4.18.34"
	apiPort        = "6443"
)

// versions is unsorted, like the RP's list.
var versions = []string{"4.18.26", "4.19.20", "4.20.15", defaultVersion, "4.19.24"}

// cluster is the stored state of a cluster. The only read-only field in its document is systemData.
type cluster struct {
	clusterDocument
	UID, InfraID, Region, Password string
	// FQDN is the cluster's full domain. The RP manages its DNS unless Custom is set.
	FQDN   string
	Custom bool
	// FirstClientID stays reserved even after the service principal is changed.
	FirstClientID string

	// Started is when the last operation began. If that operation failed, FailedWhile is its state.
	Started     time.Time
	FailedWhile state
	// Deployed means that the cluster has a managed resource group and machines.
	Deployed, Installed bool
	APIIP, IngressIP    string
}

func (k *cluster) subnetIDs() []string {
	return []string{k.Properties.Master.SubnetID, k.Properties.Workers[0].SubnetID}
}

func (k *cluster) managed(resourceType, suffix string) string {
	return k.Properties.Cluster.GroupID + "/providers/" + resourceType + "/" + k.InfraID + suffix
}

func (k *cluster) securityGroupID() string { return k.managed(securityGroupType, "-nsg") }

func (k *cluster) interfaceID() string {
	return k.managed(networkProvider+"/networkInterfaces", "-nic/ipConfigurations/pipConfig")
}

// serving reports whether the cluster is installed and no deletion has been attempted.
func (k *cluster) serving() bool {
	return k.Installed && k.Properties.State != deleting && k.FailedWhile != deleting
}

// Sites describes the installed clusters to the Kubernetes simulator.
func (a *Clouds) Sites() []kube.Site {
	var sites []kube.Site
	for _, w := range a.ByName {
		for _, k := range w.Clusters {
			if k.Installed {
				sites = append(sites, a.site(w, k))
			}
		}
	}
	return sites
}

func (a *Clouds) site(w *cloud, k *cluster) kube.Site {
	p, host := k.Properties, "api."+k.FQDN
	return kube.Site{
		ID: k.UID, Name: k.Name, Region: k.Region, Platform: kube.Azure, Serving: k.serving(),
		APIHost: host, APIPort: apiPort, Private: p.API.Visibility == private,
		Unresolved: k.Custom && !a.resolves(host, k.APIIP), SelfSigned: k.Custom,
		AppsDomain: "apps." + k.FQDN, InternalIngress: p.Ingresses[0].Visibility == private, IngressIP: k.IngressIP,
		Subnet: w.Subnets.get(p.Workers[0].SubnetID).span(),
	}
}

// Named maps the site id of each cluster with the given name to whether it is ready.
func (a *Clouds) Named(name string) map[string]bool {
	found := map[string]bool{}
	for _, w := range a.ByName {
		for _, k := range w.Clusters {
			if strings.EqualFold(k.Name, name) {
				found[k.UID] = k.serving()
			}
		}
	}
	return found
}

// enriched returns the document with the fields that the RP reads from the cluster itself.
func (c *call) enriched(k *cluster) clusterDocument {
	out := k.clone()
	p := &out.Properties
	p.API.IP = k.APIIP
	if !k.Installed {
		return out
	}
	p.API.URL, p.Console.URL = "https://api."+k.FQDN+":"+apiPort+"/", "https://console-openshift-console.apps."+k.FQDN+"/"
	p.Ingresses[0].IP = k.IngressIP
	if lb := p.Network.LoadBalancer; lb != nil && lb.Managed != nil {
		for i := range lb.Managed.Count {
			lb.Effective = append(lb.Effective, reference{k.managed(networkProvider+"/publicIPAddresses", fmt.Sprint("-pip-v4-", i))})
		}
	}
	if p.State == deleting {
		return out
	}
	p.Ingresses = nil
	for _, in := range c.fleet.Ingresses(k.UID) {
		visibility := map[string]string{"Internal": private, "External": public}[in.Scope]
		p.Ingresses = append(p.Ingresses, ingressProfile{in.Name, visibility, in.Address})
	}
	r, _ := c.environment().region(k.Region)
	zones := r.zones(p.Workers[0].VMSize)
	if len(zones) == 0 {
		zones = []string{""}
	}
	for i, zone := range zones {
		set := p.Workers[0]
		set.Name, set.Count = k.InfraID+"-worker-"+k.Region+zone, (set.Count+len(zones)-1-i)/len(zones)
		if set.Count == 0 {
			set = workerProfile{Name: set.Name}
		}
		p.WorkerStatus = append(p.WorkerStatus, set)
	}
	return out
}

func (c *call) viewCluster(k *cluster) clusterDocument {
	out := c.enriched(k)
	out.Properties.Cluster.PullSecret, out.Properties.Principal.Secret = "", ""
	return out
}

func (c *call) clusterView(_ *cloud, k *cluster) clusterDocument { return c.viewCluster(k) }

func getCluster(c *call) (wire.Reply, error) { return getter(clusters, c.clusterView)(c) }

func listClusters(c *call) (wire.Reply, error) { return lister(clusters, c.clusterView)(c) }

func listVersions(c *call) (wire.Reply, error) {
	if r, _ := c.environment().region(c.names[1]); !r.aro {
		return wire.Reply{}, unservedRegion(c.names[1])
	}
	type version struct {
		header
		Properties map[string]string `json:"properties"`
	}
	var out list[version]
	for _, v := range versions {
		out.Value = append(out.Value, version{header{Name: v, Type: aroProvider + "/OpenShiftVersion"}, map[string]string{"version": v}})
	}
	return ok(out)
}

func notAllowed(k *cluster) error {
	if k.Properties.State == failed {
		return invalid("RequestNotAllowed",
			"Request is not allowed on a cluster that failed while %s. Delete the cluster.", strings.ToLower(string(k.FailedWhile)))
	}
	return invalid("RequestNotAllowed", "Request is not allowed in provisioningState '%s'.", k.Properties.State)
}

func (c *call) servingCluster() (*cluster, error) {
	k := c.Clusters.get(topOf(c.id))
	switch {
	case k == nil:
		return nil, missing(topOf(c.id))
	case !k.serving():
		return nil, notAllowed(k)
	}
	return k, nil
}

func listCredentials(c *call) (wire.Reply, error) {
	k, err := c.servingCluster()
	if err != nil {
		return wire.Reply{}, err
	}
	return ok(map[string]string{"kubeadminUsername": "kubeadmin", "kubeadminPassword": k.Password})
}

func listAdminCredentials(c *call) (wire.Reply, error) {
	k, err := c.servingCluster()
	if err != nil {
		return wire.Reply{}, err
	}
	config, err := kube.AdminKubeconfig(c.clouds.site(c.cloud, k), c.authority)
	if err != nil {
		return wire.Reply{}, err
	}
	return ok(map[string][]byte{"kubeconfig": config})
}
