// Package rhcs writes the modules of ROSA and OSD, for the providers rhcs and aws. It calls no service. The aws_ files
// get rhcs values only through locals, so that they can be validated with the aws provider alone.
package rhcs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	accountFile       = "aws_account.tf"
	accountRolesFile  = "aws_account_roles.tf"
	operatorRolesFile = "aws_operator_roles.tf"
	issuerFile        = "aws_oidc.tf"
	networkFile       = "aws_network.tf"
	policiesFile      = "rhcs_policies.tf"
	configFile        = "rhcs_oidc.tf"
	clusterFile       = "rhcs_cluster.tf"
	poolsFile         = "rhcs_pools.tf"
	accessFile        = "rhcs_access.tf"

	// dedicatedType is the resource for OSD. It has far fewer arguments than the resources for ROSA.
	dedicatedType = "rhcs_cluster"
)

// clusterType is the resource that describes an offering's cluster, or empty if rhcs has none.
func clusterType(o spec.Offering) string {
	switch {
	case o.OnAWS() && o.STS && o.Hosted:
		return "rhcs_cluster_rosa_hcp"
	case o.OnAWS() && o.STS && o.MachinePools:
		return "rhcs_cluster_rosa_classic"
	case o.OnAWS() && o.Subscription && o.MachinePools:
		return dedicatedType
	default:
		return ""
	}
}

// Supports reports whether rhcs has a resource for the offering.
func Supports(o spec.Offering) bool { return clusterType(o) != "" }

// writer adds one subject to a module.
type writer struct {
	*tf.Module
	export.Subject
	offering spec.Offering
	userTags tf.Expr
	// These declare their variable or data source on first use.
	version func() tf.Expr
	caller  func() *tf.Block
	// prerequisites are the resources that the cluster needs and does not refer to.
	prerequisites []*tf.Block
	// liveSubnets is read once, because every node pool searches it.
	liveSubnets []export.Resource[aws.SubnetIn, aws.ID]
}

// Write adds the subject to a module.
func Write(m *tf.Module, s export.Subject) error {
	w := &writer{Module: m, Subject: s, offering: s.Spec.Offering(), liveSubnets: export.All(s, aws.Subnet{})}
	w.version = sync.OnceValue(func() tf.Expr { return m.Version(s.Spec.Version, "rosa list versions, or ocm list versions") })
	w.caller = sync.OnceValue(func() *tf.Block { return m.File(accountFile).Data("aws_caller_identity", "current") })
	m.VaultSecret = w.vaultSecret
	w.providers()
	w.userTags = m.File(accountFile).Local("tags", tf.Map(s.Spec.Tags))
	var roles roleSet
	if w.offering.STS {
		roles = w.roles()
	}
	if s.Spec.Kind == spec.KindCluster {
		w.noteAccountWide()
		c := w.cluster(roles, w.network())
		c.pools()
		c.defaultIngress()
		c.access()
	}
	w.roleOutputs(roles)
	return nil
}

func (w *writer) providers() {
	var target state.Target
	if w.Importing {
		target = w.Run.Target
	}
	rhcs := w.Provider("rhcs", "terraform-redhat/rhcs", "~> 1.7.7").
		Comment("The provider signs in with RHCS_TOKEN, or with RHCS_CLIENT_ID and RHCS_CLIENT_SECRET.")
	if spec.GovCloud(w.Spec.Region) {
		rhcs.Text("url", cmp.Or(target.OCMURL, "https://api.openshiftusgov.com")).
			Comment("In GovCloud it also needs RHCS_TOKEN_URL, and with a token RHCS_CLIENT_ID=console-dot.")
	} else if target.OCMURL != "https://api.openshift.com" {
		rhcs.Text("url", target.OCMURL)
	}
	if w.Spec.OwnAccount() {
		AWSProvider(w.Module, w.Spec.Region, cmp.Or(w.Spec.AWS.AccountID, target.AWSAccount), tf.If(w.Importing, `"shiftwiz-"`))
	}
}

// AWSProvider pins the provider aws to an account. It ignores the tags that a cluster sets, and those with another optional prefix.
func AWSProvider(m *tf.Module, region, account string, ignoredPrefix tf.Expr) {
	m.Provider("aws", "hashicorp/aws", "~> 6.46").Text("region", region).Set("allowed_account_ids", tf.List(tf.Optional(account))).
		Block("ignore_tags").Set("key_prefixes", tf.List(`"kubernetes.io/cluster/"`, ignoredPrefix))
}

// noteAccountWide names the resources that every cluster in the account uses, which destroying one module must not delete.
func (w *writer) noteAccountWide() {
	createdByRun := func(n state.Node) bool { return n.AccountWide && n.Owner != "" }
	if !w.Spec.OwnAccount() || w.Importing && !slices.ContainsFunc(w.Run.LiveNodes(), createdByRun) {
		return
	}
	identity := "the user " + ccsUser + " with AdministratorAccess"
	if w.offering.STS {
		identity = "a linked OCM role (rosa create ocm-role)"
	}
	w.Note("The module omits these account-wide resources, which must exist: %s, and the ELB service-linked role.", identity)
}

// tags merges the user's tags with those by which the service recognizes a resource.
func (w *writer) tags(service *tf.Block) tf.Expr {
	if w.userTags == "" {
		return service.Object()
	}
	return tf.Code("merge(%s, %s)", w.userTags, service.Object())
}

const managedTag = "red-hat-managed"

func redHatManaged() *tf.Block { return tf.Attrs().Text(managedTag, "true") }

// productTags is tags, plus the tags that mark a resource of ROSA HCP.
func (w *writer) productTags(tags *tf.Block) tf.Expr {
	hosted := tf.If(w.offering.Hosted, `"true"`)
	return w.tags(tags.Set("rosa_hcp_policies", hosted).Set("rosa_managed_policies", hosted))
}

func (w *writer) metadataTokens() string { return strings.ToLower(string(w.Spec.AWS.MetadataTokens)) }
