package rosa

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// cluster is what its parts refer to. The journal's id is for their imports, and is empty if it is to be made.
type cluster struct {
	id     tf.Expr
	liveID string
}

// clusterBlock knows which arguments an import leaves unset.
type clusterBlock struct {
	*tf.Block
	imported bool
}

// atCreation sets an argument that rhcs does not read back, or may read back masked or in another order. It
// refuses a change of most of them, so the first apply after an import would fail if they were not ignored.
func (b clusterBlock) atCreation(name, value tf.Expr) clusterBlock {
	if b.Set(string(name), value); b.imported && value != "" {
		b.Ignore(name)
	}
	return b
}

func (w *writer) cluster(roles roleSet, net network) cluster {
	s, live := w.spec, export.Find(w.subject, ocm.Cluster{}, nil)
	outputs := func(id, api, console tf.Expr) cluster {
		w.Output("cluster_id", "The cluster's id in OCM.", id)
		w.Output("api_url", "Where oc logs in.", api)
		w.Output("console_url", "The web console.", console)
		return cluster{id, live.Out.ID}
	}
	kind := map[spec.Product]string{spec.ROSAHCP: "rhcs_cluster_rosa_hcp", spec.ROSAClassic: "rhcs_cluster_rosa_classic", spec.OSD: "rhcs_cluster"}[s.Product]
	if s.Offering().Subscription && live.Exists && s.Network.Proxy.Forwards() {
		w.Note("network.proxy: rhcs crashes when it imports an OSD cluster that has a proxy, so the cluster is only a value here.")
		if key := w.accessKey(); key != nil {
			key.PreventDestroy().Comment("Terraform cannot delete the cluster, which needs this key. To destroy the module, delete the cluster with ocm, and then remove prevent_destroy.")
		}
		return outputs(w.File(clusterFile).Local("cluster_id", tf.String(live.Out.ID)), tf.String(live.Out.APIURL), tf.String(live.Out.ConsoleURL))
	}

	b := clusterBlock{w.File(clusterFile).Resource(kind, "this").Import(live.Exists, live.Out.ID), live.Exists}
	b.Set("name", tf.String(s.Name)).Set("domain_prefix", tf.Optional(s.Domain)).Set("cloud_region", tf.String(s.Region))
	if s.Offering().Subscription {
		w.dedicated(b, net)
	} else {
		w.rosa(b, roles, net)
	}
	if spec.On(s.DeleteProtection) {
		w.Dropped("deleteProtection", "no release of rhcs can set it, so the cluster has prevent_destroy, which stops only Terraform. "+
			w.unsaid("A new cluster can be deleted through OCM."), w.anew)
		b.PreventDestroy()
	}
	b.After(w.footing...)
	return outputs(b.Ref("id"), b.Ref("api_url"), b.Ref("console_url"))
}

func (w *writer) addresses(b clusterBlock, net network) {
	n := w.spec.Network
	b.atCreation("availability_zones", net.zones).atCreation("aws_subnet_ids", net.subnets).
		Set("machine_cidr", net.cidr).Set("pod_cidr", tf.String(n.PodCIDR)).Set("service_cidr", tf.String(n.ServiceCIDR)).Set("host_prefix", tf.Count(n.HostPrefix))
}

func (w *writer) rosa(b clusterBlock, roles roleSet, net network) {
	s, first, hcp := w.spec, w.subject.FirstPool(), w.spec.Offering().Hosted
	if b.imported {
		b.Comment("What an import does not read back is ignored. To change the version or the proxy, take it out of ignore_changes.")
	} else {
		b.Comment("IAM takes some seconds to spread a new role. If the service cannot assume one yet, apply again.")
	}
	b.atCreation("version", w.version()).Set("aws_account_id", w.caller().Ref("account_id"))
	if hcp && !spec.GovCloud(s.Region) {
		b.atCreation("aws_billing_account_id", w.billingAccount())
	}
	private := tf.If(s.API.Visibility == spec.Private, "true")
	b.Set("private", private).Set("aws_private_link", tf.If(!hcp, private)).Set("multi_az", tf.If(!hcp, net.multiAZ()))
	w.addresses(b, net)

	encrypted := s.AWS.EtcdKMSKeyARN != "" || spec.On(s.FIPS)
	b.Set("fips", tf.If(spec.On(s.FIPS), "true")).Set("etcd_encryption", tf.If(encrypted, "true")).
		Set("etcd_kms_key_arn", tf.Optional(s.AWS.EtcdKMSKeyARN)).Set("kms_key_arn", tf.Optional(s.AWS.KMSKeyARN)).Set("ec2_metadata_http_tokens", w.metadataTokens())
	if w.anew && s.AWS.KMSKeyARN+s.AWS.EtcdKMSKeyARN != "" {
		w.Note("aws: the module does not change a KMS key, so its tag and policy must admit the cluster's roles before the cluster is made.")
	}

	size := w.size(first, net)
	b.atCreation("compute_machine_type", tf.String(first.MachineType)).atCreation("replicas", size.replicas).
		atCreation("autoscaling_enabled", tf.If(size.scales(), "true")).atCreation("min_replicas", size.least).atCreation("max_replicas", size.most).
		atCreation("worker_disk_size", tf.Count(first.DiskGiB)).atCreation("default_mp_labels", tf.If(!hcp, tf.Map(first.Labels))).
		atCreation("aws_additional_compute_security_group_ids", tf.Strings(sorted(first.SecurityGroups))).
		atCreation("wait_for_create_complete", "true").atCreation("wait_for_std_compute_nodes_complete", tf.If(hcp, "true")).
		atCreation("tags", w.userTags).atCreation("properties", tf.Code("{ rosa_creator_arn = %s }", w.caller().Ref("arn"))).
		atCreation("sts", tf.Object(tf.Key("role_arn", roles.account[spec.Installer]), tf.Key("support_role_arn", roles.account[spec.Support]),
			tf.Key("oidc_config_id", roles.oidcID), tf.Key("operator_role_prefix", roles.operatorPrefix), tf.Key("trust_policy_external_id", roles.externalID),
			tf.Key("instance_iam_roles", tf.Object(tf.Key("master_role_arn", roles.account[spec.ControlPlane]), tf.Key("worker_role_arn", roles.account[spec.Worker])))))

	p := s.Network.Proxy
	b.atCreation("proxy", tf.Object(append(w.proxyURLs(), tf.Key("no_proxy", tf.Optional(strings.Join(sorted(p.NoProxy), ","))),
		tf.Key("additional_trust_bundle", w.certificates("network.proxy.trustBundleFile", "trust_bundle", p.TrustBundleFile)))...))
}

