// Package rosa writes ROSA HCP, ROSA classic and OSD for the providers rhcs and aws. The aws_ files
// name no rhcs block: they take its values through locals, so that aws can judge them alone.
package rosa

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

type writer struct {
	*tf.Module
	subject export.Subject
	spec    spec.Spec
	// anew says that nothing exists, and so nothing is imported or known to be borrowed.
	anew bool
	// userTags is left out if there are none.
	userTags tf.Expr
	// These declare what they give on first use.
	version func() tf.Expr
	caller  func() *tf.Block
	// footing is what the cluster must wait for, and outlive, without naming it.
	footing []*tf.Block
	// These are searched for each node pool.
	liveSubnets []export.Resource[aws.SubnetIn, aws.ID]
}

// Write adds the subject to a module.
func Write(m *tf.Module, s export.Subject) error {
	w := &writer{Module: m, subject: s, spec: s.Spec, anew: s.Run == nil}
	w.version = sync.OnceValue(func() tf.Expr { return m.Version(s.Spec.Version, "rosa list versions, or ocm list versions") })
	w.caller = sync.OnceValue(func() *tf.Block { return m.File(accountFile).Data("aws_caller_identity", "current") })
	w.liveSubnets = export.All(s, aws.Subnet{})
	w.providers()
	w.userTags = m.File(accountFile).Local("tags", tf.Map(s.Spec.Tags))

	var set roleSet
	if s.Spec.Offering().STS {
		set = w.roles()
	}
	if s.Spec.Kind == spec.KindCluster {
		w.accountSetUp()
		net := w.network()
		cluster := w.cluster(set, net)
		w.pools(cluster, net)
		w.defaultIngress(cluster)
		w.access(cluster)
	}
	set.outputs(m)
	return nil
}

const (
	accountFile = "aws_account.tf"
	clusterFile = "rhcs_cluster.tf"
)

func (w *writer) providers() {
	var target state.Target
	if !w.anew {
		target = w.subject.Run.Target
	}
	rhcs := w.Provider("rhcs", "terraform-redhat/rhcs", "~> 1.7.7").Comment("It signs in with RHCS_TOKEN, or with RHCS_CLIENT_ID and RHCS_CLIENT_SECRET.")
	const production, govCloud = "https://api.openshift.com", "https://api.openshiftusgov.com"
	if !spec.GovCloud(w.spec.Region) {
		rhcs.Set("url", tf.If(target.OCMURL != production, tf.Optional(target.OCMURL)))
	} else {
		rhcs.Set("url", tf.String(cmp.Or(target.OCMURL, govCloud))).
			Comment("In GovCloud it also needs RHCS_TOKEN_URL, and with a token RHCS_CLIENT_ID=console-dot.")
	}
	if !w.spec.OwnAccount() {
		return
	}
	w.Provider("aws", "hashicorp/aws", "~> 6.46").Set("region", tf.String(w.spec.Region)).
		Set("allowed_account_ids", tf.List(tf.Optional(cmp.Or(w.spec.AWS.AccountID, target.AWSAccount)))).
		Block("ignore_tags").Set("key_prefixes", tf.List(`"kubernetes.io/cluster/"`, tf.If(!w.anew, `"shiftwiz-"`)))
}

// accountSetUp names what serves every cluster of the account, which a destroy of one module must not take along.
func (w *writer) accountSetUp() {
	if !w.spec.OwnAccount() || !w.anew && !slices.ContainsFunc(w.subject.Run.LiveNodes(), func(n state.Node) bool { return n.AccountWide && n.Owner != "" }) {
		return
	}
	what := "a linked OCM role (rosa create ocm-role)"
	if w.spec.Offering().Subscription {
		what = "the user " + ccsUser + " with AdministratorAccess"
	}
	w.Note("The module leaves out what serves the whole account, and expects it there: " + what + ", and the service-linked role of Elastic Load Balancing.")
}

// makes reports whether the module has a resource for something: it is to be made, or is the run's to hand over.
func makes[In, Out any](w *writer, r export.Resource[In, Out]) bool { return w.anew || r.Own }

// tags are the user's, with those that the service knows a resource by.
func (w *writer) tags(service ...tf.Attr) tf.Expr {
	if w.userTags == "" {
		return tf.Object(service...)
	}
	return tf.Code("merge(%s, %s)", w.userTags, tf.Object(service...))
}

var redHatManaged = tf.Key("red-hat-managed", `"true"`)

// productTags mark what belongs to ROSA HCP.
func (w *writer) productTags(tags ...tf.Attr) tf.Expr {
	hcp := tf.If(w.spec.Offering().Hosted, `"true"`)
	return w.tags(append(tags, tf.Key("rosa_hcp_policies", hcp), tf.Key("rosa_managed_policies", hcp))...)
}

func (w *writer) partition() string {
	if spec.GovCloud(w.spec.Region) {
		return "aws-us-gov"
	}
	return "aws"
}

// inPartition moves the ARNs in one of the service's templates.
func (w *writer) inPartition(template tf.Expr) tf.Expr {
	if !spec.GovCloud(w.spec.Region) {
		return template
	}
	return tf.Code(`replace(%s, "/arn:aws[a-z-]*:/", "arn:aws-us-gov:")`, template)
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (w *writer) metadataTokens() tf.Expr {
	return tf.Optional(strings.ToLower(string(w.spec.AWS.MetadataTokens)))
}
