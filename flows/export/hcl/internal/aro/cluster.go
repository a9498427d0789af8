package aro

import (
	"fmt"
	"regexp"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

type storedCluster = export.Resource[azure.ClusterIn, azure.ClusterOut]

// addresses are where a cluster answers.
type addresses struct {
	api tf.Expr
	// ingress maps the name of each profile that ARO lists to its address.
	ingress tf.Expr
}

func (w *writer) cluster(stored storedCluster, n network, own identity) addresses {
	s, a, file := w.Spec, w.Spec.Azure, w.m.File("cluster.tf")
	domain, managedGroup := w.names(file)
	cluster := w.place(file.Resource("azurerm_redhat_openshift_cluster", "this"), s.Name).Import(w.exists, string(stored.In.ID)).
		Comment("Only its tags and service principal change in place. What is ignored would replace it after an upgrade, or once it has a further ingress profile.").
		Ignore("cluster_profile[0].version", "ingress_profile").After(w.before...)

	var pullSecret tf.Expr
	if a.PullSecret != (spec.Secret{}) {
		pullSecret = w.m.Variable(tf.Variable{Name: "pull_secret", Sensitive: true, Description: "The Red Hat pull secret, as JSON. ARO takes it only at creation."})
		cluster.Ignore("cluster_profile[0].pull_secret")
	}
	cluster.Block("cluster_profile").Set("domain", domain).Set("version", w.version(stored.Out.Version)).
		Set("managed_resource_group_name", managedGroup).Set("fips_enabled", tf.If(spec.On(s.FIPS), "true")).Set("pull_secret", pullSecret)
	cluster.Block("network_profile").Set("pod_cidr", tf.String(s.Network.PodCIDR)).Set("service_cidr", tf.String(s.Network.ServiceCIDR)).
		Set("outbound_type", tf.String(a.OutboundType)).Set("preconfigured_network_security_group_enabled", tf.If(spec.On(a.PreconfiguredNSG), "true"))
	w.machines(cluster, n)
	cluster.Block("api_server_profile").Set("visibility", tf.String(s.API.Visibility))
	cluster.Block("ingress_profile").Set("visibility", tf.String(s.IngressVisibility()))

	principal := cluster.Block("service_principal").Set("client_id", own.principal.Ref("client_id")).Set("client_secret", own.secret)
	if own.secret == "" {
		// The argument is required, and is sent only when it changes. A replacement would be sent it, and fail once the cluster is gone.
		secret := w.m.Variable(tf.Variable{Name: "client_secret", Sensitive: true, Default: "null",
			Description: "A secret of the cluster's service principal. It is needed only to replace the cluster."})
		principal.Comment("The cluster keeps the secret that it has, and this one is not sent. Set the variable before you take away prevent_destroy to replace it.").
			Set("client_secret", tf.Code(`coalesce(%s, "unchanged")`, secret))
		cluster.Ignore("service_principal[0].client_secret")
	}
	if w.exists {
		// azurerm answers almost any difference from the imported cluster by replacing it.
		cluster.PreventDestroy()
	}

	// ARO sorts the profiles by name, so the first need not be the default.
	at := addresses{api: cluster.Ref("api_server_profile[0].ip_address"),
		ingress: file.Local("ingress_addresses", tf.Code("{ for profile in %s : profile.name => profile.ip_address }", cluster.Ref("ingress_profile")))}
	w.m.Output("cluster_id", "The cluster's id in Azure.", cluster.Ref("id"))
	w.m.Output("api_url", "The URL of the Kubernetes API.", cluster.Ref("api_server_profile[0].url"))
	w.m.Output("console_url", "The URL of the web console.", cluster.Ref("console_url"))
	w.m.Output("api_address", "The IP address of the Kubernetes API.", at.api)
	w.m.Output("ingress_addresses", "The IP address of each ingress profile, by name.", at.ingress)
	w.m.Output("client_id", "The client id of the cluster's service principal.", own.principal.Ref("client_id"))
	return at
}

// names derives those that a run would draw at random. A domain label must be unique among all of a region's customers.
func (w *writer) names(file *tf.File) (domain, managedGroup tf.Expr) {
	s := w.Spec
	domain, managedGroup = tf.Optional(s.Domain), tf.Optional(s.Azure.ManagedResourceGroup)
	if domain != "" && managedGroup != "" {
		return domain, managedGroup
	}
	// It refers to no resource, so that the plan shows it.
	seed := tf.Text(w.subscription, tf.String("/"+s.Azure.ResourceGroup+"/"+s.Name))
	label := file.Local("label", tf.Text(`"s"`, tf.Code("substr(sha256(%s), 0, 11)", seed)))
	if domain == "" {
		domain = label
	}
	if managedGroup == "" {
		managedGroup = tf.Text(`"aro-"`, label)
	}
	return domain, managedGroup
}

var plainVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// version is the one that the cluster was last seen with, if azurerm takes that.
func (w *writer) version(live string) tf.Expr {
	if plainVersion.MatchString(live) {
		return tf.String(live)
	}
	return w.m.Version(w.Spec.Version, "az aro get-versions --location "+w.Spec.Region)
}

func (w *writer) machines(cluster *tf.Block, n network) {
	a, pool := w.Spec.Azure, w.Spec.Pools[0]
	profile := func(kind, size string, subnet *tf.Block) *tf.Block {
		return cluster.Block(kind).Set("vm_size", tf.String(size)).Set("subnet_id", subnet.Ref("id")).
			Set("encryption_at_host_enabled", tf.If(spec.On(a.EncryptionAtHost), "true")).Set("disk_encryption_set_id", n.encryptionSet)
	}
	const fewest, most = 3, 60
	profile("main_profile", a.ControlPlaneMachineType, n.controlPlane)
	profile("worker_profile", pool.MachineType, n.workers).Set("node_count", tf.Number(min(max(*pool.Replicas, fewest), most))).
		Set("disk_size_gb", tf.Count(pool.DiskGiB))
	switch {
	case *pool.Replicas > most:
		w.m.Note(fmt.Sprintf("pools[0].replicas: azurerm takes no more than %d, so the module says that and ignores it. "+
			"The cluster keeps its %d.", most, *pool.Replicas))
		cluster.Ignore("worker_profile[0].node_count")
	case *pool.Replicas >= fewest:
	case w.exists:
		w.m.Note(fmt.Sprintf("pools[0].replicas: azurerm takes no fewer than %d, so the module says that and ignores it. The cluster keeps its %d.", fewest, *pool.Replicas))
		cluster.Ignore("worker_profile[0].node_count")
	default:
		w.m.Note(fmt.Sprintf("pools[0].replicas: azurerm takes no fewer than %d, so the module makes that many; scale a MachineSet down to have %d.", fewest, *pool.Replicas))
	}
	if pool.Name != "worker" {
		w.m.Note("pools[0].name: ARO calls its pool worker, whatever the spec says.")
	}
	if w.exists && w.existingVnet() != "" {
		// The data sources spell both ids as the spec does the first, and ARO keeps each as it was sent.
		cluster.Ignore("main_profile[0].subnet_id", "worker_profile[0].subnet_id")
	}
}
