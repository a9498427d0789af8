package rhcs

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// cluster writes what is added to a cluster: its pools, its ingress settings and its users.
type cluster struct {
	*writer
	net network
	id  tf.Expr
	// liveID is for imports, and is empty for a new cluster.
	liveID string
}

func (w *writer) cluster(roles roleSet, net network) cluster {
	s, kind, live := w.Spec, clusterType(w.offering), export.Find(w.Subject, ocm.Cluster{}, nil)
	outputs := func(id, api, console tf.Expr) cluster {
		w.Output("cluster_id", "The cluster's id in OCM.", id)
		w.Output("api_url", "The URL of the Kubernetes API.", api)
		w.Output("console_url", "The URL of the web console.", console)
		return cluster{w, net, id, live.Out.ID}
	}
	if kind == dedicatedType && s.Channel != "" {
		w.Omit("channel", "rhcs cannot set it on OSD. %s", w.Outcome("A new cluster is in the stable channel group."))
	}
	if kind == dedicatedType && live.Exists && s.Network.Proxy.Forwards() {
		w.Note("network.proxy: rhcs crashes when it imports an OSD cluster that has a proxy, so the module has only the cluster's id.")
		if key := w.accessKey(); key != nil {
			key.PreventDestroy().Comment("The cluster needs this key, and Terraform cannot delete the cluster. " +
				"To destroy the module, delete the cluster with ocm, and then remove prevent_destroy.")
		}
		id := w.File(clusterFile).Local("cluster_id", tf.String(live.Out.ID))
		return outputs(id, tf.String(live.Out.APIURL), tf.String(live.Out.ConsoleURL))
	}
	b := w.File(clusterFile).Resource(kind, "this").ImportIf(live.Exists, live.Out.ID).
		Text("name", s.Name).Text("domain_prefix", s.Domain).Text("cloud_region", s.Region)
	if kind == dedicatedType {
		w.dedicated(b, net)
	} else {
		w.rosa(b, roles, net)
	}
	if spec.On(s.DeleteProtection) {
		w.OmitSecurity("deleteProtection", w.IsNew(), "no release of rhcs can set it, so the cluster has prevent_destroy, "+
			"which stops only Terraform. %s", w.Outcome("A new cluster can be deleted through OCM."))
		b.PreventDestroy()
	}
	b.After(w.prerequisites...)
	return outputs(b.Ref("id"), b.Ref("api_url"), b.Ref("console_url"))
}

func (w *writer) addresses(b *tf.Block, net network) {
	n := w.Spec.Network
	b.AtCreation("availability_zones", net.zones).AtCreation("aws_subnet_ids", net.subnets).Set("machine_cidr", net.cidr).
		Text("pod_cidr", n.PodCIDR).Text("service_cidr", n.ServiceCIDR).Set("host_prefix", tf.Count(n.HostPrefix))
}

func (w *writer) rosa(b *tf.Block, roles roleSet, net network) {
	s, first := w.Spec, w.FirstPool()
	if b.Imported() {
		b.Comment("Arguments that an import does not read are ignored. To change the version or the proxy, remove it from ignore_changes.")
	} else {
		b.Comment("A new IAM role takes some seconds to propagate. If the service cannot assume a role yet, apply again.")
	}
	b.AtCreation("version", w.version()).Text("channel_group", string(s.Channel)).Set("aws_account_id", w.caller().Ref("account_id"))
	if w.offering.BillingAccount && !spec.GovCloud(s.Region) {
		b.AtCreation("aws_billing_account_id", w.billingAccount())
	}
	if b.Flag("private", s.API.Visibility == spec.Private); w.offering.MachinePools {
		b.Flag("aws_private_link", s.PrivateLinked()).Set("multi_az", net.multiAZ())
	}
	w.addresses(b, net)
	b.Flag("fips", spec.On(s.FIPS)).Flag("etcd_encryption", s.AWS.EtcdKMSKeyARN != "" || spec.On(s.FIPS)).
		Text("etcd_kms_key_arn", s.AWS.EtcdKMSKeyARN).Text("kms_key_arn", s.AWS.KMSKeyARN).
		Text("ec2_metadata_http_tokens", w.metadataTokens())
	if w.IsNew() && s.AWS.KMSKeyARN+s.AWS.EtcdKMSKeyARN != "" {
		w.Note("aws: the module does not change KMS keys. Before you apply, a key's tag and policy must allow the cluster's roles.")
	}
	nodeRoles := tf.Attrs().Set("master_role_arn", roles.account[spec.ControlPlane]).Set("worker_role_arn", roles.account[spec.Worker])
	sts := tf.Attrs().Set("role_arn", roles.account[spec.Installer]).Set("support_role_arn", roles.account[spec.Support]).
		Set("oidc_config_id", roles.oidcID).Set("operator_role_prefix", roles.operatorPrefix).
		Set("trust_policy_external_id", roles.externalID).Set("instance_iam_roles", nodeRoles.Object())
	proxy := w.proxyURLs().Text("no_proxy", strings.Join(slice.Sorted(s.Network.Proxy.NoProxy), ",")).
		Set("additional_trust_bundle", w.certificates("network.proxy.trustBundleFile", "trust_bundle", s.Network.Proxy.TrustBundleFile))
	size := sizeOf(first, net)
	b.AtCreation("compute_machine_type", tf.String(first.MachineType)).AtCreation("replicas", size.replicas).
		AtCreation("autoscaling_enabled", tf.If(size.scales(), "true")).AtCreation("min_replicas", size.minimum).
		AtCreation("max_replicas", size.maximum).AtCreation("worker_disk_size", tf.Count(first.DiskGiB)).
		AtCreation("default_mp_labels", tf.If(w.offering.MachinePools, tf.Map(first.Labels))).
		AtCreation("aws_additional_compute_security_group_ids", tf.Strings(slice.Sorted(first.SecurityGroups))).
		AtCreation("wait_for_create_complete", "true").AtCreation("wait_for_std_compute_nodes_complete", tf.If(w.offering.Hosted, "true")).
		AtCreation("tags", w.userTags).AtCreation("properties", tf.Code("{ rosa_creator_arn = %s }", w.caller().Ref("arn"))).
		AtCreation("sts", sts.Object()).AtCreation("proxy", proxy.Object())
}

