package rhcs

import (
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const ccsUser = "osdCcsAdmin"

func (w *writer) dedicated(b *tf.Block, net network) {
	s, first := w.Spec, w.FirstPool()
	// Any difference would cause a failed update, or a new cluster.
	b.Ignore(tf.All).Comment("rhcs's only resource for OSD is deprecated and cannot change a cluster, so every change is ignored.")
	size := sizeOf(first, net)
	b.Text("product", "osd").Text("cloud_provider", "aws").Set("version", tf.Text(`"openshift-v"`, w.version())).
		Set("multi_az", net.multiAZ()).Text("compute_machine_type", first.MachineType).Set("compute_nodes", size.replicas+size.minimum)
	if s.OwnAccount() {
		key := w.accessKey()
		if b.Set("ccs_enabled", "true").Set("aws_account_id", w.caller().Ref("account_id")); key != nil {
			b.Set("aws_access_key_id", key.Ref("id")).Set("aws_secret_access_key", key.Ref("secret"))
		}
		b.Flag("aws_private_link", s.PrivateLinked()).List("aws_additional_compute_security_group_ids", slice.Sorted(first.SecurityGroups))
	}
	w.addresses(b, net)
	b.Set("proxy", w.proxyURLs().Object())

	unsupported := func(isSet bool, key string, security bool, onNewCluster string) {
		if isSet {
			w.OmitSecurity(key, security && w.IsNew(), "rhcs does not send this setting for OSD. %s", w.Outcome(onNewCluster))
		}
	}
	unsupported(s.API.Visibility == spec.Private && !s.PrivateLinked(), "api.visibility", true,
		"The API and the ingress of a new cluster are PUBLIC until you change them in OCM.")
	unsupported(spec.On(s.FIPS), "fips", true, "A new cluster does not use FIPS.")
	unsupported(len(s.Tags) > 0, "tags", false, "The module's own resources are tagged, but the cluster's resources are not.")
	unsupported(s.AWS.KMSKeyARN != "", "aws.kmsKeyARN", true, "A new cluster's disks use the account's default key.")
	unsupported(s.AWS.MetadataTokens != "", "aws.metadataTokens", w.RequiresIMDSv2(), "A new cluster's nodes also accept IMDSv1.")
	unsupported(len(s.Network.Proxy.NoProxy) > 0, "network.proxy.noProxy", true, "A new cluster has no such list.")
	unsupported(s.Network.Proxy.TrustBundleFile != "", "network.proxy.trustBundleFile", true, "A new cluster has no trust bundle.")
	unsupported(first.DiskGiB != nil, "pools[0].diskGiB", false, "A new cluster's first pool has the service's default size.")
}

// accessKey returns the key with which Red Hat installs the cluster, or nil for a cluster that shiftwiz imported.
func (w *writer) accessKey() *tf.Block {
	if w.IsNew() {
		w.Note("aws.ccs: the secret of the access key will be in Terraform's state, so keep the state secret.")
	} else if w.Run.Imported() {
		return nil
	}
	file, live := w.File(accountFile), export.Find(w.Subject, aws.AccessKey{}, nil)
	user := file.Data("aws_iam_user", "ccs").Text("user_name", ccsUser)
	return file.Resource("aws_iam_access_key", "ccs").Set("user", user.Ref("user_name")).ImportIf(live.Exists, live.Out.ID)
}