func (w *writer) billingAccount() tf.Expr {
	if account := w.spec.AWS.BillingAccount; account != "" {
		return tf.String(account)
	}
	return w.Variable(tf.Variable{Name: "billing_account", Description: "The AWS account that pays for ROSA, often the cluster's own.",
		Pattern: `^\d{12}$`, Rule: "An AWS account id has 12 digits."})
}

func (w *writer) proxyURLs() []tf.Attr {
	address := func(scheme string, u spec.ProxyURL) tf.Attr {
		value := tf.Optional(u.Bare())
		if _, needed := u.Password(); needed {
			password := w.Variable(tf.Variable{Name: scheme + "_proxy_password", Description: "The password of the " + scheme + " proxy, not encoded.", Sensitive: true})
			at := strings.LastIndex(u.Bare(), "@")
			// urlencode writes a space as a form does.
			value = tf.Text(tf.String(u.Bare()[:at]+":"), tf.Code(`replace(urlencode(%s), "+", "%20")`, password), tf.String(u.Bare()[at:]))
		}
		return tf.Key(scheme+"_proxy", value)
	}
	return []tf.Attr{address("http", w.spec.Network.Proxy.HTTP), address("https", w.spec.Network.Proxy.HTTPS)}
}

// defaultIngress writes what OCM lets a user set of the default profile.
func (w *writer) defaultIngress(c cluster) {
	s, file := w.spec, w.File(clusterFile)
	if s.Offering().Hosted {
		listening := map[spec.Visibility]string{spec.Public: "external", spec.Private: "internal"}[s.IngressVisibility()]
		b := file.Resource("rhcs_hcp_default_ingress", "this").Set("cluster", c.id).Set("listening_method", tf.String(listening)).Import(!w.anew, c.liveID)
		if w.anew && s.IngressVisibility() != s.API.Visibility {
			b.Comment("Until the cluster is ready and this is applied, its ingress listens as its API does.")
		}
		return
	}
	for i, profile := range s.Ingress {
		if profile.Name == spec.DefaultIngress {
			w.ingressVisibility(w.subject.IngressKey(i), profile.Visibility)
		}
		if selector := profile.ExcludedLabels(); profile.Name == spec.DefaultIngress && len(selector) > 0 {
			file.Resource("rhcs_default_ingress", "this").Set("cluster", c.id).Set("route_selectors", tf.Map(selector)).Import(!w.anew, c.liveID).
				Comment("The default ingress does not serve a route that has any of the labels in route_selectors.")
		}
	}
}

// ingressVisibility notes a default profile that rhcs would not create as the spec has it.
func (w *writer) ingressVisibility(key string, want spec.Visibility) {
	created := spec.Public
	if w.spec.PrivateLinked() {
		created = spec.Private
	}
	// The note on the API covers a profile that only follows it.
	if want == created || want == w.spec.API.Visibility && w.subject.Typed.IngressVisibility() == "" {
		return
	}
	w.Dropped(key+".visibility", "rhcs cannot make the default profile "+string(want)+" on "+w.spec.Product.Title()+". "+
		w.unsaid("On a new cluster it is "+string(created)+", until you change it in OCM."), w.anew && want == spec.Private)
}

// unsaid ends a note about a setting that rhcs lacks, with what that means for a new cluster or for this one.
func (w *writer) unsaid(anew string) string {
	if w.anew {
		return anew
	}
	return "The cluster keeps what it has."
}
