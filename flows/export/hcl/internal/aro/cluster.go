package aro

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// addresses are the IP address of the API, and a map from the name of each profile that ARO lists to its address.
type addresses struct{ api, ingress tf.Expr }

func (w *writer) cluster(stored export.Resource[azure.ClusterIn, azure.ClusterOut], n network, own identity) addresses {
	s, a, file := w.Spec, w.Spec.Azure, w.File("cluster.tf")
	domain, managedGroup := w.names(file)
	cluster := w.place(file.Resource("azurerm_redhat_openshift_cluster", "this"), s.Name).Import(string(stored.In.ID)).
		Comment("Only the tags and the service principal change in place. Without ignore_changes, an upgrade or an additional "+
			"ingress profile would make Terraform replace the cluster.").
		Ignore("cluster_profile[0].version", "ingress_profile").After(w.prerequisites...)
	var pullSecret tf.Expr
	if a.PullSecret != (spec.Secret{}) {
		pullSecret = w.Secret("pull_secret", "The Red Hat pull secret, as JSON. ARO accepts it only at creation.", a.PullSecret)
		cluster.Ignore("cluster_profile[0].pull_secret")
	}
	cluster.Block("cluster_profile").Set("domain", domain).Set("version", w.version(stored.Out.Version)).
		Set("managed_resource_group_name", managedGroup).Flag("fips_enabled", spec.On(s.FIPS)).Set("pull_secret", pullSecret)
	cluster.Block("network_profile").Text("pod_cidr", s.Network.PodCIDR).Text("service_cidr", s.Network.ServiceCIDR).
		Set("outbound_type", tf.String(a.OutboundType)).Flag("preconfigured_network_security_group_enabled", spec.On(a.PreconfiguredNSG))
	if a.OutboundIPs != nil {
		w.Omit("azure.outboundIPs", "azurerm 4 cannot set it. %s", w.Outcome("A new cluster gets one outbound address."))
	}
	w.machines(cluster, n)
	cluster.Block("api_server_profile").Set("visibility", tf.String(s.API.Visibility))
	cluster.Block("ingress_profile").Set("visibility", tf.String(s.IngressVisibility()))
	principal := cluster.Block("service_principal").Set("client_id", own.principal.Ref("client_id")).Set("client_secret", own.secret)
	if own.secret == "" {
		// The argument is required, and is sent only when it changes. A replacement would send it, and fail after deleting the cluster.
		secret := w.Variable(tf.Variable{Name: "client_secret", Sensitive: true, Default: "null",
			Description: "A secret of the cluster's service principal. It is needed only to replace the cluster."})
		principal.Set("client_secret", tf.Code(`coalesce(%s, "unchanged")`, secret)).
			Comment("This value is not sent, so the cluster keeps its secret. Set the variable before you remove prevent_destroy.")
		cluster.Ignore("service_principal[0].client_secret")
	}
	if w.Importing {
		// azurerm replaces an imported cluster for almost any difference.
		cluster.PreventDestroy()
	}
	// ARO sorts the profiles by name, so the first may not be the default.
	byName := tf.Code("{ for profile in %s : profile.name => profile.ip_address }", cluster.Ref("ingress_profile"))
	at := addresses{api: cluster.Ref("api_server_profile[0].ip_address"), ingress: file.Local("ingress_addresses", byName)}
	w.Output("cluster_id", "The cluster's id in Azure.", cluster.Ref("id"))
	w.Output("api_url", "The URL of the Kubernetes API.", cluster.Ref("api_server_profile[0].url"))
	w.Output("console_url", "The URL of the web console.", cluster.Ref("console_url"))
	w.Output("api_address", "The IP address of the Kubernetes API.", at.api)
	w.Output("ingress_addresses", "The IP address of each ingress profile, by name.", at.ingress)
	w.Output("client_id", "The client id of the cluster's service principal.", own.principal.Ref("client_id"))
	return at
}

// names derives the names that a run would choose at random. A domain label must be unique among all of a region's customers.
func (w *writer) names(file *tf.File) (domain, managedGroup tf.Expr) {
	s := w.Spec
	domain, managedGroup = tf.Optional(s.Domain), tf.Optional(s.Azure.ManagedResourceGroup)
	if domain != "" && managedGroup != "" {
		return domain, managedGroup
	}
	// The seed refers to no resource, so that the plan shows the label.
	seed := tf.Text(w.subscription, tf.String("/"+s.Azure.ResourceGroup+"/"+s.Name))
	label := file.Local("label", tf.Text(`"s"`, tf.Code("substr(sha256(%s), 0, 11)", seed)))
	return cmp.Or(domain, label), cmp.Or(managedGroup, tf.Text(`"aro-"`, label))
}

var plainVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// version prefers the version that the cluster was last seen with, if azurerm accepts it.
func (w *writer) version(live string) tf.Expr {
	if plainVersion.MatchString(live) {
		return tf.String(live)
	}
	return w.Version(w.Spec.Version, "az aro get-versions --location "+w.Spec.Region)
}

func (w *writer) machines(cluster *tf.Block, n network) {
	a, pool := w.Spec.Azure, w.Spec.Pools[0]
	profile := func(kind, size string, subnet *tf.Block) *tf.Block {
		return cluster.Block(kind).Text("vm_size", size).Set("subnet_id", subnet.Ref("id")).
			Flag("encryption_at_host_enabled", spec.On(a.EncryptionAtHost)).Set("disk_encryption_set_id", n.encryptionSet)
	}
	const minWorkers, maxWorkers = 3, 60
	count := min(max(*pool.Replicas, minWorkers), maxWorkers)
	outOfRange := fmt.Sprintf("azurerm accepts %d to %d workers, so the module has %d.", minWorkers, maxWorkers, count)
	profile("main_profile", a.ControlPlaneMachineType, n.controlPlane)
	profile("worker_profile", pool.MachineType, n.workers).Set("node_count", tf.Number(count)).Set("disk_size_gb", tf.Count(pool.DiskGiB))
	if *pool.Replicas > maxWorkers || *pool.Replicas < minWorkers && w.Importing {
		w.Omit("pools[0].replicas", "%s Terraform ignores it, so the cluster keeps %d.", outOfRange, *pool.Replicas)
		cluster.Ignore("worker_profile[0].node_count")
	} else if *pool.Replicas < minWorkers {
		w.Omit("pools[0].replicas", "%s To have %d, scale down a MachineSet.", outOfRange, *pool.Replicas)
	}
	if pool.Name != w.Spec.Offering().DefaultPool {
		w.Omit("pools[0].name", "omitted, because ARO always names its pool worker.")
	}
	if w.existingVnet() != "" {
		// The data sources use the letter case of the spec's first id for both ids, but ARO stores each as it was sent.
		cluster.IgnoreImported("main_profile[0].subnet_id", "worker_profile[0].subnet_id")
	}
}