func (w *writer) billingAccount() tf.Expr {
	if account := w.Spec.AWS.BillingAccount; account != "" {
		return tf.String(account)
	}
	return w.Variable(tf.Variable{Name: "billing_account", Description: "The AWS account that pays for ROSA, often the cluster's own.",
		Pattern: `^\d{12}$`, Rule: "An AWS account id has 12 digits."})
}

func (w *writer) proxyURLs() *tf.Block {
	address := func(scheme string, u spec.ProxyURL) tf.Expr {
		if _, needed := u.Password(); !needed {
			return tf.Optional(u.Bare())
		}
		password := w.Secret(scheme+"_proxy_password", "The password of the "+scheme+" proxy, not encoded.", spec.Secret{})
		at := strings.LastIndex(u.Bare(), "@")
		// urlencode writes a space as +, which is valid only in a form.
		return tf.Text(tf.String(u.Bare()[:at]+":"), tf.Code(`replace(urlencode(%s), "+", "%20")`, password), tf.String(u.Bare()[at:]))
	}
	proxy := w.Spec.Network.Proxy
	return tf.Attrs().Set("http_proxy", address("http", proxy.HTTP)).Set("https_proxy", address("https", proxy.HTTPS))
}

// defaultIngress writes the settings of the default profile that OCM lets a user change.
func (c cluster) defaultIngress() {
	s, file := c.Spec, c.File(clusterFile)
	if c.offering.DefaultIngress == spec.VisibilityOnly {
		listening := map[spec.Visibility]string{spec.Public: "external", spec.Private: "internal"}[s.IngressVisibility()]
		b := file.Resource("rhcs_hcp_default_ingress", "this").Set("cluster", c.id).Text("listening_method", listening).Import(c.liveID)
		if c.IsNew() && s.IngressVisibility() != s.API.Visibility {
			b.Comment("Until the cluster is ready and this block is applied, the ingress has the same visibility as the API.")
		}
	} else if i := slices.IndexFunc(s.Ingress, func(in spec.Ingress) bool { return in.Name == spec.DefaultIngress }); i >= 0 {
		c.noteIngressVisibility(c.IngressKey(i), s.Ingress[i].Visibility)
		if selector := s.Ingress[i].ExcludedLabels(); len(selector) > 0 {
			file.Resource("rhcs_default_ingress", "this").Set("cluster", c.id).Set("route_selectors", tf.Map(selector)).Import(c.liveID).
				Comment("The default ingress does not serve a route that has any of the labels in route_selectors.")
		}
	}
}

// noteIngressVisibility reports a default profile that rhcs would create with another visibility than the spec's.
func (w *writer) noteIngressVisibility(key string, want spec.Visibility) {
	created := spec.Public
	if w.Spec.PrivateLinked() {
		created = spec.Private
	}
	// The note about the API covers a profile that only inherits the API's visibility.
	if want != created && (want != w.Spec.API.Visibility || w.Typed.IngressVisibility() != "") {
		w.OmitSecurity(key+".visibility", w.IsNew() && want == spec.Private, "rhcs cannot make the default profile %s on %s. %s",
			want, w.offering.Title, w.Outcome("On a new cluster it is "+string(created)+" until you change it in OCM."))
	}
}
