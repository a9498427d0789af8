package rosa

import (
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const ccsUser = "osdCcsAdmin"

func (w *writer) dedicated(b clusterBlock, net network) {
	s, first := w.spec, w.subject.FirstPool()
	b.Comment("This is the one resource that rhcs has for OSD. It is deprecated, and cannot change a cluster, so every change is ignored.")
	// A difference would end in a failed update, or in a new cluster.
	b.imported = false
	b.Ignore(tf.All)

	size := w.size(first, net)
	b.Set("product", `"osd"`).Set("cloud_provider", `"aws"`).Set("version", tf.Text(`"openshift-v"`, w.version())).Set("multi_az", net.multiAZ()).
		Set("compute_machine_type", tf.String(first.MachineType)).Set("compute_nodes", size.replicas+size.least)
	if s.OwnAccount() {
		var id, secret tf.Expr
		if key := w.accessKey(); key != nil {
			id, secret = key.Ref("id"), key.Ref("secret")
		}
		b.Set("ccs_enabled", "true").Set("aws_account_id", w.caller().Ref("account_id")).
			Set("aws_access_key_id", id).Set("aws_secret_access_key", secret).Set("aws_private_link", tf.If(s.PrivateLinked(), "true")).
			Set("aws_additional_compute_security_group_ids", tf.Strings(sorted(first.SecurityGroups)))
	}
	w.addresses(b, net)
	b.Set("proxy", tf.Object(w.proxyURLs()...))

	for _, lacks := range []struct {
		key          string
		set, weakens bool
		instead      string
	}{
		{"api.visibility", s.API.Visibility == spec.Private && !s.PrivateLinked(), true, "The API and the ingress of a new cluster are PUBLIC, until you change them in OCM."},
		{"fips", spec.On(s.FIPS), true, "A new cluster does not use FIPS."},
		{"tags", len(s.Tags) > 0, false, "They go on the module's own resources, and not on the cluster's."},
		{"aws.kmsKeyARN", s.AWS.KMSKeyARN != "", true, "A new cluster's disks use the account's default key."},
		{"aws.metadataTokens", w.metadataTokens() == `"required"`, w.subject.RequiresIMDSv2(), "The nodes of a new cluster also take IMDSv1."},
		{"network.proxy.noProxy", len(s.Network.Proxy.NoProxy) > 0, true, "A new cluster has none."},
		{"network.proxy.trustBundleFile", s.Network.Proxy.TrustBundleFile != "", true, "A new cluster has none."},
		{"pools[0].diskGiB", first.DiskGiB != nil, false, "A new cluster's first pool has the service's default."},
	} {
		if lacks.set {
			w.Dropped(lacks.key, "rhcs does not send this for OSD. "+w.unsaid(lacks.instead), w.anew && lacks.weakens)
		}
	}
}

// accessKey is the one with which Red Hat installs the cluster. It is nil for an imported cluster.
func (w *writer) accessKey() *tf.Block {
	if !w.anew && w.subject.Run.Imported() {
		return nil
	}
	file, live := w.File(accountFile), export.Find(w.subject, aws.AccessKey{}, nil)
	if w.anew {
		w.Note("aws.ccs: the secret of the access key will be in Terraform's state, so keep that secret.")
	}
	user := file.Data("aws_iam_user", "ccs").Set("user_name", tf.String(ccsUser))
	return file.Resource("aws_iam_access_key", "ccs").Set("user", user.Ref("user_name")).Import(live.Exists, live.Out.ID)
}
